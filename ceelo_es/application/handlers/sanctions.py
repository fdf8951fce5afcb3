"""Handlers for an operator's sanctions: suspension, and removal from the scoreboard."""

from ceelo_es.application import commands as c
from ceelo_es.application.handlers.tournaments import put_out_suspended
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.match.commands import Leave
from ceelo_es.domain.players.events import RankingChanged, SuspensionChanged


def set_suspension(work: UnitOfWork, command: c.SetSuspension) -> None:
    player = work.load_active(command.player)
    player.check_suspension(command.suspended)
    work.record(player, SuspensionChanged(command.suspended, work.store_text(command.memo)))
    if command.suspended:
        put_out_suspended(work, player.id)
        leave_matches(work, player.id)


def leave_matches(work: UnitOfWork, player: str) -> None:
    for match in work.unfinished_matches(player):
        if not any(seat.left for seat in match.seats if seat.player == player):
            work.play(match, Leave(player))


def set_ranking(work: UnitOfWork, command: c.SetRanking) -> None:
    player = work.load_active(command.player)
    player.check_ranking(command.ranked)
    work.record(player, RankingChanged(command.ranked, work.store_text(command.memo)))
