"""Builds the application in a process that serves, and tunes that process."""

import asyncio
import ctypes
import gc
import logging
import multiprocessing
import os
import platform
import signal
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from api.app import App
from api.bootstrap import Services, Settings
from api.server.asgi import AsgiApp
from api.server.background import Background
from ceelo_es.errors import CeeloError

_EXIT_SECONDS = 1.7  # With the graceful stop before it, the server is gone within 5 s.
_M_MMAP_THRESHOLD = -3  # This is the number of a parameter of glibc's mallopt.


def create_worker(settings: Settings) -> AsgiApp:
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()
        if hasattr(signal, "SIGHUP"):
            signal.signal(signal.SIGHUP, signal.SIG_IGN)  # The supervisor acts on it.
    try:
        app = App(Services(settings))
    except CeeloError as error:  # The supervisor starts another worker, which tries again.
        print(f"ceelo: cannot open the store: {error.detail}", file=sys.stderr)
        sys.exit(2)
    for name in ("ceelo", "uvicorn.error"):
        logging.getLogger(name).addHandler(app.dispatcher.log)
    _tune_memory()
    return AsgiApp(app, partial(_run_background, app))


@asynccontextmanager
async def _run_background(app: App) -> AsyncIterator[None]:
    background = Background(app)
    background.start()
    yield
    # A thread that waits for the store must not keep the process alive.
    forced_exit = threading.Timer(_EXIT_SECONDS, os._exit, [0])
    forced_exit.daemon = True
    forced_exit.start()
    await asyncio.to_thread(background.stop)
    app.services.close()


def _exit_after(parent: multiprocessing.process.BaseProcess) -> None:
    """Otherwise a kill -9 of the supervisor would leave its workers holding the port."""
    parent.join()
    os._exit(1)


def _tune_memory() -> None:
    gc.freeze()  # What is loaded by now lives for ever, so the collector need not scan it.
    gc.set_threshold(10_000)
    # By default, glibc keeps the memory of a large reply for each thread that has made one.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 512 * 1024)
