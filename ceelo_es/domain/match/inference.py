"""The command behind recorded events. The log holds what happened, not what was asked."""

from collections.abc import Sequence
from typing import TypeVar

from ceelo_es.domain.events import CLOCK, STAFF_PREFIX, SYSTEM, AnyEvent, EventData
from ceelo_es.domain.games.table import REVEAL, ROLL, DiceRolled
from ceelo_es.domain.match import commands as c
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.state import Match
from ceelo_es.errors import Refusal

F = TypeVar("F", bound=EventData)


def infer_host(recorded: Sequence[AnyEvent]) -> c.Join | None:
    """Who sat down as a match was created. The system opens a table without sitting at it."""
    actor, seated = recorded[0].actor, _first(e.PlayerSeated, recorded)
    return None if actor == SYSTEM else c.Join(actor, seated.seed if seated else "")


def infer_command(match: Match, recorded: Sequence[AnyEvent]) -> c.MatchCommand:
    """Only a claim: the rules, run on it, must give every one of the events again."""
    actor, fact = recorded[0].actor, recorded[0].data
    if actor == CLOCK:
        return c.Timeout()
    match fact:
        case DiceRolled():
            return c.Move(actor, ROLL)
        case e.PlayerSeated(bot=False):
            return c.Join(actor, fact.seed, _seal_in(recorded))
        case e.PlayerSeated() | e.SeatSealed() | e.MatchStarted():
            started = _first(e.MatchStarted, recorded)
            return c.Start(actor, started.seeds[0] if started else "", _seal_in(recorded))
        case e.LinkRevealed():
            return c.Move(actor, REVEAL, signature=fact.signature, link=fact.link)
        case e.SideBetPlaced():
            return c.PlaceSideBet(actor, fact.bet, fact.seat, fact.on, fact.amount)
        case e.SideBetSettled() | e.CashedOut() | e.MatchCancelled() if actor == SYSTEM:
            cancelled = _first(e.MatchCancelled, recorded)
            return c.Abandon(cancelled.reason) if cancelled else c.Abandon()
        case e.PlayerLeft() | e.CashedOut():
            return c.Leave(fact.player if actor.startswith(STAFF_PREFIX) else actor)
    for action, recorded_as in match.moves.items():
        if type(fact) is recorded_as:
            signed = _first(e.BetSigned, recorded)
            return c.Move(
                actor, action, fact.amount, signature=signed.signature if signed else None
            )
    raise Refusal("no_move", "No move begins with such an event.")


def _seal_in(recorded: Sequence[AnyEvent]) -> c.Seal | None:
    sealed = _first(e.SeatSealed, recorded)
    return c.Seal(sealed.key, sealed.chain, sealed.signature) if sealed else None


def _first(kind: type[F], recorded: Sequence[AnyEvent]) -> F | None:
    return next((event.data for event in recorded if type(event.data) is kind), None)
