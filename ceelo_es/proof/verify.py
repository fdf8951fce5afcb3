"""Checks a bundle or a log export. It trusts only the given keys and the leaves that they sign."""

from pathlib import Path

from ceelo_es.domain.catalog import describe, from_leaf
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import all_of, counted
from ceelo_es.domain.games.table import Settling
from ceelo_es.errors import CeeloError, Damaged, Unusable
from ceelo_es.proof import caveats, formats, signers, trust
from ceelo_es.proof.exports import Earlier, OnEvent, check_export
from ceelo_es.proof.formats import Bundle, Leaf, LogExport
from ceelo_es.proof.referee import Referee
from ceelo_es.tlog import merkle
from ceelo_es.tlog.notes import Checkpoint
from ceelo_es.tlog.policy import Policy
from ceelo_es.tlog.policy_file import resolve_policy


def verify(
    file: str | Path,
    key: str | None = None,
    *,
    partial: bool = False,
    checkpoint: str | Path | None = None,
    policy: str | Path | None = None,
    cores: int = 1,
) -> list[str]:
    """Returns a line for each thing that was checked.

    Raises Damaged if a check fails, and Unusable if the input cannot be checked.

    With `cores` above 1, a large export is shared with worker processes. They import the program's
    main module, which then needs an `if __name__ == "__main__"` guard.
    """
    trusted = resolve_policy(key, policy)
    earlier = formats.read_any(Path(checkpoint)) if checkpoint else None
    content = formats.read(Path(file))
    if isinstance(content, LogExport):
        return verify_export(content, trusted, earlier, cores=cores)
    if earlier:
        raise Unusable(
            f"--checkpoint works only when verifying a log export, and {file} is a match bundle. "
            "To check a bundle against a checkpoint, use `ceelo compare`."
        )
    return verify_bundle(content, trusted, partial)


def verify_bundle(bundle: Bundle, policy: Policy, partial: bool = False) -> list[str]:
    signed = formats.checkpoint_of(bundle)
    trusted = trust.with_successors(policy, bundle.handovers)
    return [
        *trusted.check(signed),
        *_verify_entries(bundle, signed, partial),
        *trust.describe_successor(policy, trusted, signed),
    ]


def verify_export(
    export: LogExport,
    policy: Policy,
    earlier: Earlier | None = None,
    on_event: OnEvent | None = None,
    cores: int = 1,
) -> list[str]:
    signed = formats.checkpoint_of(export)
    trusted = trust.with_successors(policy, export.handovers)
    return [
        *trusted.check(signed),
        *check_export(export.leaves, signed, trusted.key_of(signed), earlier, on_event, cores),
        *trust.describe_successor(policy, trusted, signed),
    ]


def check_inclusion(bundle: Bundle, signed: Checkpoint) -> None:
    for number, entry in enumerate(bundle.entries, 1):
        if not merkle.proves_inclusion(
            entry.leaf, entry.index, entry.proof, signed.size, signed.root
        ):
            raise Damaged(
                f"Entry {number} of the bundle{_describe_claim(entry)} is not in the signed log: "
                "its inclusion proof does not match the checkpoint."
            )


def _verify_entries(bundle: Bundle, signed: Checkpoint, partial: bool) -> list[str]:
    check_inclusion(bundle, signed)
    events = [from_leaf(entry.leaf) for entry in bundle.entries]
    _check_sequence(bundle, events)
    referee = Referee()
    steps = referee.review(events, partial=True)
    if referee.findings:
        raise Damaged(str(referee.findings[0]))
    if referee.match is None:
        raise Damaged("The bundle has no events.")
    if not referee.match.is_over and not partial:
        raise Damaged(
            f"The bundle stops at version {len(events)}, before the match's end. If the match is "
            "still in play, use --partial."
        )
    settled = sum(event.type == "SideBetSettled" for event in events) + sum(
        len(before.game.settlements(before, event.data))
        for before, event in steps
        if isinstance(event.data, Settling)
    )
    rounds = sum(event.type == "RoundEnded" for event in events)
    events_are = all_of(len(events), "event in the bundle is", "events in the bundle are")
    checked = [
        f"{events_are} in that log, and the bundle has match {bundle.match} from its first event "
        "on, with no gap"
    ]
    if rounds:
        checked.append(
            f"in {counted(rounds, 'round')}, the server's revealed seed matches the commitment "
            "(a hash) that it recorded when the match was created"
        )
    if throws := referee.checked_throws:
        checked.append(
            f"{counted(throws, 'throw follows', 'throws follow')} from the seeds: recomputing the "
            "dice gives the recorded values"
        )
    checked.append(
        "replaying the moves under the game's rules produces the same events, including "
        f"{counted(settled, 'settled bet')}"
    )
    if seals := signers.of(referee.match):
        checked.append(
            "the match is sealed, and every player signature and revealed link (a player's share "
            "of the dice) is valid"
        )
        checked += [signer.sentence(f"the player {signer.player}") for signer in seals]
    if not referee.match.is_over:
        waiting = counted(referee.unchecked_throws, "throw")
        checked.append(
            f"the match is unfinished, so NOT CHECKED: any later events, and the dice of {waiting} "
            "in the current round, whose seed is revealed only when the round ends"
        )
    return [*checked, *caveats.of(referee.match, events[-1])]


def _check_sequence(bundle: Bundle, events: list[AnyEvent]) -> None:
    for number, event in enumerate(events):
        if event.stream != bundle.match.lower():
            raise Damaged(f"{describe(event)} does not belong to the match {bundle.match!r}.")
        if event.version != number + 1:
            raise Damaged(f"{describe(event)} is out of sequence: expected version {number + 1}.")
        if number and (
            bundle.entries[number].index <= bundle.entries[number - 1].index
            or event.time < events[number - 1].time
        ):
            raise Damaged(f"{describe(event)} is out of order in the log.")


def _describe_claim(entry: Leaf) -> str:
    """Describes the event that an unproved leaf claims to be, if the leaf can be parsed."""
    try:
        return f" ({describe(from_leaf(entry.leaf))})"
    except CeeloError:
        return ""
