"""Checks what an operator's suspension or cancellation does to tournaments and their matches."""

from collections.abc import Iterable, Mapping, Sequence

from ceelo_es.domain.catalog import describe
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.match.commands import BY_OPERATOR, ENTRANT_SUSPENDED, TOURNAMENT_CANCELLED
from ceelo_es.domain.match.dealer import Step
from ceelo_es.domain.match.events import MatchCancellationOrdered
from ceelo_es.domain.players.events import SuspensionChanged
from ceelo_es.domain.tournament import events as e
from ceelo_es.domain.tournament.state import Tournament
from ceelo_es.errors import Damaged


def check_suspensions(others: Sequence[AnyEvent], unfinished: Iterable[Tournament]) -> None:
    """Checks that a command puts out exactly the entrants whom it suspends, in every tournament.

    `unfinished` has the tournaments as they were before the command.
    """
    suspensions = [it for it in others if type(it.data) is SuspensionChanged and it.data.suspended]
    expected = {
        (tournament.id, suspension.stream): suspension
        for tournament in (unfinished if suspensions else ())
        for suspension in suspensions
        if tournament.is_changed_by_suspending(suspension.stream)
    }
    for event in others:
        if type(event.data) is e.EntrantSuspended and not expected.pop(
            (event.stream, event.data.player), None
        ):
            raise Damaged(f"{describe(event)} puts out an entrant whom nobody has just suspended.")
    for (id, _), suspension in expected.items():
        raise Damaged(f"{describe(suspension)} leaves the player in the tournament {id!r}.")


def check_cancelled_matches(
    steps: Sequence[Step],
    others: Sequence[AnyEvent],
    unfinished: Mapping[str, Tournament],
    ended: Mapping[str, Mapping[str, object]],
) -> None:
    """Checks that a command cancels a tournament's match exactly when the tournament calls for it.

    `ended` has each tournament's matches that are over, including those of this command.
    """
    reasons: dict[str, str] = {}
    for event in others:
        tournament, data = unfinished.get(event.stream), event.data
        if tournament and type(data) is e.TournamentCancellationOrdered:
            matches, reason = tournament.awaited_matches(), TOURNAMENT_CANCELLED
        elif tournament and type(data) is e.EntrantSuspended:
            matches, reason = tournament.awaited_matches(data.player), ENTRANT_SUSPENDED
        else:
            continue
        for match in matches:
            reasons[match] = reason
            if match not in ended.get(event.stream, ()):
                raise Damaged(f"{describe(event)} leaves the match {match!r} in play.")
    for _, event in steps:
        data = event.data
        if type(data) is MatchCancellationOrdered and data.reason != reasons.get(
            event.stream, BY_OPERATOR
        ):
            raise Damaged(f"{describe(event)} gives a reason that its tournament does not show.")
