"""Starting and stopping granian and its workers."""

import ctypes
import errno
import gc
import multiprocessing
import os
import platform
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from granian.constants import HTTPModes, Interfaces, Loops
from granian.http import HTTP1Settings
from granian.log import LogLevels
from granian.server.mp import MPServer

from api.bootstrap import Services, Settings
from api.server.stop_signal import StopSignal
from ceelo_es.errors import CeeloError, Unusable

_STOP_SECONDS = 4


@contextmanager
def claimed(host: str, port: int) -> Iterator[tuple[str, int]]:
    """The address, if it is free. Granian itself would share a busy port with its holder."""
    with ExitStack() as held:
        try:
            family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
            with socket.create_server((str(address[0]), port), family=family) as probe:
                host, port = probe.getsockname()[:2]
            if sys.platform == "linux":  # two that start at once would both pass the probe
                held.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0ceelo:{host}:{port}")
        except (OSError, UnicodeError) as error:
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                raise Unusable(f"Port {port} is in use. Choose another with --port.") from None
            raise Unusable(f"Cannot listen on {host}:{port}: {error}. Check --host.") from None
        yield host, port


def serve(
    settings: Settings,
    host: str,
    port: int,
    workers: int,
    connections: int,
    on_ready: Callable[[], None],
) -> None:
    _allow_many_connections(connections)
    _give_back_large_blocks()
    told_to_stop, tell = multiprocessing.Pipe(duplex=False)
    under_nohup = hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN

    class Server(MPServer):
        def signal_handler_interrupt(self, *args: Any, **kwargs: Any) -> None:
            tell.send("stop")
            super().signal_handler_interrupt(*args, **kwargs)  # type: ignore[no-untyped-call]

        def signal_handler_reload(self, *args: Any, **kwargs: Any) -> None:
            """SIGHUP says that the terminal has closed. There is nothing to reload."""
            if not under_nohup:
                self.signal_handler_interrupt(*args, **kwargs)

    server = Server(
        "ceelo",
        address=host,
        port=port,
        interface=Interfaces.ASGI,
        workers=workers,
        loop=Loops.auto,
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(max_buffer_size=128 * 1024),  # held for each slow client
        websockets=True,
        backlog=4096,  # connections past the limit wait here, in the kernel
        backpressure=connections,
        log_level=LogLevels.error,  # it warns of killing workers that have in fact just stopped
        respawn_failed_workers=True,
        workers_kill_timeout=_STOP_SECONDS,
    )
    threading.Thread(target=_when_listening, args=(host, port, on_ready), daemon=True).start()
    with tempfile.TemporaryDirectory(prefix="ceelo-metrics-") as folder:
        if workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        server.serve(target_loader=partial(_load, settings, told_to_stop), wrap_loader=False)


def _load(settings: Settings, told_to_stop: Connection) -> Any:
    """Runs in a worker, after the fork: no connection to the store ever crosses one."""
    from api.server.gateway import Gateway  # prometheus_client reads its folder on import

    stop_signal = StopSignal(told_to_stop)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    while True:
        try:
            gateway = Gateway(Services(settings), stop_signal)
            break
        except CeeloError as error:  # the store was there a moment ago, so it may come back
            print(f"ceelo: waiting for the store: {error.detail}", file=sys.stderr)
            time.sleep(1)
    gc.freeze()  # what is loaded by now lives for good, and need not be scanned again
    gc.set_threshold(10_000)
    return gateway


def _die_with_parent() -> None:
    """Or a kill -9 of the main process would leave workers holding the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _when_listening(host: str, port: int, then: Callable[[], None]) -> None:
    local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    while True:
        time.sleep(0.02)
        with socket.socket(socket.AF_INET6 if ":" in local else socket.AF_INET) as knock:
            if knock.connect_ex((local, port)) == 0:
                break
    then()


def _allow_many_connections(connections: int) -> None:
    with suppress(ImportError, ValueError, OSError):
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * connections if most == resource.RLIM_INFINITY else most
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(now, wanted), most))


def _give_back_large_blocks() -> None:
    """Left to itself, glibc keeps the memory of a large reply for each thread that made one."""
    if platform.libc_ver()[0] == "glibc":
        mmap_threshold = -3
        ctypes.CDLL(None).mallopt(mmap_threshold, 512 * 1024)
