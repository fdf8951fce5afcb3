"""Worker processes, with which a long job over the log uses more than one CPU core."""

import io
import multiprocessing
import os
import pickle
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, Generic, ParamSpec, TypeVar

from ceelo_es.errors import CeeloError, Unusable

# For fewer events, a worker would take longer to start than it saves.
MIN_EVENTS = 20_000

P = ParamSpec("P")
T = TypeVar("T")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def worker_count(cores: int, events: int) -> int:
    """Returns how many workers a job on this many events should start, at most."""
    return max(cores - 1, 0) if events >= MIN_EVENTS else 0


class Worker(Generic[P, T]):
    """A process that runs one function, one call at a time. `result` must follow each `submit`.

    The function is pickled once, so a bound method keeps its object's state between calls.

    The process imports the program's main module, which therefore needs a `__main__` guard.
    Unlike the process of a ProcessPoolExecutor, it can be stopped in the middle of a call.
    """

    def __init__(self, function: Callable[P, T]) -> None:
        # A fork would inherit database connections, file locks and DuckDB's threads.
        context = multiprocessing.get_context("spawn")
        self._connection, workers_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(workers_end,), daemon=True)
        # Once only the worker holds its end, its death ends any wait on the connection.
        with workers_end:
            self._process.start()
        with self._reporting_death():
            _send(self._connection, function)

    def submit(self, *args: P.args, **kwargs: P.kwargs) -> None:
        with self._reporting_death():
            _send(self._connection, (args, kwargs))

    def result(self) -> T:
        """Waits for the call, and returns its value or raises its exception."""
        value: T
        with self._reporting_death():
            value, error = self._connection.recv()
        if error:
            raise error
        return value

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()

    @contextmanager
    def _reporting_death(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError):
            self.close()
            raise Unusable(
                "A worker process ended before its work was done. It may have been killed for "
                "lack of memory. Run the command again."
            ) from None


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    threading.Thread(target=_exit_after_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # The parent has gone.
        function = connection.recv()
        outcome: tuple[object, Exception | None]
        while True:
            args, kwargs = connection.recv()
            try:
                outcome = function(*args, **kwargs), None
            except Exception as error:
                error.add_note(f"In a worker process:\n{traceback.format_exc()}")
                outcome = None, error
            _send(connection, outcome)


def _exit_after_parent() -> None:
    """Stops a long call if the parent was killed before it could close the worker."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _send(connection: Connection, message: object) -> None:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(message)
    connection.send_bytes(buffer.getvalue())


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """Copies a CeeloError without calling its constructor, whose arguments vary by class."""
        if isinstance(value, CeeloError):
            return _new_error, (type(value), value.detail), vars(value)
        return NotImplemented


def _new_error(error_type: type[CeeloError], detail: str) -> CeeloError:
    return error_type.__new__(error_type, detail)
