"""`ceelo verify`: checks a bundle or a log export, believing only its leaves and the key."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ceelo_es.catalog import describe, from_leaf
from ceelo_es.desk.restoration import StoreRestored
from ceelo_es.errors import CeeloError, Damaged, TooNew, Unusable
from ceelo_es.events import AnyEvent
from ceelo_es.games.table import Settling
from ceelo_es.proof import files, merkle
from ceelo_es.proof.notes import Checkpoint, VerifierKey
from ceelo_es.proof.referee import Referee
from ceelo_es.proof.restorations import RESTORE_NOT_SHOWN, was_cancelled_as_restored
from ceelo_es.proof.whole_log import LogCheck

FORMAT = 1

T = TypeVar("T")


class Leaf(msgspec.Struct):
    index: int
    leaf: bytes


class Entry(Leaf):
    proof: list[bytes]


class Bundle(msgspec.Struct):
    format: int
    match: str
    checkpoint: str
    entries: list[Entry]


class ExportHeading(msgspec.Struct):
    format: int
    checkpoint: str


def verify(
    file: str | Path, key: str, *, partial: bool = False, checkpoint: str | Path | None = None
) -> list[str]:
    """Tells what was checked. Raises Damaged if a check fails, Unusable if it cannot be made."""
    path, verifier = Path(file), VerifierKey.parse(key)
    kept = files.read_checkpoint(Path(checkpoint)) if checkpoint else None
    values = files.json_values(path)
    first = _first_value(path, values)
    if "entries" not in first and "match" not in first:
        heading = _shaped(first, ExportHeading, f"{path} is not a log export")
        signed = verifier.open(files.tidy_note(heading.checkpoint))
        leaves = (_shaped(value, Leaf, f"{path} is not a log export") for value in values)
        return [_signature_line(signed), *_verify_export(leaves, signed, verifier, kept)]
    bundle = _shaped(first, Bundle, f"{path} is not a bundle")
    if any(True for _ in values):
        raise Unusable(f"{path} holds more than one bundle. Check each from a file of its own.")
    if kept:
        raise Unusable("--checkpoint holds a log export to an earlier one; this is a bundle.")
    return verify_bundle(bundle, verifier, partial)


def verify_bundle(bundle: Bundle, key: VerifierKey, partial: bool = False) -> list[str]:
    signed = key.open(files.tidy_note(bundle.checkpoint))
    return [_signature_line(signed), *_verify_entries(bundle, signed, partial)]


def _first_value(path: Path, values: Iterator[Any]) -> dict[str, Any]:
    for first in values:
        if isinstance(first, dict) and "status" in first and "code" in first:
            said = f"{first['status']!r}, {first.get('detail')!r}"[:300]
            raise Unusable(f"{path} is an error reply ({said}), not a bundle. Fetch it again.")
        if not isinstance(first, dict) or "format" not in first:
            raise Unusable(f"{path} is JSON, but not a bundle or a log export: it has no format.")
        if type(first["format"]) is not int:
            raise Unusable(f"{path} has the format {first['format']!r:.40}, not a whole number.")
        if first["format"] != FORMAT:
            raise TooNew(f"format {first['format']} of a bundle or a log export")
        return first
    raise Unusable(f"{path} is empty.")


def _shaped(value: object, shape: type[T], complaint: str) -> T:
    try:
        return msgspec.convert(value, shape)
    except ValueError as error:
        raise Unusable(f"{complaint}: {error}.") from None


def _signature_line(signed: Checkpoint) -> str:
    return f"the checkpoint of {signed.size} events is signed by {signed.origin}"


def _verify_entries(bundle: Bundle, signed: Checkpoint, partial: bool) -> list[str]:
    for number, entry in enumerate(bundle.entries, 1):
        if not merkle.proves_inclusion(
            entry.leaf, entry.index, entry.proof, signed.size, signed.root
        ):
            raise Damaged(f"Entry {number}{_claim(entry)} is not in the signed log as it stands.")
    events = [from_leaf(entry.leaf) for entry in bundle.entries]
    _check_sequence(bundle, events)
    referee = Referee()
    steps = referee.review(events, partial=True)
    if referee.findings:
        raise Damaged(str(referee.findings[0]))
    if referee.match is None:
        raise Damaged("The bundle holds no event.")
    if not referee.match.is_over and not partial:
        raise Damaged(
            f"The bundle stops at version {len(events)}, before the match's end. "
            "If the match is still in play, give --partial."
        )
    settled = sum(event.type == "SideBetSettled" for event in events) + sum(
        len(before.game.settlements(before, event.data))
        for before, event in steps
        if isinstance(event.data, Settling)
    )
    rounds = sum(event.type == "RoundEnded" for event in events)
    checked = [
        f"all {len(events)} events of match {bundle.match} are in that log, with none missing",
        f"the seeds of {rounds} rounds lead back to the commitment",
        f"{referee.checked_throws} throws follow from the seeds",
        f"the rules, run again, give every event and all {settled} settlements",
    ]
    if not referee.match.is_over:
        waiting = referee.unchecked_throws
        checked.append(f"the match is unfinished: {waiting} throws wait for their round's seed")
    if was_cancelled_as_restored(events[-1]):
        checked.append(RESTORE_NOT_SHOWN)
    return checked


def _check_sequence(bundle: Bundle, events: list[AnyEvent]) -> None:
    for number, event in enumerate(events):
        if event.stream != bundle.match.lower():
            raise Damaged(f"{describe(event)} is not of the match {bundle.match!r}.")
        if event.version != number + 1:
            raise Damaged(f"{describe(event)} stands where version {number + 1} should.")
        if number and (
            bundle.entries[number].index <= bundle.entries[number - 1].index
            or event.time < events[number - 1].time
        ):
            raise Damaged(f"{describe(event)} is out of order in the log.")


def _claim(entry: Leaf) -> str:
    """What an unproved leaf says that it is, if it can be read."""
    try:
        return f" ({describe(from_leaf(entry.leaf))})"
    except CeeloError:
        return ""


def _verify_export(
    leaves: Iterator[Leaf], signed: Checkpoint, key: VerifierKey, kept: Checkpoint | None
) -> list[str]:
    tree, check, keys = merkle.Frontier(), LogCheck(), {key.name: key}
    kept_root = merkle.EMPTY_ROOT if kept and kept.size == 0 else None
    # What a leaf says counts only once the root has proved it.
    fault: CeeloError | None = None
    for line in leaves:
        if line.index != tree.size:
            raise Damaged(f"The event at position {tree.size} is missing or out of place.")
        try:
            if fault is None:
                check.add(event := from_leaf(line.leaf), tree)
                if type(event.data) is StoreRestored:
                    old = VerifierKey.parse(event.data.old_key)
                    keys[old.name] = old
        except CeeloError as error:
            fault = error
        tree.append(line.leaf)
        if kept and tree.size == kept.size:
            kept_root = tree.root()
    if tree.size != signed.size:
        raise Damaged(f"The export holds {tree.size} events; its checkpoint covers {signed.size}.")
    if tree.root() != signed.root:
        hint = f" {fault.detail}" if isinstance(fault, Damaged) else ""
        raise Damaged(f"The events do not give the signed root: one was changed.{hint}")
    if fault:
        raise fault
    checked = [f"all {tree.size} events give its root", *check.finish(key)]
    if kept:
        keys.get(kept.origin, key).open(kept.text)
        check.restorations.check_signed_after(kept)
        if kept_root != kept.root:
            raise Damaged(f"The export does not extend the kept checkpoint of {kept.size} events.")
        checked.append(f"the log extends the kept checkpoint of {kept.size} events")
    return checked
