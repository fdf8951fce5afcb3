"""Checks a log export: that its leaves give the signed root, and then all that they say."""

from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from ceelo_es.domain.admin.restoration import StoreRestored
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import all_of, counted, n_events
from ceelo_es.errors import CeeloError, Damaged, Unusable
from ceelo_es.proof.formats import Bundle, Leaf, LogExport, checkpoint_of
from ceelo_es.proof.log_check import LogCheck
from ceelo_es.tlog import merkle
from ceelo_es.tlog.notes import Checkpoint, VerifierKey

# Given each event with its leaf, once every command before it has passed.
OnEvent = Callable[[AnyEvent, bytes], None]
# What somebody kept of the log.
Earlier = Checkpoint | Bundle | LogExport


def in_order(leaves: Iterable[Leaf], start: int = 0) -> Iterator[bytes]:
    for position, line in enumerate(leaves, start):
        if line.index != position:
            raise Damaged(f"The event at position {position} is missing or out of place.")
        yield line.leaf


def check_root(tree: merkle.Frontier, signed: Checkpoint, hint: str = "") -> None:
    if tree.size != signed.size:
        raise Damaged(
            f"The export holds {n_events(tree.size)}; its checkpoint covers {signed.size}."
        )
    if tree.root() != signed.root:
        raise Damaged(f"The events do not give the signed root: one was changed. {hint}".strip())


def check_export(
    leaves: Iterable[Leaf],
    signed: Checkpoint,
    key: VerifierKey,
    earlier: Earlier | None = None,
    on_event: OnEvent | None = None,
) -> list[str]:
    """`key` has signed `signed`. Tells what was checked."""
    tree, kept = merkle.Frontier(), checkpoint_of(earlier) if earlier else None
    kept_root = merkle.EMPTY_ROOT if kept and kept.size == 0 else None
    # What a leaf says counts only once the root has proved it.
    fault: CeeloError | None = None
    with closing(LogCheck()) as check:
        for leaf in in_order(leaves):
            try:
                if fault is None:
                    check.add(event := from_leaf(leaf), tree)
                    if on_event:
                        on_event(event, leaf)
            except CeeloError as error:
                fault = error
            tree.append(leaf)
            if kept and tree.size == kept.size:
                kept_root = tree.root()
        check_root(tree, signed, fault.detail if isinstance(fault, Damaged) else "")
        if fault:
            raise fault
        give = all_of(tree.size, "event gives", "events give")
        checked = [f"{give} its root", *check.finish(key)]
    if kept:
        check.restorations.keys(key).get(kept.origin, key).open(kept.text)
        check.restorations.check_signed_after(kept)
        restored = check.restorations.that_retired(kept.origin)
        if restored and restored.size < kept.size:
            raise Damaged(_what_was_lost(restored, kept, earlier))
        if kept_root != kept.root:
            raise Damaged(_why_not_extended(signed, kept))
        checked.append(f"the log extends the kept checkpoint of {n_events(kept.size)}")
    return checked


def _what_was_lost(restored: StoreRestored, kept: Checkpoint, earlier: Earlier | None) -> str:
    lost = counted(
        kept.size - restored.size,
        "event that the old key signed is",
        "events that the old key signed are",
    )
    said = (
        f"The export does not extend the kept checkpoint of {n_events(kept.size)}: the store was "
        f"restored from a backup of {restored.size}, so at least {lost} lost. "
        f"That key was {restored.old_key}."
    )
    if not isinstance(earlier, LogExport):
        return (
            f"{said} A checkpoint cannot show whether the first {restored.size} were rewritten: "
            "give an export of the old log as --checkpoint."
        )
    tree, root = merkle.Frontier(), merkle.EMPTY_ROOT
    for line in earlier.leaves:
        tree.append(line.leaf)
        if tree.size == restored.size:
            root = tree.root()
    if tree.root() != kept.root:
        raise Unusable("The export that is given as --checkpoint does not give its own root.")
    if root != b64decode(restored.root):
        return f"{said} The first {restored.size} were REWRITTEN too: that backup was of a fork."
    return f"{said} The first {restored.size} are unchanged."


def _why_not_extended(signed: Checkpoint, kept: Checkpoint) -> str:
    if signed.size < kept.size:
        return (
            f"The export is shorter than the kept checkpoint: it has {n_events(signed.size)}, and "
            f"that covers {kept.size}. So it is older, or the log was cut. Fetch a new export "
            "to tell which."
        )
    return (
        f"The export does not extend the kept checkpoint of {n_events(kept.size)}: its first "
        f"{kept.size} give another root. The operator has signed two histories."
    )
