"""The handler that opens or joins the rematch of an ended match."""

from bisect import bisect_left
from typing import Any

from ceelo_es.application import commands as c
from ceelo_es.application.handlers.matches import load_for_caller
from ceelo_es.application.handlers.seating import join_table, open_table
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.ids import child_id
from ceelo_es.domain.match.commands import Join
from ceelo_es.domain.match.sealed import BAD_SIGNATURE
from ceelo_es.domain.match.state import CANCELLED, Match
from ceelo_es.errors import Forbidden, Invalid, Refusal


def rematch(work: UnitOfWork, command: c.Rematch) -> None:
    """Joins the rematch of an ended match, or opens it.

    An ended match accepts no more events, so it cannot record its rematch's id. The id is derived
    from the ended match's id and an attempt number instead. It also depends on the log's origin,
    which a restore changes, so that it is never the id of a match that was lost.
    """
    ended = load_for_caller(work, command)
    join = Join(work.caller.id, command.seed, command.seal)
    if ended.seat_of(join.player) is None:
        raise Forbidden("not_your_seat", "Only a player of that match can ask for a rematch.")
    if not ended.is_over:
        raise Refusal("match_not_over", "A rematch can begin once the match has ended.")
    series = f"rematch|{work.keys.origin}"
    attempts, latest = _find_rematches(work, ended.id, series)
    # Versions 1.0 and 1.1 left the origin out.
    if latest := latest or _find_rematches(work, ended.id, "rematch")[1]:
        try:
            join_table(work, latest, join)
        except Invalid as refusal:
            if refusal.code == BAD_SIGNATURE:
                refusal.extra["match"] = latest.id  # The client needs this id to make a valid seal.
            raise
    elif join.seal and ended.options.sealed:
        problem = (
            "Must be left out: no rematch is open yet, so you will be its host. Send your seal "
            "when you start the match."
        )
        raise Invalid("seal", problem, BAD_SIGNATURE)
    else:
        requested = _rematch_options(ended) | {"auto_start": command.auto_start}
        id = _rematch_id(ended.id, series, attempts)
        open_table(work, id, join, ended.rules, requested, ended.id)


def _rematch_options(ended: Match) -> dict[str, Any]:
    """Returns the ended match's options, with a seat for each of its players and no other."""
    people = tuple(seat.player for seat in ended.seats if not seat.bot)
    seats = len(people) + ended.options.bots
    if seats < 2:
        raise Refusal("too_few_players", "That match had no other player. Create a new match.")
    changes = {"seats": seats, "guests": people}
    return ended.game.options_as_request(ended.options) | changes


def _rematch_id(ended: str, series: str, attempt: int) -> str:
    return child_id(ended, f"{series}|{attempt}")


def _find_rematches(work: UnitOfWork, ended: str, series: str) -> tuple[int, Match | None]:
    """Returns how many rematches have been opened, and the one that was not cancelled, if any.

    The attempt numbers have no gaps, so an exponential search finds the first unused one.
    """

    def is_free(attempt: int) -> bool:
        return not work.transaction.has(_rematch_id(ended, series, attempt))

    bound = 0
    while not is_free(bound):
        bound = 2 * bound + 1
    attempts = bisect_left(range(bound), True, lo=(bound + 1) // 2, key=is_free)
    last = work.load(Match, _rematch_id(ended, series, attempts - 1)) if attempts else None
    return attempts, last if last and last.status != CANCELLED else None
