"""The list of matches, with the state of each."""

from collections.abc import Iterable

import msgspec

from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.state import Match, from_fields
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.origins import Origins
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import (
    Condition,
    Filters,
    Paging,
    equal,
    has_tag,
    period,
    select,
    tagged,
)

_MATCHES = SqlTable(
    "matches",
    "position INTEGER, id TEXT UNIQUE, rules TEXT, private INTEGER, status TEXT, state BLOB",
    "position",
    ("status, position", "rules, position"),
)
# A tag is a filter's name and value, like "turn ID", and is on each match that the filter finds.
_TAGS = SqlTable("match_tags", "tag TEXT, created INTEGER", "tag, created")
_TAGGED_FILTERS = ("rematch_of", "turn", "guest", "player", "club")  # the narrowest first

_pack = msgspec.msgpack.Encoder().encode


def _encode(match: Match) -> bytes:
    """Without what no list shows, and a long match has much of."""
    return _pack(msgspec.structs.replace(match, unseated=(), earlier_bettors=()))


def _tags(match: Match | None, origins: Origins) -> set[str]:
    if match is None:
        return set()
    turn, people = match.turn, [seat.player for seat in match.seats if not seat.bot]
    values: dict[str, Iterable[str | None]] = {
        "rematch_of": [match.rematch_of],
        "turn": [match.seats[turn.seat].player] if turn else [],
        "guest": match.awaited_guests(),
        "player": match.people(),
        "club": map(origins.club_of, people),
        "insider": match.insiders() if match.options.private else [],
    }
    return {f"{name} {value}" for name, some in values.items() for value in some if value}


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
    added: list[tuple[str, int]] = []
    for id, match in batch.matches.items():
        old, new = _tags(batch.earlier[id], batch.origins), _tags(match, batch.origins)
        added += [(tag, created[id]) for tag in new - old]
        for tag in old - new:
            db.run("DELETE FROM match_tags WHERE tag = ? AND created = ?", (tag, created[id]))
    db.insert("match_tags", added)


# It keeps whole states, so a change to the fields of Match or of a round is a change of shape.
LOBBY = Projection("lobby", [_MATCHES, _TAGS], _project, schema_version=5)


def newest(
    view: View, filters: Filters, paging: Paging, viewer: str | None
) -> list[tuple[int, Match]]:
    """`viewer` sees the private matches in which they sit or are a guest; None sees them all."""
    source, key = "position, state FROM matches", "position"
    where: list[Condition] = equal(filters, "status", "rules")
    if tags := [f"{name} {filters[name]}" for name in _TAGGED_FILTERS if name in filters]:
        source, key = "created, state FROM match_tags JOIN matches ON position = created", "created"
        where = tagged("match_tags", tags, filters, "status", "rules")
    if viewer is not None:
        where.append((f"(private = 0 OR {has_tag('match_tags')})", (f"insider {viewer}",)))
    paging = paging._replace(newest_first=True)
    rows = select(view, source, key, period(view, filters), paging, where)
    return [(position, from_fields(msgspec.msgpack.decode(state))) for position, state in rows]
