"""Handlers for the commands on matches."""

from msgspec.structs import replace

from ceelo_es import system
from ceelo_es.application import commands as c
from ceelo_es.application.callers import visible
from ceelo_es.application.handlers.invitations import check_host_allows
from ceelo_es.application.handlers.refused_moves import recording_refusal
from ceelo_es.application.handlers.seating import join_table, open_table
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.games.table import ROLL
from ceelo_es.domain.match import decide
from ceelo_es.domain.match.commands import (
    BY_OPERATOR,
    Abandon,
    Cancel,
    Decline,
    Join,
    Move,
    PlaceSideBet,
    Timeout,
)
from ceelo_es.domain.match.state import Match
from ceelo_es.errors import Forbidden, Stale


def create(work: UnitOfWork, command: c.CreateMatch) -> None:
    host = Join(work.caller.id, command.seed)
    open_table(work, system.ordered_id(), host, command.rules, command.options)


def play(work: UnitOfWork, command: c.Play) -> None:
    if command.command.player != work.caller.id:
        raise Forbidden("not_yours", "Nobody can move for another player.")
    with recording_refusal(work, command):
        match = load_for_caller(work, command)
        if isinstance(command.command, Join):
            join_table(work, match, command.command)
            return
        if isinstance(command.command, PlaceSideBet):
            check_host_allows(work, match, "place a side bet")
        work.play(match, command.command)


def roll_to_result(work: UnitOfWork, command: c.RollToResult) -> None:
    """Rolls until the turn ends.

    Each throw gets its own command id, because verifiers expect one command for each roll.
    """
    roll = Move(work.caller.id, ROLL, round=command.round)
    with recording_refusal(work, command):
        decision = work.play(load_for_caller(work, command), roll)
    while decide.must_throw_again(decision):
        work.metadata = replace(work.metadata, command=system.random_id())
        decision = work.play(decision[0], roll)


def decline(work: UnitOfWork, command: c.DeclineMatch) -> None:
    work.play(load_for_caller(work, command), Decline(work.caller.id))


def cancel(work: UnitOfWork, command: c.CancelMatch) -> None:
    work.play(work.load(Match, command.match), Cancel(BY_OPERATOR, work.store_text(command.memo)))


def act_on_deadline(work: UnitOfWork, command: c.ActOnDeadline) -> None:
    work.play(work.load(Match, command.match), Timeout())


def abandon(work: UnitOfWork, command: c.AbandonMatch) -> None:
    work.play(work.load(Match, command.match), Abandon())


def load_for_caller(work: UnitOfWork, command: c.OnMatch) -> Match:
    """Loads a match, and checks that the caller may see it and that its version is as expected."""
    match = work.load(Match, command.match)
    visible(match, work.caller, command.invite, lambda: work.keys)
    if command.versions is not None and match.version not in command.versions:
        detail = f"The match has changed, and is now at version {match.version}. Fetch it again."
        raise Stale("stale_version", detail, version=match.version)
    return match
