"""The list of matches, with the state of each."""

import msgspec

from ceelo_es.following.batch import Batch
from ceelo_es.following.projection import Projection, SqlTable
from ceelo_es.following.view import View
from ceelo_es.match import events as e
from ceelo_es.match.state import Match, from_fields
from ceelo_es.store.database import Database
from projections.queries import (
    Condition,
    Filters,
    Paging,
    equal,
    period,
    select,
    unindexed,
)

_MATCHES = SqlTable(
    "matches",
    "position INTEGER, id TEXT UNIQUE, rules TEXT, private INTEGER, status TEXT, state BLOB",
    "position",
    ("status, position", "rules, position"),
)
_SEATINGS = SqlTable("seatings", "player TEXT, created INTEGER", "player, created")

_pack = msgspec.msgpack.Encoder().encode


def _encode(match: Match) -> bytes:
    """Without what no list shows, and a long match has much of."""
    return _pack(msgspec.structs.replace(match, unseated=(), earlier_bettors=()))


def _project(db: Database, batch: Batch) -> None:
    created = {logged.event.stream: logged.position for logged in batch.of(e.MatchCreated)}
    older = [id for id in batch.matches if id not in created]
    for id, position in db.rows_among("SELECT id, position FROM matches WHERE id IN", older):
        created[id] = position
    rows = [
        (created[id], id, match.rules, int(match.options.private), match.status, _encode(match))
        for id, match in batch.matches.items()
    ]
    updates = "status = excluded.status, state = excluded.state"
    db.insert("matches", rows, f"ON CONFLICT (position) DO UPDATE SET {updates}")
    seated: list[tuple[str, int]] = []
    gone: list[tuple[str, int]] = []
    for logged in batch.of(e.PlayerSeated, e.PlayerLeft):
        player, id = logged.event.data.player, logged.event.stream
        has_gone = batch.matches[id].seat_of(player) is None
        (gone if has_gone else seated).append((player, created[id]))
    db.insert("seatings", seated, "ON CONFLICT DO NOTHING")
    for seating in gone:
        db.run("DELETE FROM seatings WHERE player = ? AND created = ?", seating)


# It keeps whole states, so a change to the fields of Match or of a round is a change of shape.
LOBBY = Projection("lobby", [_MATCHES, _SEATINGS], _project, shape=2)


def newest(
    view: View, filters: Filters, paging: Paging, viewer: str | None
) -> list[tuple[int, Match]]:
    """`viewer` sees the private matches in which they sit; None sees them all."""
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
    paging = paging._replace(newest_first=True)
    rows = select(view, source, key, period(view, filters), paging, where)
    return [(position, from_fields(msgspec.msgpack.decode(state))) for position, state in rows]
