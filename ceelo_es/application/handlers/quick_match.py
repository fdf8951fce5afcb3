"""The handler that pairs players who ask for the same game and options."""

from ceelo_es import limits, system
from ceelo_es.application import commands as c
from ceelo_es.application.handlers.seating import has_used_seatings, join_table, open_table
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.games import registry
from ceelo_es.domain.match.commands import Join
from ceelo_es.domain.match.queue import Queue, TableQueued, queue_id
from ceelo_es.domain.match.state import OPEN, Match
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Invalid


def quick_match(work: UnitOfWork, command: c.QuickMatch) -> None:
    """Joins the oldest waiting table that has the same options, or opens a new one."""
    join, requested = Join(work.caller.id, command.seed), {"auto_start": True, **command.options}
    if not requested["auto_start"]:
        raise Invalid("auto_start", "Must be true: a quick match always starts by itself.")
    options = registry.newest(command.rules).choose_options(requested)
    stream = queue_id(command.rules, options)
    queue, passed_over = work.find(stream), []
    for id in queue.tables if isinstance(queue, Queue) else ():
        table = work.load(Match, id)
        if table.status != OPEN or table.seatings >= limits.SEATINGS_PER_MATCH:
            continue
        if _may_be_paired(work, table, join.player):
            join_table(work, table, join)
            return
        passed_over.append(id)
    queued = TableQueued(system.ordered_id(), tuple(passed_over[1 - limits.QUEUED_TABLES :]))
    open_table(work, queued.match, join, command.rules, requested)
    work.append(stream, queued)


def _may_be_paired(work: UnitOfWork, table: Match, player: str) -> bool:
    """Returns whether quick match may seat the player at this open table."""
    if table.seat_of(player) is not None or has_used_seatings(table, player):
        return False
    blocked = work.load(Player, player).blocks
    return not any(
        other in blocked or player in work.load(Player, other).blocks for other in table.people()
    )
