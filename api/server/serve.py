"""Starts uvicorn: in this process, or in several workers under uvicorn's supervisor."""

import errno
import os
import signal
import socket
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn
from uvicorn.supervisors.multiprocess import Multiprocess, Process

from api.bootstrap import Settings
from api.http.metrics import SHARED_FOLDER
from api.server.guard import STOP_WAITING_SECONDS
from api.server.http_protocol import HttpProtocol
from api.server.websocket_protocol import WebSocketProtocol
from api.server.worker import create_worker
from ceelo_es import limits
from ceelo_es.errors import Unusable

_BACKLOG = 4096
_GRACEFUL_STOP_SECONDS = STOP_WAITING_SECONDS + 1
_KILL_WORKERS_SECONDS = 4.8
_UNSENT_KERNEL_BYTES = 128 * 1024


class _Supervisor(Multiprocess):
    """Uvicorn's own supervisor waits for each worker to answer a ping, and then to exit.

    A worker that hangs or dies meanwhile would hold up the replacement of the others, and a stop.
    """

    def keep_subprocess_alive(self) -> None:
        for number, worker in enumerate(self.processes):
            if worker.exitcode is not None:
                self.processes[number] = Process(self.config, self.sockets)
                self.processes[number].start()

    def join_all(self) -> None:
        deadline = time.monotonic() + _KILL_WORKERS_SECONDS
        for worker in self.processes:
            worker.process.join(max(0, deadline - time.monotonic()))
            worker.kill()


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.create_server((str(address[0]), port), family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise Unusable(f"Port {port} is in use. Choose another with --port.") from None
        raise Unusable(f"Cannot listen on {host}:{port}: {error}. Check --host.") from None
    # Otherwise the kernel buffers megabytes for a slow client, and hides whether it is reading.
    with suppress(AttributeError, OSError):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _UNSENT_KERNEL_BYTES)
    return listener


def configure(create_app: Callable[[], Any], workers: int = 1) -> uvicorn.Config:
    return uvicorn.Config(
        create_app,
        factory=True,
        interface="asgi3",
        lifespan="on",
        workers=workers,
        backlog=_BACKLOG,
        http=HttpProtocol,
        ws=WebSocketProtocol,
        ws_max_size=limits.SOCKET_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # Compression keeps large buffers for each socket.
        ws_ping_interval=limits.PING_SECONDS,
        ws_ping_timeout=limits.PING_SECONDS,
        timeout_graceful_shutdown=_GRACEFUL_STOP_SECONDS,
        proxy_headers=False,  # The app reads them, as --trusted-proxies says.
        server_header=False,
        access_log=False,
        log_config=None,
        log_level="error",
    )


def serve(
    settings: Settings, listener: socket.socket, workers: int, on_ready: Callable[[], None]
) -> None:
    """Serves until SIGINT, SIGTERM or SIGHUP. Under nohup, SIGHUP stays ignored."""
    _raise_open_file_limit(settings.max_connections)
    config = configure(partial(create_worker, settings), workers)
    stop_signals = [signal.SIGINT, signal.SIGTERM]
    hangup = getattr(signal, "SIGHUP", None)
    under_nohup = hangup and signal.getsignal(hangup) == signal.SIG_IGN

    def on_stop_signal(stop: Callable[[], None]) -> None:
        for number in stop_signals:
            signal.signal(number, lambda *_: stop())
        if hangup:
            signal.signal(hangup, signal.SIG_IGN if under_nohup else lambda *_: stop())

    if workers == 1:
        server = uvicorn.Server(config)
        on_stop_signal(partial(setattr, server, "should_exit", True))
        on_ready()
        server.run([listener])
        return
    with tempfile.TemporaryDirectory(prefix="ceelo-metrics-") as folder:
        os.environ[SHARED_FOLDER] = folder
        supervisor = _Supervisor(config, [listener])
        on_stop_signal(supervisor.should_exit.set)
        on_ready()
        supervisor.run()


def _raise_open_file_limit(connections: int) -> None:
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * connections + 2048 if hard == resource.RLIM_INFINITY else hard
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
