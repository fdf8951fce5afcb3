"""Formats a replay and its verdict as lines of plain text."""

from collections.abc import Sequence

from ceelo_es.application.replay import Replay, ReplayStep
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.players.quoting import all_quoted
from ceelo_es.domain.times import to_the_second
from ceelo_es.proof import signers
from ceelo_es.proof.restorations import RESTORE_NOT_SHOWN, was_cancelled_as_restored


def as_lines(replay: Replay, steps: Sequence[ReplayStep]) -> list[str]:
    return [*map(step_line, steps), "", *verdict_lines(replay)]


def step_line(step: ReplayStep) -> str:
    _, event, sentence = step
    return f"{event.version:>4}  {to_the_second(event.time)}  {sentence}"


def verdict_lines(replay: Replay) -> list[str]:
    if replay.findings:
        return ["NOT VERIFIED:", *(f"  {finding}" for finding in replay.findings)]
    lines = ["Verified: the rules give these events, and the revealed seeds give these dice."]
    if seals := signers.of(replay.latest):
        lines.append("The match is sealed, and every signature and link in it is true:")
        names = all_quoted(replay.reader.names(it.player for it in seals))
        lines += [f"  {it.sentence(names[it.player])}" for it in seals]
    if replay.unchecked_throws:
        waiting = counted(replay.unchecked_throws, "throw waits", "throws wait")
        lines.append(f"{waiting} for the seed of the round in play.")
    if was_cancelled_as_restored(replay.last_event):
        lines.append(f"{RESTORE_NOT_SHOWN}.")
    return lines
