"""Auditing the projections, by comparing each with a copy that is rebuilt from the log."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path

from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Damaged, Unavailable
from ceelo_es.progress import Progress, ignore_progress
from ceelo_es.store.database import Database, ReadOnly
from ceelo_es.store.location import Location
from ceelo_es.store.sqlite import Corrupt, Sqlite
from ceelo_es.store.store import Store
from ceelo_es.workers import Worker
from projections.engine import positions
from projections.engine.projection import Projection, SqlTable
from projections.engine.runner import ProjectionRunner
from projections.registry import PROJECTIONS, projection_runner

_LOCK_TIMEOUT_SECONDS = 60

# Maps a projection's name to the reason why it cannot be read or cannot reach the end of the log.
Causes = dict[str, object]
# A sentence that says what was checked, and the projections that are broken.
ComparisonResult = tuple[str, Causes]


@contextmanager
def start_comparison(
    store: Store, in_worker: bool
) -> Iterator[Callable[[Progress], ComparisonResult]]:
    """Yields a function that completes the comparison. A worker begins it at once."""
    # The folder belongs to this process, so that it is deleted even if the worker is killed.
    with tempfile.TemporaryDirectory(prefix="ceelo-audit-") as folder:
        scratch_file = Path(folder) / "views.sqlite"
        if in_worker:
            with closing(Worker(_open_and_check)) as worker:
                worker.submit(store.location, scratch_file)
                yield lambda _: worker.result()
        else:
            yield partial(_check_projections, store, scratch_file)


def _open_and_check(location: Location, scratch_file: Path) -> ComparisonResult:
    with closing(Store.existing(location)) as store:
        return _check_projections(store, scratch_file, ignore_progress)


def _check_projections(store: Store, scratch_file: Path, progress: Progress) -> ComparisonResult:
    """Raises Damaged if a projection has wrong rows. One that is only broken is returned."""
    if not store.location.url and not store.location.views_file.exists():
        return "there are no projections to check yet", {}
    with closing(projection_runner(store)) as live:
        try:
            stuck = _catch_up(live)
            with live.db.snapshot():
                summary, causes = _compare_all(store, live.db, scratch_file, progress)
        except Corrupt as damage:
            cause = f"{damage.extra['cause']}. Run `ceelo rebuild`."
            return "the projections cannot be read", {PROJECTIONS[0].name: cause}
    return summary, stuck | causes


def differences(projection: Projection, live: Database, fresh: Database) -> str | None:
    """Describes the first difference in the projection's tables, or returns None."""
    for table in projection.tables:
        if (row := _first_difference(table, live, fresh)) is not None:
            return f"table {table.name!r} does not match the events, near the row {row!r}"
    return None


def _catch_up(live: ProjectionRunner) -> Causes:
    """Catches the live projections up, as any reader would, and returns those that fail.

    A projection can be stuck in its live database and yet rebuild without error in a fresh one.
    """
    saved = positions.read_if_any(live.db)
    built = [it for it in live.usable() if not saved[it.name].lease]
    try:
        with suppress(ReadOnly):
            live.catch_up(live.store.head(), wanted=built, timeout_seconds=_LOCK_TIMEOUT_SECONDS)
    except Unavailable as error:
        if error.code != "store_busy":
            raise
        return {
            it.name: "another process has held its write lock for too long, and may be stuck."
            for it in built
        }
    return {name: broken.extra["cause"] for name, broken in live.broken().items()}


def _compare_all(
    store: Store, live: Database, scratch_file: Path, progress: Progress
) -> ComparisonResult:
    """Rebuilds the projections in `scratch_file`, and compares each at its live position."""
    saved, head = positions.read_if_any(live), store.head()
    present = [
        it
        for it in PROJECTIONS
        if it.name in saved and saved[it.name].schema_version == it.schema_version
    ]
    if not present:
        return "there are no projections of this version to check yet", {}
    if any(saved[it.name].notification > head for it in present):
        raise Damaged(
            "The projections include events that are now missing from the end of the log."
        )
    with closing(Sqlite(scratch_file, durable=False)) as scratch:
        fresh = projection_runner(store, present, scratch)
        fresh.reset(present)
        tables, causes = live.tables(), Causes()
        for projection in sorted(present, key=lambda it: saved[it.name].notification):
            fresh.catch_up(saved[projection.name].notification, progress)
            if missing := {table.name for table in projection.tables} - tables:
                causes[projection.name] = (
                    f"its table {min(missing)} is missing. Run `ceelo rebuild`."
                )
            elif projection.name not in fresh.broken() and (
                difference := differences(projection, live, scratch)
            ):
                raise Damaged(
                    f"The projection {difference}. If the log is intact, `ceelo rebuild` fixes "
                    "this."
                )
        fresh.catch_up(head, progress)
        size = min(saved[it.name].size for it in present)
        causes |= {name: broken.extra["cause"] for name, broken in fresh.broken().items()}
        return f"the projections match a fresh rebuild from {n_events(size)}", causes


def _first_difference(table: SqlTable, live: Database, fresh: Database) -> object:
    pages = (db.pages(table.name, table.key) for db in (live, fresh))
    for live_page, fresh_page in zip_longest(*pages, fillvalue=[]):
        if live_page != fresh_page:
            live_row, fresh_row = next(
                pair for pair in zip_longest(live_page, fresh_page) if pair[0] != pair[1]
            )
            return (live_row or fresh_row)[0]
    return None
