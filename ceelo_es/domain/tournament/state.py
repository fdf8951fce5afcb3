"""The state of a tournament, and how each event changes it. No rule is enforced here."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData
from ceelo_es.domain.games.table import put
from ceelo_es.domain.match.pairing import BYE
from ceelo_es.domain.match.state import CANCELLED, FINISHED, OPEN, PLAYING
from ceelo_es.domain.times import SECOND, to_micros
from ceelo_es.domain.tournament import events as e


class Pairing(Struct, frozen=True, gc=False):
    players: tuple[str, ...]  # in the order of the draw
    matches: tuple[str, ...] = ()  # all but the last were ties
    winner: str | None = None
    reason: str | None = None


Stage = tuple[Pairing, ...]


class Tournament(Aggregate, frozen=True, kw_only=True):
    title: str
    host: str
    options: e.TournamentOptions
    commitment: str
    created: str
    status: str = OPEN
    ended: str | None = None
    entries: tuple[e.PlayerEntered, ...] = ()  # in their order, less those who withdrew
    withdrawn: tuple[str, ...] = ()  # once for each time
    pool: int = 0
    stages: tuple[Stage, ...] = ()
    champion: str | None = None
    prizes: tuple[e.PrizePaid, ...] = ()
    cancelled_as: str | None = None

    @property
    def is_over(self) -> bool:
        return self.ended is not None

    @property
    def entrants(self) -> list[str]:
        return [entry.player for entry in self.entries]

    def people(self) -> list[str]:
        return self.entrants

    def awaited_guests(self) -> list[str]:
        guests, entrants = self.options.guests if self.status == OPEN else (), set(self.entrants)
        return [guest for guest in guests if guest not in entrants]

    def free_places(self) -> int:
        """Those that anyone may take."""
        taken = len(self.entries) + len(self.awaited_guests())
        return max(0, self.options.places - taken) if self.status == OPEN else 0

    def awaited_matches(self) -> list[str]:
        """The latest match of each pairing that is not decided."""
        stage = self.stages[-1] if self.status == PLAYING else ()
        return [it.matches[-1] for it in stage if it.matches and not it.winner]


def expiry_micros(created: str) -> int:
    """When one that has not started is cancelled."""
    return to_micros(created) + limits.OPEN_TOURNAMENT_SECONDS * SECOND


def evolve(tournament: Tournament | None, event: AnyEvent) -> Tournament:
    return EVOLVERS[type(event.data)](tournament, event)


def _created(_: None, event: Event[e.TournamentCreated]) -> Tournament:
    fact = event.data
    return Tournament(
        id=event.stream,
        version=event.version,
        title=fact.title,
        host=event.actor,
        options=fact.options,
        commitment=fact.commitment,
        created=event.time,
    )


def _entered(it: Tournament, event: Event[e.PlayerEntered]) -> Tournament:
    entries, pool = (*it.entries, event.data), it.pool + event.data.fee
    return replace(it, version=event.version, entries=entries, pool=pool)


def _withdrew(it: Tournament, event: Event[e.PlayerWithdrew]) -> Tournament:
    player = event.data.player
    entries = tuple(entry for entry in it.entries if entry.player != player)
    return replace(it, version=event.version, entries=entries, withdrawn=(*it.withdrawn, player))


def _refunded(it: Tournament, event: Event[e.EntryRefunded]) -> Tournament:
    return replace(it, version=event.version, pool=it.pool - event.data.amount)


def _drawn(it: Tournament, event: Event[e.TournamentDrawn]) -> Tournament:
    return replace(it, version=event.version, status=PLAYING)


def _stage_began(it: Tournament, event: Event[e.StageBegan]) -> Tournament:
    stage = tuple(
        Pairing(players) if len(players) > 1 else Pairing(players, (), players[0], BYE)
        for players in event.data.pairings
    )
    return replace(it, version=event.version, stages=(*it.stages, stage))


def _opened(it: Tournament, event: Event[e.PairingOpened]) -> Tournament:
    earlier = it.stages[-1][event.data.pairing].matches
    return _with_pairing(it, event, matches=(*earlier, event.data.match))


def _decided(it: Tournament, event: Event[e.PairingDecided]) -> Tournament:
    return _with_pairing(it, event, winner=event.data.winner, reason=event.data.reason)


def _with_pairing(it: Tournament, event: AnyEvent, **changes: object) -> Tournament:
    *earlier, stage = it.stages
    number = event.data.pairing
    stage = put(stage, number, replace(stage[number], **changes))
    return replace(it, version=event.version, stages=(*earlier, stage))


def _prize_paid(it: Tournament, event: Event[e.PrizePaid]) -> Tournament:
    prizes, pool = (*it.prizes, event.data), it.pool - event.data.amount
    return replace(it, version=event.version, prizes=prizes, pool=pool)


def _finished(it: Tournament, event: Event[e.TournamentFinished]) -> Tournament:
    champion = event.data.champion
    return replace(it, version=event.version, status=FINISHED, ended=event.time, champion=champion)


def _cancelled(it: Tournament, event: Event[e.TournamentCancelled]) -> Tournament:
    why = event.data.reason
    return replace(it, version=event.version, status=CANCELLED, ended=event.time, cancelled_as=why)


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Tournament]] = {
    e.TournamentCreated: _created,
    e.PlayerEntered: _entered,
    e.PlayerWithdrew: _withdrew,
    e.EntryRefunded: _refunded,
    e.TournamentDrawn: _drawn,
    e.StageBegan: _stage_began,
    e.PairingOpened: _opened,
    e.PairingDecided: _decided,
    e.PrizePaid: _prize_paid,
    e.TournamentFinished: _finished,
    e.TournamentCancelled: _cancelled,
}
