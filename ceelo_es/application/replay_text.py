"""Formats a replay and its verdict as lines of plain text."""

from collections.abc import Sequence

from ceelo_es.application.replay import Replay, ReplayStep
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.players.quoting import all_quoted
from ceelo_es.domain.times import to_the_second
from ceelo_es.proof import signers


def as_lines(replay: Replay, steps: Sequence[ReplayStep]) -> list[str]:
    return [*map(step_line, steps), "", *verdict_lines(replay)]


def step_line(step: ReplayStep) -> str:
    _, event, sentence = step
    return f"{event.version:>4}  {to_the_second(event.time)}  {sentence}"


def verdict_lines(replay: Replay) -> list[str]:
    if replay.findings:
        return ["NOT VERIFIED:", *(f"  {finding}" for finding in replay.findings)]
    lines = [
        "Verified: these events follow the game's rules, and the dice match the revealed seeds."
    ]
    if seals := signers.of(replay.latest):
        lines.append(
            "The match is sealed, and every player signature and revealed link in it is valid:"
        )
        names = all_quoted(replay.reader.names(it.player for it in seals))
        lines += [f"  {it.sentence(names[it.player])}" for it in seals]
    if replay.unchecked_throws:
        waiting = counted(replay.unchecked_throws, "throw is", "throws are")
        lines.append(
            f"{waiting} not checked yet, because a round's seed is revealed only when the round "
            "ends."
        )
    lines += [f"{caveat}." for caveat in replay.caveats]
    lines.append("A replay does not check the log's signature. `ceelo verify` of the bundle does.")
    return lines
