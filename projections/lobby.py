"""The list of matches, with the state of each."""

from collections.abc import Iterable, Sequence

import msgspec

from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.state import Match, from_fields
from ceelo_es.store.database import Database, Row
from projections.engine.batch import Batch
from projections.engine.origins import Origins
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import Condition, Filters, Paging, equal, has_tag, period, select, tagged

_MATCHES = SqlTable(
    "matches",
    "position INTEGER, id TEXT UNIQUE, rules TEXT, private INTEGER, status TEXT, state BLOB",
    "position",
    ("status, position", "rules, position"),
)
# A tag is a filter's name and value, such as "turn ID". A match has a tag if that filter selects
# it.
_TAGS = SqlTable("match_tags", "tag TEXT, created INTEGER", "tag, created")
# The most selective filter comes first.
_TAGGED_FILTERS = ("rematch_of", "turn", "guest", "player", "club")

_pack = msgspec.msgpack.Encoder().encode


def _encode(match: Match) -> bytes:
    """Leaves out the fields that no list shows, and that grow large in a long match."""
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
    return {
        f"{name} {value}"
        for name, tagged_values in values.items()
        for value in tagged_values
        if value
    }


def _project(db: Database, batch: Batch) -> None:
    created = {recorded.event.stream: recorded.position for recorded in batch.of(e.MatchCreated)}
    older = [id for id in batch.matches if id not in created]
    for id, position in db.rows_among("SELECT id, position FROM matches WHERE id IN", older):
        created[id] = position
    rows = [
        (created[id], id, match.rules, int(match.options.private), match.status, _encode(match))
        for id, match in batch.matches.items()
    ]
    updates = "status = excluded.status, state = excluded.state"
    db.insert("matches", rows, f"ON CONFLICT (position) DO UPDATE SET {updates}")
    added: list[Row] = []
    removed: list[Row] = []
    for id, match in batch.matches.items():
        old, new = _tags(batch.matches_before[id], batch.origins), _tags(match, batch.origins)
        added += [(tag, created[id]) for tag in new - old]
        removed += [(tag, created[id]) for tag in old - new]
    db.delete("match_tags", "tag, created", removed)
    db.insert("match_tags", added)


# The table stores whole states, so any change to the fields of Match or of a round's state needs a
# new schema version.
LOBBY = Projection("lobby", [_MATCHES, _TAGS], _project, schema_version=8)


def newest(
    view: View, filters: Filters, paging: Paging, viewer: str | None
) -> list[tuple[int, Match]]:
    """Returns a page of matches with their positions, newest first.

    `viewer` sees a private match only as one of its players or guests. None sees every match.
    """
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


def states_of(view: View, matches: Sequence[str]) -> dict[str, Match]:
    rows = view.db.rows_among("SELECT id, state FROM matches WHERE id IN", matches)
    return {id: from_fields(msgspec.msgpack.decode(state)) for id, state in rows}
