"""The audit of the projections: each against one that is made afresh from the log."""

import tempfile
from contextlib import closing, suppress
from itertools import zip_longest
from pathlib import Path

from ceelo_es.domain.games.phrases import counted
from ceelo_es.errors import Damaged, Unavailable
from ceelo_es.progress import Progress
from ceelo_es.store.database import Database, ReadOnly
from ceelo_es.store.sqlite import Corrupt, Sqlite
from ceelo_es.store.store import Store
from projections.engine import positions
from projections.engine.projection import Projection, SqlTable
from projections.engine.runner import ProjectionRunner
from projections.registry import PROJECTIONS, projection_runner

_STUCK_SECONDS = 60

# By projection, why it cannot be read or cannot reach the log's end.
Causes = dict[str, object]
# What was checked, and which are broken.
Compared = tuple[str, Causes]


def check_projections(store: Store, progress: Progress) -> Compared:
    """Raises Damaged if one says something false."""
    if not store.location.url and not store.location.views_file.exists():
        return "there are no projections yet", {}
    with closing(projection_runner(store)) as live:
        try:
            stuck = _catch_up(live)
            with live.db.snapshot():
                compared, causes = _compare_all(store, live.db, progress)
        except Corrupt as damage:
            cause = f"{damage.extra['cause']}. Run `ceelo rebuild`."
            return "the projections cannot be read", {PROJECTIONS[0].name: cause}
    return compared, stuck | causes


def differences(projection: Projection, live: Database, fresh: Database) -> str | None:
    """The first of its tables that differs, and where."""
    for table in projection.tables:
        if (row := _first_difference(table, live, fresh)) is not None:
            return f"{table.name!r} is not what the events give, near the row {row!r}"
    return None


def _catch_up(live: ProjectionRunner) -> Causes:
    """As any reader would. One can be stuck in its own database, and be fine in a fresh one."""
    saved = positions.read_if_any(live.db)
    whole = [it for it in live.usable() if not saved[it.name].lease]
    try:
        with suppress(ReadOnly):
            live.catch_up(live.store.head(), wanted=whole, timeout_seconds=_STUCK_SECONDS)
    except Unavailable as trouble:
        if trouble.code != "store_busy":
            raise
        return {it.name: "another process holds its write lock, and is stuck." for it in whole}
    return {name: broken.extra["cause"] for name, broken in live.broken().items()}


def _compare_all(store: Store, live: Database, progress: Progress) -> Compared:
    """Makes them again in a temporary file, and compares each where the live one stands."""
    saved, head = positions.read_if_any(live), store.head()
    present = [
        it for it in PROJECTIONS if it.name in saved and saved[it.name].shape == it.schema_version
    ]
    if not present:
        return "there are no projections of this version yet", {}
    if any(saved[it.name].notification > head for it in present):
        raise Damaged("The projections have seen events that are gone from the log's end.")
    with (
        tempfile.TemporaryDirectory(prefix="ceelo-audit-") as folder,
        closing(Sqlite(Path(folder) / "views.sqlite", durable=False)) as scratch,
    ):
        fresh = projection_runner(store, present, scratch)
        fresh.reset(present)
        tables, causes = live.tables(), Causes()
        for projection in sorted(present, key=lambda it: saved[it.name].notification):
            fresh.catch_up(saved[projection.name].notification, progress)
            if missing := {table.name for table in projection.tables} - tables:
                causes[projection.name] = f"it has no table {min(missing)}. Run `ceelo rebuild`."
            elif projection.name not in fresh.broken() and (
                wrong := differences(projection, live, scratch)
            ):
                raise Damaged(
                    f"The projection {wrong}. If the log is sound, `ceelo rebuild` mends it."
                )
        fresh.catch_up(head, progress)
        size = min(saved[it.name].size for it in present)
        causes |= {name: broken.extra["cause"] for name, broken in fresh.broken().items()}
        give = counted(size, "event gives", "events give")
        return f"the projections are what their {give}", causes


def _first_difference(table: SqlTable, live: Database, fresh: Database) -> object:
    pages = (db.pages(table.name, table.key) for db in (live, fresh))
    for found, due in zip_longest(*pages, fillvalue=[]):
        if found != due:
            has, right = next(pair for pair in zip_longest(found, due) if pair[0] != pair[1])
            return (has or right)[0]
    return None
