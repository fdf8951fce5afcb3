"""Which events are in whose feed. A feed's owner is a player, or a club for all its members."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice

from ceelo_es.domain.disputes import dispute
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.match import events as e
from ceelo_es.domain.players import player
from ceelo_es.domain.tournament import events as t
from ceelo_es.domain.tournament import state as tournament
from ceelo_es.store.database import Database
from projections import events
from projections.engine.batch import Batch, RecordedEvent
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View

# The types that a feed holds beside those of matches.
PERSONAL = (*player.EVOLVERS, *dispute.EVOLVERS, *tournament.EVOLVERS)

# A row has a bit for each position in one block of the log. A row for each event of each feed
# would be most of the work of following.
_TABLE = SqlTable("feed_blocks", "owner BLOB, block INTEGER, bits INTEGER", "owner, block")
_BLOCK = 63  # the bits of a signed 64-bit integer


def owners(batch: Batch) -> Iterator[tuple[RecordedEvent, Collection[str]]]:
    """Each event of the batch, with those in whose feed it is."""
    origins = batch.origins
    at_table: dict[str, set[str]] = {}  # by match, until its seats change
    tournaments: dict[str, tournament.Tournament] = {}
    for logged in batch.events:
        match, stream, fact = logged.match, logged.event.stream, logged.event.data
        kind = type(fact)
        if match is None:
            yield logged, origins.with_clubs(_concerned(batch, logged, tournaments))
            continue
        if (seated := at_table.get(stream)) is None:
            seated = at_table[stream] = origins.with_clubs(match.people())
        if kind is e.PlayerSeated or kind is e.PlayerLeft:
            del at_table[stream]
        if kind is e.PlayerSeated or kind is e.SideBetPlaced:
            yield logged, seated | origins.with_clubs([fact.player])
        elif kind is e.SideBetSettled:
            yield logged, seated | origins.with_clubs([match.side_bet(fact.bet).player])
        else:
            yield logged, seated


def _concerned(
    batch: Batch, logged: RecordedEvent, tournaments: dict[str, tournament.Tournament]
) -> list[str]:
    """By an event that is not at a table."""
    stream, fact = logged.event.stream, logged.event.data
    if type(fact) in player.EVOLVERS:
        return [stream]
    if type(fact) in dispute.EVOLVERS:
        return [batch.origins.claimant_of(stream)]
    if isinstance(fact, t.TournamentEventData):
        return _entrants(batch, logged.event, tournaments)
    return list(fact.options.guests) if type(fact) is e.MatchCreated else []


def _entrants(batch: Batch, event: AnyEvent, states: dict[str, tournament.Tournament]) -> list[str]:
    """Before the event or after it. `states` are as the batch has left them so far."""
    id, fact = event.stream, event.data
    if type(fact) is t.TournamentCreated:
        states[id] = tournament.evolve(None, event)
        return [event.actor, *fact.options.guests]
    before = states.get(id) or batch.store.load(tournament.Tournament, id, event.version - 1)
    states[id] = tournament.evolve(before, event)
    return (states[id] if type(fact) is t.PlayerEntered else before).entrants


@lru_cache(maxsize=4096)
def _key(owner: str) -> bytes:
    """Under half the size of the id's text."""
    return bytes.fromhex(owner.replace("-", ""))


def _project(db: Database, batch: Batch) -> None:
    blocks: dict[int, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for logged, whose in owners(batch):
        bits, bit = blocks[logged.position // _BLOCK], 1 << logged.position % _BLOCK
        for owner in whose:
            bits[owner] |= bit
    rows = [(_key(owner), block, it[owner]) for block, it in blocks.items() for owner in it]
    merged = "ON CONFLICT (owner, block) DO UPDATE SET bits = feed_blocks.bits | excluded.bits"
    db.insert("feed_blocks", rows, merged)


FEED = Projection("feed", [_TABLE], _project)


def leaves(view: View, owner: str, after: int, limit: int) -> list[tuple[int, bytes]]:
    """The position and the leaf of the next events of a feed."""
    sql = "SELECT block, bits FROM feed_blocks WHERE owner = ? AND block >= ? ORDER BY block"
    # One row more, since the first may hold nothing past `after`.
    rows = view.db.rows(f"{sql} LIMIT ?", (_key(owner), after // _BLOCK, limit + 1))
    positions = (block * _BLOCK + n for block, bits in rows for n in range(_BLOCK) if bits >> n & 1)
    return events.leaves_at(view, list(islice((it for it in positions if it > after), limit)))
