"""The audit of the projections on a second core, while the log is audited on the first."""

import multiprocessing
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection

from ceelo_es.progress import Progress, ignore_progress
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from projections.audit.comparison import Compared, check_projections


@contextmanager
def comparing_meanwhile(store: Store) -> Iterator[Callable[[Progress], Compared]]:
    """Gives what stands for `check_projections`, which has begun in another process.

    That process tells only of a check that ran to its end. After anything else, a fault or its own
    death, the check is made again here, and so fails in the usual way.
    """
    context = multiprocessing.get_context("spawn")  # no connection to the store may cross a fork
    answer, tell = context.Pipe(duplex=False)

    def outcome(progress: Progress) -> Compared:
        with suppress(EOFError):
            compared: Compared = answer.recv()
            return compared
        return check_projections(store, progress)

    with answer, tempfile.TemporaryDirectory(prefix="ceelo-audit-") as folder:
        helper = context.Process(target=_compare, args=(store.location, folder, tell))
        with tell:
            helper.start()
        try:
            yield outcome
        finally:
            helper.kill()
            helper.join()


def _compare(location: Location, folder: str, tell: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for its parent, which ends it
    tempfile.tempdir = folder  # and clears up after it
    with suppress(Exception), closing(Store.existing(location)) as store:
        tell.send(check_projections(store, ignore_progress))
