"""The position of every event in the log, and the Merkle tree over the events.

A row holds the hashes of the full subtrees that its leaf completes, so the hash of any full subtree
takes one lookup. Other projections' queries use this table to turn times into positions.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ceelo_es.store.database import Database
from ceelo_es.tlog import merkle
from ceelo_es.tlog.merkle import HASH_BYTES, Span
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.runner import ProjectionRunner
from projections.engine.view import View

# Time never decreases along the log, so the time index needs only every 64th event. A search scans
# forward from the nearest of those.
_IN_TIME_INDEX = "(position & 63) = 0"
# These events are rare among a player's movements of cash, so they have an index of their own. A
# query uses it only if it has this condition. The `||` rules out the index of all types.
IS_ACCESS_OR_SANCTION = (
    "(type || '') IN ('PlayerRegistered', 'SessionStarted', 'SessionEnded', 'TokenReplaced', "
    "'TokenEnded', 'IdentityLinked', 'IdentityUnlinked', 'SuspensionChanged', 'RankingChanged')"
)
_TABLE = SqlTable(
    "log",
    "position INTEGER, notification INTEGER, time INTEGER, stream TEXT, type TEXT, actor TEXT, "
    "hashes BLOB",
    "position",
    (
        f"time, position WHERE {_IN_TIME_INDEX}",
        "stream, position",
        f"stream, position WHERE {IS_ACCESS_OR_SANCTION}",
        "type, position",
        "actor, position",
    ),
)


def _project(db: Database, batch: Batch) -> None:
    size = batch.events[0].position
    peaks = merkle.peaks((0, size))
    append = merkle.Frontier(size, hashes_of(db, peaks)).append
    rows = [
        (
            it.position,
            it.notification,
            it.micros,
            it.event.stream,
            it.event.type,
            it.event.actor,
            append(it.leaf),
        )
        for it in batch.events
    ]
    db.insert("log", rows)


TREE = Projection("tree", [_TABLE], _project, schema_version=3, skips_apply_errors=True)


def hashes_of(db: Database, spans: Iterable[Span]) -> list[bytes]:
    """Returns the Merkle hash of each span, with a single query."""
    wanted = list(spans)
    distinct = set(wanted)
    last_positions = {end - 1 for span in distinct for _, end in merkle.peaks(span)}
    sql = "SELECT position, hashes FROM log WHERE position IN"
    rows: dict[int, bytes] = dict(db.rows_among(sql, list(last_positions)))

    def lookup(peak: Span) -> bytes:
        level = (peak[1] - peak[0]).bit_length() - 1
        return bytes(rows.get(peak[1] - 1, b"")[level * HASH_BYTES : (level + 1) * HASH_BYTES])

    found = {span: merkle.hash_of(span, lookup) for span in distinct}
    return [found[span] for span in wanted]


def first_from(db: Database, micros: int) -> int | None:
    """Returns the position of the first event at this time or later."""
    earlier = f"SELECT position FROM log WHERE {_IN_TIME_INDEX} AND time < ?"
    start = f"COALESCE(({earlier} ORDER BY time DESC, position DESC LIMIT 1), 0)"
    sql = f"SELECT position FROM log WHERE position >= {start} AND time >= ? ORDER BY position"
    found: int | None = db.value(f"{sql} LIMIT 1", (micros, micros))
    return found


def position_at(view: View, micros: int) -> int:
    """Returns how many of the view's events come before this time."""
    view.require_tree()
    position = first_from(view.db, micros)
    return view.size if position is None else min(view.size, position)


def notification_at(db: Database, position: int) -> int:
    """Returns the notification id of the event at a position, or 0 before the first event."""
    return db.value("SELECT notification FROM log WHERE position = ?", (position,)) or 0


class ProjectedTreeSnapshot:
    """Implements the notary's `TreeSnapshot` protocol."""

    def __init__(self, view: View) -> None:
        self._db = view.db
        self.size = view.size

    def hashes(self, spans: Iterable[Span]) -> list[bytes]:
        return hashes_of(self._db, spans)

    def last_position(self, stream: str) -> int | None:
        sql = "SELECT MAX(position) FROM log WHERE stream = ? AND position < ?"
        position: int | None = self._db.value(sql, (stream, self.size))
        return position

    def notification_ids(self, stream: str) -> dict[int, int]:
        sql = "SELECT position, notification FROM log WHERE stream = ? AND position < ?"
        return dict(self._db.rows(f"{sql} ORDER BY position", (stream, self.size)))


class ProjectedTree:
    """Implements the notary's `MerkleTree` protocol."""

    def __init__(self, runner: ProjectionRunner) -> None:
        self._runner = runner

    @contextmanager
    def snapshot(self, size: int | None = None) -> Iterator[ProjectedTreeSnapshot]:
        with self._runner.view(TREE, size) as view:
            yield ProjectedTreeSnapshot(view)
