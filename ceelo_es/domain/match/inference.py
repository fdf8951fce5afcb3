"""Infers the command that caused some recorded events. The log stores events, not commands."""

from collections.abc import Sequence
from typing import TypeVar

from ceelo_es.domain.events import CLOCK, STAFF_PREFIX, SYSTEM, AnyEvent, EventData
from ceelo_es.domain.games.table import READY, REVEAL, ROLL, DiceRolled
from ceelo_es.domain.match import commands as c
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.state import Match
from ceelo_es.errors import Refusal

DataT = TypeVar("DataT", bound=EventData)


def infer_host(recorded: Sequence[AnyEvent]) -> c.Join | None:
    """Returns the host's Join, given the events that created a match.

    Returns None if the system created the match, because the system takes no seat.
    """
    actor, seated = recorded[0].actor, _find_first(e.PlayerSeated, recorded)
    return None if actor == SYSTEM else c.Join(actor, seated.seed if seated else "")


def infer_command(match: Match, recorded: Sequence[AnyEvent]) -> c.MatchCommand:
    """Returns the command that appears to have caused the events.

    The result is not yet verified. The caller must run it through the rules, and check that they
    produce the same events.
    """
    actor, data = recorded[0].actor, recorded[0].data
    if actor == CLOCK:
        return c.Timeout()
    match data:
        case DiceRolled():
            return c.Move(actor, ROLL)
        case e.PlayerSeated(bot=False):
            return c.Join(actor, data.seed, _find_seal(recorded))
        case e.PlayerSeated() | e.SeatSealed() | e.MatchStarted():
            started = _find_first(e.MatchStarted, recorded)
            return c.Start(actor, started.seeds[0] if started else "", _find_seal(recorded))
        case e.SeatReady():
            return c.Move(actor, READY)
        case e.SeatDeclined():
            return c.Decline(actor)
        case e.MatchCancellationOrdered() if actor.startswith(STAFF_PREFIX):
            return c.Cancel(data.reason, data.memo)
        case e.LinkRevealed():
            return c.Move(actor, REVEAL, signature=data.signature, link=data.link)
        case e.SideBetPlaced():
            return c.PlaceSideBet(actor, data.bet, data.seat, data.on, data.amount)
        case e.SideBetSettled() | e.CashedOut() | e.MatchCancelled() if actor == SYSTEM:
            cancelled = _find_first(e.MatchCancelled, recorded)
            return c.Abandon(cancelled.reason) if cancelled else c.Abandon()
        case e.PlayerLeft() | e.CashedOut():
            return c.Leave(data.player if actor.startswith(STAFF_PREFIX) else actor)
    for action, move in match.moves.items():
        if type(data) is move.event:
            signed = _find_first(e.BetSigned, recorded)
            return c.Move(
                actor, action, data.amount, signature=signed.signature if signed else None
            )
    raise Refusal("no_move", "No command produces this event as its first.")


def _find_seal(recorded: Sequence[AnyEvent]) -> c.Seal | None:
    sealed = _find_first(e.SeatSealed, recorded)
    return c.Seal(sealed.key, sealed.chain, sealed.signature) if sealed else None


def _find_first(event_type: type[DataT], recorded: Sequence[AnyEvent]) -> DataT | None:
    return next((event.data for event in recorded if type(event.data) is event_type), None)
