"""Ctrl-C handling for the commands whose exit status is a verdict."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def default_sigint() -> Iterator[None]:
    """Lets Ctrl-C kill the process, as any other signal would.

    Click would exit with status 1, which here means that the operator failed a check.
    """
    previous_handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous_handler)
