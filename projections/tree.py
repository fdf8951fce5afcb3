"""Every event's position, and the Merkle tree over them.

A row holds the hashes of the full subtrees that its leaf completes, so that any of them is
one look-up away.
"""

from collections.abc import Iterable

from ceelo_es.store.database import Database
from ceelo_es.tlog import merkle
from ceelo_es.tlog.merkle import HASH_BYTES, Span
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable

# Time never falls along the log, so an index of a few events leads near enough to any.
_IS_TIMED = "(position & 63) = 0"
_TABLE = SqlTable(
    "log",
    "position INTEGER, notification INTEGER, time INTEGER, stream TEXT, type TEXT, actor TEXT, "
    "hashes BLOB",
    "position",
    (f"time, position WHERE {_IS_TIMED}", "stream, position", "type, position", "actor, position"),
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


TREE = Projection("tree", [_TABLE], _project, shape=2, skips_apply_errors=True)


def hashes_of(db: Database, spans: Iterable[Span]) -> list[bytes]:
    """The Merkle hash of each span, from one query."""
    wanted = list(spans)
    distinct = set(wanted)
    lasts = {end - 1 for span in distinct for _, end in merkle.peaks(span)}
    sql = "SELECT position, hashes FROM log WHERE position IN"
    rows: dict[int, bytes] = dict(db.rows_among(sql, list(lasts)))

    def lookup(peak: Span) -> bytes:
        level = (peak[1] - peak[0]).bit_length() - 1
        return bytes(rows.get(peak[1] - 1, b"")[level * HASH_BYTES : (level + 1) * HASH_BYTES])

    found = {span: merkle.hash_of(span, lookup) for span in distinct}
    return [found[span] for span in wanted]


def first_from(db: Database, micros: int) -> int | None:
    """The position of the first event at this time or later."""
    earlier = f"SELECT position FROM log WHERE {_IS_TIMED} AND time < ?"
    start = f"COALESCE(({earlier} ORDER BY time DESC, position DESC LIMIT 1), 0)"
    sql = f"SELECT position FROM log WHERE position >= {start} AND time >= ? ORDER BY position"
    found: int | None = db.value(f"{sql} LIMIT 1", (micros, micros))
    return found


def notification_at(db: Database, position: int) -> int:
    """The library's id of the event there, or 0 before the first."""
    return db.value("SELECT notification FROM log WHERE position = ?", (position,)) or 0
