"""What a match does not prove, even if it passes every check."""

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.match import sealed
from ceelo_es.domain.match.commands import ENTRANT_SUSPENDED, RESTORED, TOURNAMENT_CANCELLED
from ceelo_es.domain.match.events import MatchCancelled
from ceelo_es.domain.match.state import Match

SERVER_COULD_CHOOSE = (
    "NOT PROVED: that the dice were random. No player gave a seed after the server had committed "
    "to its own, so the server could have chosen the dice"
)
_SEE_THE_LOG = "To check that, run `ceelo verify` on a log export"
_BY_CANCELLATION_REASON = {
    RESTORED: (
        "NOT CHECKED: the match was cancelled because of a restore from a backup, but its own "
        f"events cannot prove that the restore happened. {_SEE_THE_LOG}"
    ),
    TOURNAMENT_CANCELLED: (
        "NOT CHECKED: the match was cancelled together with its tournament, but its own events "
        f"cannot prove that the tournament was. {_SEE_THE_LOG}"
    ),
    ENTRANT_SUSPENDED: (
        "NOT CHECKED: the match was cancelled because one of its players was suspended, but its "
        f"own events cannot prove the suspension. {_SEE_THE_LOG}"
    ),
}


def of(match: Match, last_event: AnyEvent) -> list[str]:
    """Returns a sentence, with no full stop, for each thing that the match leaves unproved."""
    caveats = [SERVER_COULD_CHOOSE] if server_could_choose_dice(match) else []
    data = last_event.data
    if type(data) is MatchCancelled and data.reason in _BY_CANCELLATION_REASON:
        caveats.append(_BY_CANCELLATION_REASON[data.reason])
    return caveats


def server_could_choose_dice(match: Match) -> bool:
    """Returns whether the match started with no seed that was new to the server at its commitment.

    The server commits in the command that creates the match, when it already has the host's first
    seed. In a sealed match, the players' chains always come later.
    """
    if not match.seeds or sealed.is_sealed(match):
        return False
    known = match.seats[0].seed if match.host else ""
    return match.seeds[0] in ("", known) and not any(match.seeds[1:])
