"""The list of matches, with the state of each and the deadlines that the clock watches."""

from collections.abc import Sequence

import msgspec

from ceelo_es.match import events as e
from ceelo_es.match.state import OPEN, Match
from ceelo_es.store.database import Database
from projections.entry import Feed, Projection, Table
from projections.view import Condition, Filters, Paging, View, equal, unindexed

MATCHES = Table(
    "matches",
    "position INTEGER, id TEXT UNIQUE, rules TEXT, private INTEGER, status TEXT, "
    "deadline INTEGER, wait_seconds INTEGER, state BLOB",
    "position",
    ("status, position", "rules, position", "deadline"),
)
SEATINGS = Table("seatings", "player TEXT, created INTEGER", "player, created")

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Match).decode


def states(db: Database, ids: Sequence[str]) -> dict[str, Match]:
    rows = db.rows_among("SELECT id, state FROM matches WHERE id IN", ids)
    return {id: _decode(state) for id, state in rows}


def _project(db: Database, feed: Feed) -> None:
    created = {entry.event.stream: entry.position for entry in feed.of(e.MatchCreated)}
    older = [id for id in feed.matches if id not in created]
    for id, position in db.rows_among("SELECT id, position FROM matches WHERE id IN", older):
        created[id] = position
    db.insert(
        "matches",
        [
            (
                created[id],
                id,
                match.rules,
                int(match.options.private),
                match.status,
                match.deadline_micros,
                60 if match.status == OPEN else min(60, match.options.turn_seconds),
                _encode(match),
            )
            for id, match in feed.matches.items()
        ],
        "ON CONFLICT (position) DO UPDATE SET status = excluded.status, state = excluded.state, "
        "deadline = excluded.deadline, wait_seconds = excluded.wait_seconds",
    )
    seated: list[tuple[str, int]] = []
    gone: list[tuple[str, int]] = []
    for entry in feed.of(e.PlayerSeated, e.PlayerLeft):
        player, id = entry.event.data.player, entry.event.stream
        (gone if feed.matches[id].seat_of(player) is None else seated).append((player, created[id]))
    db.insert("seatings", seated, "ON CONFLICT DO NOTHING")
    for seating in gone:
        db.run("DELETE FROM seatings WHERE player = ? AND created = ?", seating)


PROJECTION = Projection([MATCHES, SEATINGS], _project)


def newest(
    view: View, filters: Filters, paging: Paging, viewer: str | None
) -> list[tuple[int, Match]]:
    """`viewer` sees the private matches in which he sits; None sees them all."""
    source, key = "position, state FROM matches", "position"
    where: list[Condition] = equal(filters, "status", "rules")
    if filters.get("player"):
        source, key = "created, state FROM seatings JOIN matches ON position = created", "created"
        where = [
            ("player = ?", (filters["player"],)),
            *(
                (f"{unindexed(c)} = ?", (filters[c],))
                for c in ("status", "rules")
                if filters.get(c)
            ),
        ]
    if viewer is not None:
        seated = "SELECT 1 FROM seatings own WHERE own.player = ? AND own.created = position"
        where.append((f"(private = 0 OR EXISTS ({seated}))", (viewer,)))
    rows = view.select(source, key, view.period(filters), paging._replace(newest_first=True), where)
    return [(position, _decode(state)) for position, state in rows]


def overdue(view: View, now_micros: int, awake_seconds: int, limit: int) -> list[str]:
    """Matches past their deadline, once the clock has been awake long enough for them."""
    sql = "SELECT id FROM matches WHERE deadline <= ? AND wait_seconds <= ? ORDER BY deadline"
    return [id for (id,) in view.db.rows(f"{sql} LIMIT ?", (now_micros, awake_seconds, limit))]
