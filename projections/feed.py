"""Which events belong in whose feed.

The owner of a feed is a player or a club. A club's feed has the events of all its members.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice

from ceelo_es.domain.disputes import dispute
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.match import events as e
from ceelo_es.domain.players import evolve as player
from ceelo_es.domain.tournament import events as t
from ceelo_es.domain.tournament import state as tournament
from ceelo_es.store.database import Database
from projections import events
from projections.engine.batch import Batch, RecordedEvent
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View

# The event types that a feed contains besides those of matches.
PERSONAL = (*player.EVOLVERS, *dispute.EVOLVERS, *tournament.EVOLVERS)

# A row is a bitmap of one block of positions in the log. With one row for each event in each feed,
# this projection would cost more than all the others together.
_TABLE = SqlTable("feed_blocks", "owner BLOB, block INTEGER, bits INTEGER", "owner, block")
_BLOCK_SIZE = 63  # A signed 64-bit integer has this many usable bits.


def owners(batch: Batch) -> Iterator[tuple[RecordedEvent, Collection[str]]]:
    """Yields each event of the batch with the owners of the feeds that contain it."""
    origins = batch.origins
    # This caches the feed owners of each match until its seats change.
    at_table: dict[str, set[str]] = {}
    tournaments: dict[str, tournament.Tournament] = {}
    for recorded in batch.events:
        match, stream, data = recorded.match, recorded.event.stream, recorded.event.data
        kind = type(data)
        if match is None:
            yield recorded, origins.with_clubs(_players_concerned(batch, recorded, tournaments))
            continue
        if (seated := at_table.get(stream)) is None:
            seated = at_table[stream] = origins.with_clubs(match.people())
        if kind is e.PlayerSeated or kind is e.PlayerLeft:
            del at_table[stream]
        if kind is e.PlayerSeated or kind is e.SideBetPlaced or kind is e.SeatDeclined:
            yield recorded, seated | origins.with_clubs([data.player])
        elif kind is e.SideBetSettled:
            yield recorded, seated | origins.with_clubs([match.side_bet(data.bet).player])
        else:
            yield recorded, seated


def _players_concerned(
    batch: Batch, recorded: RecordedEvent, tournaments: dict[str, tournament.Tournament]
) -> list[str]:
    """Returns the players concerned by an event that has no match state before it."""
    stream, data = recorded.event.stream, recorded.event.data
    if type(data) in player.EVOLVERS:
        return [stream]
    if type(data) in dispute.EVOLVERS:
        return [batch.origins.claimant_of(stream)]
    if isinstance(data, t.TournamentEventData):
        return _entrants(batch, recorded.event, tournaments)
    return list(data.options.guests) if type(data) is e.MatchCreated else []


def _entrants(batch: Batch, event: AnyEvent, states: dict[str, tournament.Tournament]) -> list[str]:
    """Returns the tournament's entrants, and anyone who enters, withdraws or declines now.

    `states` caches the tournaments as of the previous event of the batch.
    """
    id, data = event.stream, event.data
    if type(data) is t.TournamentCreated:
        states[id] = tournament.evolve(None, event)
        return [event.actor, *data.options.guests]
    before = states.get(id) or batch.store.load(tournament.Tournament, id, event.version - 1)
    states[id] = tournament.evolve(before, event)
    if type(data) is t.PlaceDeclined:
        return [*before.entrants, data.player]
    return (states[id] if type(data) is t.PlayerEntered else before).entrants


@lru_cache(maxsize=4096)
def _owner_key(owner: str) -> bytes:
    """Packs a UUID into 16 bytes, which is less than half the size of its text."""
    return bytes.fromhex(owner.replace("-", ""))


def _project(db: Database, batch: Batch) -> None:
    blocks: dict[int, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for recorded, feed_owners in owners(batch):
        bits, bit = blocks[recorded.position // _BLOCK_SIZE], 1 << recorded.position % _BLOCK_SIZE
        for owner in feed_owners:
            bits[owner] |= bit
    rows = [(_owner_key(owner), block, it[owner]) for block, it in blocks.items() for owner in it]
    on_conflict = "ON CONFLICT (owner, block) DO UPDATE SET bits = feed_blocks.bits | excluded.bits"
    db.insert("feed_blocks", rows, on_conflict)


FEED = Projection("feed", [_TABLE], _project)


def leaves(view: View, owner: str, after: int, limit: int) -> list[tuple[int, bytes]]:
    """Returns the position and leaf of a feed's next events after the position `after`."""
    sql = "SELECT block, bits FROM feed_blocks WHERE owner = ? AND block >= ? ORDER BY block"
    # The query fetches one extra row, because the first may have no event after `after`.
    rows = view.db.rows(f"{sql} LIMIT ?", (_owner_key(owner), after // _BLOCK_SIZE, limit + 1))
    positions = (
        block * _BLOCK_SIZE + n for block, bits in rows for n in range(_BLOCK_SIZE) if bits >> n & 1
    )
    return events.leaves_at(view, list(islice((it for it in positions if it > after), limit)))
