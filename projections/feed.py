"""Which events are in whose feed. A feed's owner is a player, or a club for all its members."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from ceelo_es.cash import player
from ceelo_es.desk import dispute
from ceelo_es.following.batch import Batch, Logged
from ceelo_es.following.projection import Projection, SqlTable
from ceelo_es.following.view import View
from ceelo_es.match import events as e
from ceelo_es.store.database import Database
from projections import events

# The types that a feed holds beside those of matches.
PERSONAL = (*player.EVOLVERS, *dispute.EVOLVERS)

# A row is a run of one command's events, since a row for each would double the work of following.
_TABLE = SqlTable("feed_runs", "owner BLOB, last INTEGER, first INTEGER", "owner, last")


def owners(batch: Batch) -> Iterator[tuple[Logged, Collection[str]]]:
    """Each event of the batch, with those in whose feed it is."""
    origins = batch.origins
    at_table: dict[str, set[str]] = {}  # by match, until its seats change
    for logged in batch.events:
        match, stream, fact = logged.match, logged.event.stream, logged.event.data
        kind = type(fact)
        if match is None:
            yield logged, origins.with_clubs(_concerned(batch, logged))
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


def _concerned(batch: Batch, logged: Logged) -> list[str]:
    """By an event that is not at a table."""
    stream, fact = logged.event.stream, logged.event.data
    if type(fact) in player.EVOLVERS:
        return [stream]
    if type(fact) in dispute.EVOLVERS:
        return [batch.origins.claimant_of(stream)]
    return list(fact.options.guests) if type(fact) is e.MatchCreated else []


@lru_cache(maxsize=4096)
def _key(owner: str) -> bytes:
    """Under half the size of the id's text."""
    return bytes.fromhex(owner.replace("-", ""))


def _project(db: Database, batch: Batch) -> None:
    rows: list[tuple[bytes, int, int]] = []
    first = last = batch.events[0]
    whose: Collection[str] = ()
    for logged, found in owners(batch):
        if found != whose or logged.event.command != first.event.command:
            rows += [(_key(owner), last.position, first.position) for owner in whose]
            first, whose = logged, found
        last = logged
    rows += [(_key(owner), last.position, first.position) for owner in whose]
    db.insert("feed_runs", rows)


FEED = Projection("feed", [_TABLE], _project)


def leaves(view: View, owner: str, after: int, limit: int) -> list[tuple[int, bytes]]:
    """The position and the leaf of the next events of a feed."""
    sql = "SELECT first, last FROM feed_runs WHERE owner = ? AND last > ? ORDER BY last LIMIT ?"
    positions: list[int] = []
    for first, last in view.db.rows(sql, (_key(owner), after, limit)):
        positions += range(max(first, after + 1), last + 1)[: limit - len(positions)]
    return events.leaves_at(view, positions)
