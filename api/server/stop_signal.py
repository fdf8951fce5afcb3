"""A worker's signal to stop, held back from granian, which would drop the open sockets."""

import asyncio
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection

_SIGNALS = {signal.SIGINT, signal.SIGTERM}


class StopSignal:
    def __init__(self, from_the_main_process: Connection) -> None:
        """Make it before the worker's first thread, since a thread inherits what is held back."""
        # A signal that came before this is lost, so the main process also says it on a pipe.
        # That is polled and never read, so that every worker sees it.
        self._waits: list[Callable[[], object]] = [lambda: from_the_main_process.poll(None)]
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
            self._waits.append(lambda: signal.sigwait(_SIGNALS))

    async def heard(self) -> None:
        loop, heard = asyncio.get_running_loop(), asyncio.Event()

        def listen(wait: Callable[[], object]) -> None:
            wait()
            loop.call_soon_threadsafe(heard.set)

        for wait in self._waits:
            threading.Thread(target=listen, args=(wait,), daemon=True).start()
        await heard.wait()

    def pass_on(self) -> None:
        """Granian then finishes the HTTP requests in flight. For the event loop's thread."""
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
        signal.raise_signal(signal.SIGTERM)
