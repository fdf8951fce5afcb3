"""Handlers for the commands on matches."""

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
    """Joins the oldest waiting table that has the same options, or opens a new one."""
    join, requested = Join(work.caller.id, command.seed), {"auto_start": True, **command.options}
    if not requested["auto_start"]:
        raise Invalid("auto_start", "Must be true: a quick match always starts by itself.")
    options = registry.newest(command.rules).choose_options(requested)
    stream = queue_id(command.rules, options)
    queue, already_seated_at = work.find(stream), []
    for id in queue.tables if isinstance(queue, Queue) else ():
        table = work.load(Match, id)
        if table.status != OPEN or table.seatings >= limits.SEATINGS_PER_MATCH:
            continue
        if table.seat_of(join.player) is None:
            _join_table(work, table, join)
            return
        already_seated_at.append(id)
    queued = TableQueued(system.ordered_id(), tuple(already_seated_at))
    _open_table(work, queued.match, join, command.rules, requested)
    work.append(stream, queued)


def play(work: UnitOfWork, command: c.Play) -> None:
    if command.command.player != work.caller.id:
        raise Forbidden("not_yours", "Nobody can move for another player.")
    match = _load_for_caller(work, command)
    if isinstance(command.command, Join):
        _join_table(work, match, command.command)
    else:
        work.play(match, command.command)


def roll_to_result(work: UnitOfWork, command: c.RollToResult) -> None:
    """Rolls until the turn ends.

    Each throw gets its own command id, because verifiers expect one command for each roll.
    """
    roll = Move(work.caller.id, ROLL, round=command.round)
    decision = work.play(_load_for_caller(work, command), roll)
    while decide.must_throw_again(decision):
        work.metadata = replace(work.metadata, command=system.random_id())
        decision = work.play(decision[0], roll)


def rematch(work: UnitOfWork, command: c.Rematch) -> None:
    """Joins the rematch of an ended match, or opens it.

    An ended match accepts no more events, so it cannot record its rematch's id. The id is derived
    from the ended match's id and an attempt number instead.
    """
    ended = _load_for_caller(work, command)
    join = Join(work.caller.id, command.seed, command.seal)
    if ended.seat_of(join.player) is None:
        raise Forbidden("not_your_seat", "Only a player of that match can ask for a rematch.")
    if not ended.is_over:
        raise Refusal("match_not_over", "A rematch can begin once the match has ended.")
    attempts = _count_rematches(work, ended.id)
    latest = work.load(Match, _rematch_id(ended.id, attempts - 1)) if attempts else None
    if latest and latest.status != CANCELLED:
        try:
            _join_table(work, latest, join)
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
        people = tuple(seat.player for seat in ended.seats if not seat.bot)
        requested = ended.game.options_as_request(ended.options)
        requested.update(guests=people, auto_start=False)
        _open_table(work, _rematch_id(ended.id, attempts), join, ended.rules, requested, ended.id)


def act_on_deadline(work: UnitOfWork, command: c.ActOnDeadline) -> None:
    work.play(work.load(Match, command.match), Timeout())


def abandon(work: UnitOfWork, command: c.AbandonMatch) -> None:
    work.play(work.load(Match, command.match), Abandon())


def build_match_created(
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


def _count_rematches(work: UnitOfWork, ended: str) -> int:
    """Returns how many rematches have been opened. All except the last were cancelled.

    The attempt numbers have no gaps, so an exponential search finds the first unused one.
    """

    def is_free(attempt: int) -> bool:
        return not work.transaction.has(_rematch_id(ended, attempt))

    bound = 0
    while not is_free(bound):
        bound = 2 * bound + 1
    return bisect_left(range(bound), True, lo=(bound + 1) // 2, key=is_free)


def _load_for_caller(work: UnitOfWork, command: c.OnMatch) -> Match:
    """Loads a match, and checks that the caller may see it and that its version is as expected."""
    match = visible(work.load(Match, command.match), work.caller, command.invite, work.keys)
    if command.versions is not None and match.version not in command.versions:
        detail = f"The match has changed, and is now at version {match.version}. Fetch it again."
        raise Stale("stale_version", detail, version=match.version)
    return match


def _open_table(
    work: UnitOfWork,
    id: str,
    host: Join,
    rules: str,
    requested: Mapping[str, Any],
    rematch_of: str | None = None,
) -> None:
    if work.house.hosting:
        work.house.hosting.check(host.player)
    game = registry.newest(rules)
    options = game.choose_options(requested)
    _check_guests(work, options, host.player)
    created = build_match_created(work, id, game, options, rematch_of)
    work.add_decision(decide.create(id, created, host, work.dice, work.metadata))
    _limit_long_matches(work, work.load(Match, id))


def _check_guests(work: UnitOfWork, options: Options, host: str) -> None:
    room = options.seats - options.bots - 1
    if len(set(options.guests) - {host}) > room:
        raise Invalid(
            "guests",
            f"Must list at most {room}, the number of seats other than yours and the bots'.",
        )
    for guest in options.guests:
        work.load(Player, guest)


def _join_table(work: UnitOfWork, match: Match, join: Join) -> None:
    work.play(match, join)
    _limit_long_matches(work, match)


def _limit_long_matches(work: UnitOfWork, joined: Match) -> None:
    """Limits the total length of a player's unfinished long matches.

    Suspending a player plays out all their seats in one commit, so that work must be bounded.
    """
    if not _length_if_long(joined):
        return
    unfinished = (work.load(Match, id) for id, _ in work.load(Player, work.caller.id).buy_ins)
    if sum(map(_length_if_long, unfinished)) > limits.LONG_MATCHES_TOGETHER:
        raise Refusal(
            "limit_reached",
            "You are in too many long matches. A match's length is its seats times its rounds, "
            f"and your unfinished matches longer than {limits.SHORT_MATCH} may add up to "
            f"{limits.LONG_MATCHES_TOGETHER:,}. Finish one, or choose fewer rounds.",
        )


def _length_if_long(match: Match) -> int:
    length = match.options.seats * match.options.rounds
    played_out = match.game.plays_for_leavers_until == "match"
    return length if played_out and length > limits.SHORT_MATCH else 0
