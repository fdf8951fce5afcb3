"""The handler that blocks a player, and the checks on who may invite or join whom."""

from collections.abc import Iterable

from ceelo_es import limits
from ceelo_es.application import commands as c
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.match.commands import Decline
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.events import BlockChanged
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.tournament.decide import TournamentDecider
from ceelo_es.domain.tournament.state import Tournament
from ceelo_es.errors import Refusal


def set_block(work: UnitOfWork, command: c.SetBlock) -> None:
    """Blocking a player also declines their pending invitations."""
    blocker, other = work.load(Player, work.caller.id), work.load(Player, command.player)
    change = BlockChanged(other.id, command.blocked)
    blocker.check_block(change)
    work.record(blocker, change)
    for hosted in _hosted_by(work, other.id) if command.blocked else ():
        if blocker.id not in hosted.awaited_guests():
            continue
        if isinstance(hosted, Match):
            work.play(hosted, Decline(blocker.id))
        else:
            decider = TournamentDecider(hosted, work.metadata)
            decider.decline(blocker.id)
            work.add_tournament_events(decider)


def check_guests(work: UnitOfWork, guests: Iterable[str], *, for_rematch: bool = False) -> None:
    """Refuses guests who are unknown or deleted, block the caller, or have too many invitations.

    A rematch is exempt from that limit, because its guests chose to sit at the match before it.
    """
    host = work.caller.id
    others = [work.load_active(id) for id in guests if id != host]
    verb = "ask for a rematch with" if for_rematch else "invite"
    for guest in others:
        guest.check_not_blocking(host, f"You cannot {verb} the player {guest.id}")
    if for_rematch or not others:
        return
    pending = [
        guest
        for hosted in _hosted_by(work, host)
        if not (isinstance(hosted, Match) and hosted.rematch_of)
        for guest in hosted.awaited_guests()
    ]
    for guest in others:
        if pending.count(guest.id) >= (maximum := limits.PENDING_INVITATIONS):
            raise Refusal(
                "limit_reached",
                f"The player {guest.id} has not answered {maximum} of your invitations, which is "
                "the limit. Wait for an answer, or cancel one of them.",
            )


def check_host_allows(work: UnitOfWork, match: Match, verb: str) -> None:
    """Refuses a caller whom the match's host blocks, unless they already have a seat."""
    if match.host and match.seat_of(work.caller.id) is None:
        host = work.load(Player, match.host)
        host.check_not_blocking(work.caller.id, f"You cannot {verb} at this host's table")


def _hosted_by(work: UnitOfWork, host: str) -> list[Match | Tournament]:
    """Returns the host's unfinished matches and tournaments."""
    unfinished: list[Match | Tournament] = [
        *work.unfinished_matches(host),
        *work.unfinished_tournaments(host),
    ]
    return [each for each in unfinished if each.host == host]
