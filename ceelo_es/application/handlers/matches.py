"""The handlers of the commands on matches."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from ceelo_es import limits, system
from ceelo_es.application import commands as c
from ceelo_es.application.callers import visible
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.games import registry
from ceelo_es.domain.games.game import AnyGame
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.table import ROLL
from ceelo_es.domain.ids import child_id
from ceelo_es.domain.match import decide, schemes
from ceelo_es.domain.match.commands import Abandon, Join, Move, Timeout
from ceelo_es.domain.match.events import MatchCreated
from ceelo_es.domain.match.queue import Queue, TableQueued, queue_id
from ceelo_es.domain.match.sealed import BAD_SIGNATURE
from ceelo_es.domain.match.state import CANCELLED, OPEN, Match
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Forbidden, Invalid, Refusal, Stale


def create(work: UnitOfWork, command: c.CreateMatch) -> None:
    host = Join(work.caller.id, command.seed)
    _open_table(work, system.ordered_id(), host, command.rules, command.options)


def quick_match(work: UnitOfWork, command: c.QuickMatch) -> None:
    join, asked = Join(work.caller.id, command.seed), {"auto_start": True, **command.options}
    if not asked["auto_start"]:
        raise Invalid("auto_start", "Must be true: a quick match always starts by itself.")
    options = registry.newest(command.rules).choose_options(asked)
    stream = queue_id(command.rules, options)
    queue, passed_over = work.find(stream), []
    for id in queue.tables if isinstance(queue, Queue) else ():
        table = work.load(Match, id)
        if table.status != OPEN or table.seatings >= limits.SEATINGS_PER_MATCH:
            continue
        if table.seat_of(join.player) is None:
            _sit(work, table, join)
            return
        passed_over.append(id)
    queued = TableQueued(system.ordered_id(), tuple(passed_over))
    _open_table(work, queued.match, join, command.rules, asked)
    work.restate(stream, queued)


def play(work: UnitOfWork, command: c.Play) -> None:
    if command.command.player != work.caller.id:
        raise Forbidden("not_yours", "Nobody can move for another player.")
    match = _as_the_caller_saw_it(work, command)
    if isinstance(command.command, Join):
        _sit(work, match, command.command)
    else:
        work.play(match, command.command)


def roll_to_result(work: UnitOfWork, command: c.RollToResult) -> None:
    """In the log each throw is a command of its own, which is all that any verifier knows."""
    roll = Move(work.caller.id, ROLL, round=command.round)
    decision = work.play(_as_the_caller_saw_it(work, command), roll)
    while decide.must_throw_again(decision):
        work.metadata = replace(work.metadata, command=system.random_id())
        decision = work.play(decision[0], roll)


def rematch(work: UnitOfWork, command: c.Rematch) -> None:
    """An ended match takes no more events, so its rematch's id is derived from its own."""
    ended = _as_the_caller_saw_it(work, command)
    join = Join(work.caller.id, command.seed, command.seal)
    if ended.seat_of(join.player) is None:
        raise Forbidden("not_your_seat", "Only a player of that match can ask for a rematch.")
    if not ended.is_over:
        raise Refusal("match_not_over", "A rematch can begin once the match has ended.")
    attempts = _rematches_tried(work, ended.id)
    found = work.load(Match, _rematch_id(ended.id, attempts - 1)) if attempts else None
    if found and found.status != CANCELLED:
        try:
            _sit(work, found, join)
        except Invalid as refusal:
            if refusal.code == BAD_SIGNATURE:
                refusal.extra["match"] = found.id  # for which the seal must be made
            raise
    elif join.seal and ended.options.sealed:
        problem = "Must be left out: no rematch is open, so you would host it, and seal with start."
        raise Invalid("seal", problem, BAD_SIGNATURE)
    else:
        people = tuple(seat.player for seat in ended.seats if not seat.bot)
        asked = ended.game.options_as_request(ended.options) | {
            "guests": people,
            "auto_start": False,
        }
        _open_table(work, _rematch_id(ended.id, attempts), join, ended.rules, asked, ended.id)


def act_on_deadline(work: UnitOfWork, command: c.ActOnDeadline) -> None:
    work.play(work.load(Match, command.match), Timeout())


def abandon(work: UnitOfWork, command: c.AbandonMatch) -> None:
    work.play(work.load(Match, command.match), Abandon())


def creation(
    work: UnitOfWork, id: str, game: AnyGame, options: Options, rematch_of: str | None = None
) -> MatchCreated:
    return MatchCreated(
        rules=game.name,
        options=options,
        commitment=work.dice.commitment(id, options.rounds),
        revision=game.revision,
        dice_scheme=schemes.for_new_match(options).number,
        dice_key=work.keys.dice_id,
        rematch_of=rematch_of,
    )


def _rematch_id(ended: str, attempt: int) -> str:
    return child_id(ended, f"rematch|{attempt}")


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
    game = registry.newest(rules)
    options = game.choose_options(asked)
    _check_guests(work, options, host.player)
    created = creation(work, id, game, options, rematch_of)
    work.keep(decide.create(id, created, host, work.dice, work.metadata))
    _limit_long_matches(work, work.load(Match, id))


def _check_guests(work: UnitOfWork, options: Options, host: str) -> None:
    room = options.seats - options.bots - 1
    if len(set(options.guests) - {host}) > room:
        raise Invalid("guests", f"Must be at most {room}, the seats beside yours and any bots'.")
    for guest in options.guests:
        work.load(Player, guest)


def _sit(work: UnitOfWork, match: Match, join: Join) -> None:
    work.play(match, join)
    _limit_long_matches(work, match)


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
