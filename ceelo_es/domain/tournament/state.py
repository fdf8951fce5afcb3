"""The state of a tournament, and how each event changes it. No rule is enforced here."""

from collections.abc import Callable
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData
from ceelo_es.domain.games.game import AnyGame
from ceelo_es.domain.games.table import replace_at
from ceelo_es.domain.match.pairing import BYE, GAME_BY_REVISION
from ceelo_es.domain.match.state import CANCELLED, FINISHED, OPEN, PLAYING
from ceelo_es.domain.texts import LoggedText, ShownTexts
from ceelo_es.domain.times import SECOND, to_micros
from ceelo_es.domain.tournament import events as e


class Pairing(Struct, frozen=True, gc=False):
    players: tuple[str, ...]  # The players are in the order of the draw.
    matches: tuple[str, ...] = ()  # Every match except the last was a tie.
    winner: str | None = None
    reason: str | None = None


Stage = tuple[Pairing, ...]


class Tournament(Aggregate, frozen=True, kw_only=True):
    revision: int
    title: str
    host: str
    options: e.TournamentOptions
    commitment: str
    dice_key: str
    created: str
    status: str = OPEN
    ended: str | None = None
    # The entries in order of arrival, without those that were withdrawn.
    entries: tuple[e.PlayerEntered, ...] = ()
    withdrawn: tuple[str, ...] = ()  # A player appears here once for each withdrawal.
    declined: tuple[str, ...] = ()  # The guests who gave up their places.
    # The entrants whom a suspension put out after the draw. They have had their fees back.
    suspended: tuple[str, ...] = ()
    pool: int = 0
    stages: tuple[Stage, ...] = ()
    champion: str | None = None
    prizes: tuple[e.PrizePaid, ...] = ()
    cancelled_as: str | None = None

    @property
    def is_over(self) -> bool:
        return self.ended is not None

    @property
    def game(self) -> AnyGame:
        return GAME_BY_REVISION[self.revision]

    @property
    def entrants(self) -> list[str]:
        return [entry.player for entry in self.entries]

    def people(self) -> list[str]:
        return self.entrants

    def texts(self) -> list[LoggedText]:
        return [LoggedText(self.host, self.created, self.title)]

    def with_text(self, shown: ShownTexts) -> Self:
        return replace(self, title=shown[self.texts()[0]])

    def awaited_guests(self) -> list[str]:
        guests = self.options.guests if self.status == OPEN else ()
        answered = {*self.entrants, *self.declined}
        return [guest for guest in guests if guest not in answered]

    def has_paid_in(self, player: str) -> bool:
        """Returns whether the player's fee is in the pool, even if they are knocked out."""
        return player in self.entrants and player not in self.suspended

    def is_changed_by_suspending(self, player: str) -> bool:
        return self.revision > 1 and not self.is_over and self.has_paid_in(player)

    def free_places(self) -> int:
        """Returns the number of empty places that are not reserved for a guest."""
        taken = len(self.entries) + len(self.awaited_guests())
        return max(0, self.options.places - taken) if self.status == OPEN else 0

    def awaited_matches(self, player: str | None = None) -> list[str]:
        """Returns the id of the latest match of each undecided pairing, or only of the player's."""
        stage = self.stages[-1] if self.status == PLAYING else ()
        pairs = (pair for pair in stage if player is None or player in pair.players)
        return [pair.matches[-1] for pair in pairs if pair.matches and not pair.winner]


def expiry_micros(created: str) -> int:
    """Returns the time at which a tournament is cancelled if it has not started."""
    return to_micros(created) + limits.OPEN_TOURNAMENT_SECONDS * SECOND


def evolve(tournament: Tournament | None, event: AnyEvent) -> Tournament:
    return EVOLVERS[type(event.data)](tournament, event)


def _apply_created(_: None, event: Event[e.TournamentCreated]) -> Tournament:
    data = event.data
    return Tournament(
        id=event.stream,
        version=event.version,
        revision=data.revision,
        title=data.title,
        host=event.actor,
        options=data.options,
        commitment=data.commitment,
        dice_key=data.dice_key,
        created=event.time,
    )


def _apply_entered(state: Tournament, event: Event[e.PlayerEntered]) -> Tournament:
    entries, pool = (*state.entries, event.data), state.pool + event.data.fee
    return replace(state, version=event.version, entries=entries, pool=pool)


def _apply_withdrew(state: Tournament, event: Event[e.PlayerWithdrew]) -> Tournament:
    player = event.data.player
    entries = tuple(entry for entry in state.entries if entry.player != player)
    return replace(
        state, version=event.version, entries=entries, withdrawn=(*state.withdrawn, player)
    )


def _apply_declined(state: Tournament, event: Event[e.PlaceDeclined]) -> Tournament:
    return replace(state, version=event.version, declined=(*state.declined, event.data.player))


def _apply_suspended(state: Tournament, event: Event[e.EntrantSuspended]) -> Tournament:
    # Before the draw the entrant is withdrawn instead, and may enter again later.
    suspended = () if state.status == OPEN else (*state.suspended, event.data.player)
    return replace(state, version=event.version, suspended=suspended)


def _apply_refunded(state: Tournament, event: Event[e.EntryRefunded]) -> Tournament:
    return replace(state, version=event.version, pool=state.pool - event.data.amount)


def _apply_drawn(state: Tournament, event: Event[e.TournamentDrawn]) -> Tournament:
    return replace(state, version=event.version, status=PLAYING)


def _apply_stage_began(state: Tournament, event: Event[e.StageBegan]) -> Tournament:
    stage = tuple(
        Pairing(players) if len(players) > 1 else Pairing(players, (), players[0], BYE)
        for players in event.data.pairings
    )
    return replace(state, version=event.version, stages=(*state.stages, stage))


def _apply_pairing_opened(state: Tournament, event: Event[e.PairingOpened]) -> Tournament:
    earlier = state.stages[-1][event.data.pairing].matches
    return _with_pairing(state, event, matches=(*earlier, event.data.match))


def _apply_pairing_decided(state: Tournament, event: Event[e.PairingDecided]) -> Tournament:
    return _with_pairing(state, event, winner=event.data.winner, reason=event.data.reason)


def _with_pairing(state: Tournament, event: AnyEvent, **changes: object) -> Tournament:
    *earlier, stage = state.stages
    number = event.data.pairing
    stage = replace_at(stage, number, replace(stage[number], **changes))
    return replace(state, version=event.version, stages=(*earlier, stage))


def _apply_prize_paid(state: Tournament, event: Event[e.PrizePaid]) -> Tournament:
    prizes, pool = (*state.prizes, event.data), state.pool - event.data.amount
    return replace(state, version=event.version, prizes=prizes, pool=pool)


def _apply_finished(state: Tournament, event: Event[e.TournamentFinished]) -> Tournament:
    champion = event.data.champion
    return replace(
        state, version=event.version, status=FINISHED, ended=event.time, champion=champion
    )


def _apply_cancellation_ordered(state: Tournament, event: AnyEvent) -> Tournament:
    return replace(state, version=event.version)


def _apply_cancelled(state: Tournament, event: Event[e.TournamentCancelled]) -> Tournament:
    reason = event.data.reason
    return replace(
        state, version=event.version, status=CANCELLED, ended=event.time, cancelled_as=reason
    )


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Tournament]] = {
    e.TournamentCreated: _apply_created,
    e.PlayerEntered: _apply_entered,
    e.PlayerWithdrew: _apply_withdrew,
    e.PlaceDeclined: _apply_declined,
    e.EntrantSuspended: _apply_suspended,
    e.EntryRefunded: _apply_refunded,
    e.TournamentDrawn: _apply_drawn,
    e.StageBegan: _apply_stage_began,
    e.PairingOpened: _apply_pairing_opened,
    e.PairingDecided: _apply_pairing_decided,
    e.PrizePaid: _apply_prize_paid,
    e.TournamentFinished: _apply_finished,
    e.TournamentCancellationOrdered: _apply_cancellation_ordered,
    e.TournamentCancelled: _apply_cancelled,
}
