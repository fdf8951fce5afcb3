"""The evidence on deadlines: the turns that the clock took, and the moves that came too late."""

from collections.abc import Sequence
from typing import NamedTuple

from ceelo_es import limits
from ceelo_es.application.replay import Replay, ReplayStep
from ceelo_es.domain.events import CLOCK
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.match.events import RoundStarted
from ceelo_es.domain.times import from_micros, to_the_second
from ceelo_es.store.refused_moves import RefusedMove
from ceelo_es.store.store import Store
from projections.reports.evidence.excerpt import Excerpt
from projections.reports.evidence.text import duration

_MAX_EVENTS_BEFORE_A_LATE_MOVE = 200


class MissedTurn(NamedTuple):
    player: str
    match: str
    version: int  # The version of the clock's first event.
    deadline_micros: int


def deadlines_by_version(replay: Replay, steps: Sequence[ReplayStep]) -> dict[int, str | None]:
    """Maps the version of each step that the clock took to the deadline that had passed.

    The deadline is None if the seat had left, because the clock does not wait for such a seat. It
    is also None if the clock's command began in a round before the steps.
    """
    deadlines: dict[int, str | None] = {}
    command, missed = "", None
    for after, event, _ in steps:
        if event.actor != CLOCK:
            continue
        if event.command != command:
            began_in_previous_round = type(event.data) is RoundStarted
            command = event.command
            missed = None if began_in_previous_round else replay.deadline_missed(event)
        seat = getattr(event.data, "seat", None)
        has_left = any(it.left for number, it in enumerate(after.seats) if number == seat)
        deadlines[event.version] = None if has_left or missed is None else from_micros(missed)
    return deadlines


def missed_turns(replay: Replay, steps: Sequence[ReplayStep]) -> list[MissedTurn]:
    """Returns the deadlines that passed, to make a move or to sit down at a tournament's match."""
    missed: list[MissedTurn] = []
    command = ""
    for _, event, _ in steps:
        begins_command, command = event.command != command, event.command
        if begins_command and event.actor == CLOCK and type(event.data) is not RoundStarted:
            before = replay.at(event.version - 1)
            due = (
                [before.seats[before.turn.seat].player] if before.turn else before.awaited_guests()
            )
            if deadline := replay.deadline_missed(event):
                missed += [MissedTurn(it, before.id, event.version, deadline) for it in due]
    return missed


def explain_missed_turns(store: Store, excerpt: Excerpt, missed: Sequence[MissedTurn]) -> None:
    """Says whether the player's move came late, was refused for another reason, or never came."""
    turns = [turn for turn in missed if turn.player == excerpt.player]
    if not turns:
        return
    late = _late_moves(store, excerpt.player, turns)
    excerpt.add_refusals(late.__contains__)
    excerpt.summary.append(
        f"{excerpt.name} missed {counted(len(turns), 'deadline')}, so the clock acted for them."
    )
    excerpt.summary += [
        f"A move of {excerpt.name} ARRIVED LATE and was refused. It came at "
        f"{to_the_second(from_micros(move.micros))}, "
        f"{duration(move.micros - turn.deadline_micros)} after the deadline."
        for move, turn in late.items()
    ]
    versions = {(turn.match, turn.version - 1) for turn in turns}
    in_time = excerpt.add_refusals(lambda move: (move.match, move.version) in versions)
    excerpt.summary += [
        f"Before the clock acted, at {to_the_second(it.time)}: {it.says}" for it in in_time
    ]
    if not (late or in_time):
        excerpt.summary.append(
            "No late move of theirs is on record. The server keeps a player's latest "
            f"{limits.REFUSED_MOVES} refused moves for {limits.REFUSED_MOVE_DAYS} days, and knows "
            "nothing of a request that never reached it."
        )


def _late_moves(
    store: Store, player: str, turns: Sequence[MissedTurn]
) -> dict[RefusedMove, MissedTurn]:
    """Pairs each missed turn with the first refusal after it, if the player did nothing between."""
    refused, late = store.refused_moves.of(player), {}
    for turn in turns:
        after = (it for it in refused if it.match == turn.match and it.version >= turn.version)
        if move := next(after, None):
            late[move] = turn  # A later turn replaces an earlier one.

    def is_next_act(move: RefusedMove, turn: MissedTurn) -> bool:
        if move.version - turn.version > _MAX_EVENTS_BEFORE_A_LATE_MOVE:
            return False
        return all(
            it.actor != player for it in store.stream(turn.match, turn.version, move.version)
        )

    return {move: turn for move, turn in late.items() if is_next_act(move, turn)}
