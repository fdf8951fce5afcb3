"""Formats a replay and its verdict as lines of plain text."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.players.quoting import all_quoted
from ceelo_es.domain.times import to_the_second
from ceelo_es.proof import caveats, signers
from ceelo_es.proof.referee import Finding, Referee
from ceelo_es.tlog.policy import format_witnesses


class Verdict(NamedTuple):
    """What a referee says about a whole match. With `findings`, it says nothing else."""

    findings: Sequence[Finding]
    seals: Sequence[signers.Signer] = ()
    unchecked_throws: int = 0
    caveats: Sequence[str] = ()

    @classmethod
    def of(cls, referee: Referee, last_event: AnyEvent) -> "Verdict":
        if referee.findings:
            return cls(list(referee.findings))
        assert referee.match
        return cls(
            [],
            signers.of(referee.match),
            referee.unchecked_throws,
            caveats.of(referee.match, last_event),
        )


def step_line(version: int, time: str, sentence: str) -> str:
    return f"{version:>4}  {to_the_second(time)}  {sentence}"


def verdict_lines(verdict: Verdict, names: Mapping[str, str]) -> list[str]:
    """`names` has the name of each player who has a seal, by id."""
    if verdict.findings:
        return ["NOT VERIFIED:", *(f"  {finding}" for finding in verdict.findings)]
    lines = [
        "Verified: these events follow the game's rules, and the dice match the revealed seeds."
    ]
    if verdict.seals:
        lines.append(
            "The match is sealed, and every player signature and revealed link in it is valid:"
        )
        quoted = all_quoted(names)
        lines += [f"  {it.sentence(quoted[it.player])}" for it in verdict.seals]
    if verdict.unchecked_throws:
        waiting = counted(verdict.unchecked_throws, "throw is", "throws are")
        lines.append(
            f"{waiting} not checked yet, because a round's seed is revealed only when the round "
            "ends."
        )
    lines += [f"{caveat}." for caveat in verdict.caveats]
    lines.append("A replay does not check the log's signature. `ceelo verify` of the bundle does.")
    return lines


def cosigners_line(witnesses: Collection[str]) -> str:
    return (
        "According to the store, the match's last event is cosigned by "
        f"{format_witnesses(witnesses)}."
    )
