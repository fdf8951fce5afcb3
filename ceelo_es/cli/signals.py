"""How the commands respond to Ctrl-C and to other signals."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def default_sigint() -> Iterator[None]:
    """Lets Ctrl-C kill the process, as any other signal would.

    A check that is interrupted then has no exit status that could pass for a verdict.
    """
    previous_handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous_handler)


@contextmanager
def stop_signals_as_ctrl_c() -> Iterator[None]:
    """Makes a closed terminal, or `kill`, raise KeyboardInterrupt once, so that cleanup runs."""
    numbers = [
        number
        for number in (signal.SIGTERM, getattr(signal, "SIGHUP", None))
        if number and signal.getsignal(number) != signal.SIG_IGN  # nohup ignores SIGHUP.
    ]

    def interrupt(*_: object) -> None:
        for number in numbers:  # The terminal and the shell may each send a hang-up.
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    previous_handlers = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
