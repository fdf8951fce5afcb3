"""The handlers of the commands on matches."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

from ceelo_es import limits, world
from ceelo_es.cash.player import Player
from ceelo_es.errors import Forbidden, Refusal, Stale
from ceelo_es.games import registry
from ceelo_es.ids import derived_id
from ceelo_es.match import decide, schemes
from ceelo_es.match.commands import Abandon, Join, Timeout
from ceelo_es.match.events import MatchCreated
from ceelo_es.match.state import CANCELLED, Match
from ceelo_es.service import commands as c
from ceelo_es.service.callers import visible
from ceelo_es.service.unit_of_work import UnitOfWork


def create(work: UnitOfWork, command: c.CreateMatch) -> None:
    _open_table(work, world.ordered_id(), Join(work.caller.id), command.rules, command.options)


def play(work: UnitOfWork, command: c.Play) -> None:
    if command.command.player != work.caller.id:
        raise Forbidden("not_yours", "Nobody can move for another player.")
    match = _as_the_caller_saw_it(work, command)
    work.play(match, command.command)
    if isinstance(command.command, Join):
        _limit_long_matches(work, match)


def rematch(work: UnitOfWork, command: c.Rematch) -> None:
    """An ended match takes no more events, so its rematch's id is derived from its own."""
    ended, join = _as_the_caller_saw_it(work, command), Join(work.caller.id, command.seed)
    if ended.seat_of(join.player) is None:
        raise Forbidden("not_your_seat", "Only a player of that match can ask for a rematch.")
    if not ended.is_over:
        raise Refusal("match_not_over", "A rematch can begin once the match has ended.")
    attempts = _rematches_tried(work, ended.id)
    found = work.load(Match, _rematch_id(ended.id, attempts - 1)) if attempts else None
    if found and found.status != CANCELLED:
        work.play(found, join)
        _limit_long_matches(work, found)
    else:
        id = _rematch_id(ended.id, attempts)
        _open_table(work, id, join, ended.rules, ended.game.asked_for(ended.options), ended.id)


def act_on_deadline(work: UnitOfWork, command: c.ActOnDeadline) -> None:
    work.play(work.load(Match, command.match), Timeout())


def abandon(work: UnitOfWork, command: c.AbandonMatch) -> None:
    work.play(work.load(Match, command.match), Abandon())


def _rematch_id(ended: str, attempt: int) -> str:
    return ended[:14] + derived_id(f"{ended}|rematch|{attempt}")[14:]


def _rematches_tried(work: UnitOfWork, ended: str) -> int:
    """All but the last were cancelled. They have no gap, so halving finds their end."""

    def is_free(attempt: int) -> bool:
        return not work.transaction.has(_rematch_id(ended, attempt))

    bound = 0
    while not is_free(bound):
        bound = 2 * bound + 1
    return bisect_left(range(bound), True, lo=(bound + 1) // 2, key=is_free)


def _as_the_caller_saw_it(work: UnitOfWork, command: c.OnMatch) -> Match:
    match = visible(work.load(Match, command.match), work.caller, command.invite, work.keys)
    if command.versions is not None and match.version not in command.versions:
        detail = f"The match has moved on to version {match.version}. Read it again."
        raise Stale("stale_version", detail, version=match.version)
    return match


def _open_table(
    work: UnitOfWork,
    id: str,
    host: Join,
    rules: str,
    asked: Mapping[str, Any],
    rematch_of: str | None = None,
) -> None:
    if work.house.hosting:
        work.house.hosting.check(host.player)
    game = registry.for_new_match(rules, asked)
    options = game.choose_options(asked)
    created = MatchCreated(
        rules=rules,
        options=options,
        commitment=work.dice.commitment(id, options.rounds),
        revision=game.revision,
        dice_scheme=schemes.for_new_match(options).number,
        dice_key=work.keys.dice_id,
        rematch_of=rematch_of,
    )
    work.keep(decide.create(id, created, host, work.dice, work.stamp))
    _limit_long_matches(work, work.load(Match, id))


def _limit_long_matches(work: UnitOfWork, joined: Match) -> None:
    """A suspension plays all of a player's seats out in one commit, so their length is bounded."""
    if not _length_if_long(joined):
        return
    held = (work.load(Match, id) for id, _ in work.load(Player, work.caller.id).buy_ins)
    if sum(map(_length_if_long, held)) > limits.LONG_MATCHES_TOGETHER:
        raise Refusal(
            "limit_reached",
            f"Your unfinished matches in which seats times rounds is over {limits.SHORT_MATCH} may "
            f"add up to {limits.LONG_MATCHES_TOGETHER}. Finish one, or choose fewer rounds.",
        )


def _length_if_long(match: Match) -> int:
    length = match.options.seats * match.options.rounds
    played_out = match.game.plays_for_leavers_until == "match"
    return length if played_out and length > limits.SHORT_MATCH else 0
