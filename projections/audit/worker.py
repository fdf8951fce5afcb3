"""Auditing the projections in a second process, while the first one audits the log."""

import multiprocessing
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection

from ceelo_es.progress import Progress, ignore_progress
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from projections.audit.comparison import ComparisonResult, check_projections


@contextmanager
def compare_in_subprocess(store: Store) -> Iterator[Callable[[Progress], ComparisonResult]]:
    """Starts `check_projections` in a subprocess, and yields a function that awaits its result.

    The subprocess sends a result only if the check completes. If it raises or dies, the function
    repeats the check in this process, so that any error is raised in the usual way.
    """
    # A database connection must not be inherited through a fork.
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)

    def wait_for_result(progress: Progress) -> ComparisonResult:
        with suppress(EOFError):
            result: ComparisonResult = receiver.recv()
            return result
        return check_projections(store, progress)

    with receiver, tempfile.TemporaryDirectory(prefix="ceelo-audit-") as folder:
        process = context.Process(target=_compare, args=(store.location, folder, sender))
        with sender:
            process.start()
        try:
            yield wait_for_result
        finally:
            process.kill()
            process.join()


def _compare(location: Location, folder: str, sender: Connection) -> None:
    # The parent handles Ctrl-C, and kills this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = folder  # The parent deletes this folder, even after a kill.
    with suppress(Exception), closing(Store.existing(location)) as store:
        sender.send(check_projections(store, ignore_progress))
