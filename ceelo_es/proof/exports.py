"""Checks a log export: that its leaves give the signed root, and then all that they say."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from ceelo_es.catalog import from_leaf
from ceelo_es.errors import CeeloError, Damaged
from ceelo_es.events import AnyEvent
from ceelo_es.proof import merkle
from ceelo_es.proof.formats import Leaf
from ceelo_es.proof.notes import Checkpoint, VerifierKey
from ceelo_es.proof.restorations import Restorations
from ceelo_es.proof.whole_log import LogCheck

# Given each event with its leaf, once every command before it has passed.
OnEvent = Callable[[AnyEvent, bytes], None]


def in_order(leaves: Iterable[Leaf], start: int = 0) -> Iterator[bytes]:
    for position, line in enumerate(leaves, start):
        if line.index != position:
            raise Damaged(f"The event at position {position} is missing or out of place.")
        yield line.leaf


def check_root(tree: merkle.Frontier, signed: Checkpoint, hint: str = "") -> None:
    if tree.size != signed.size:
        raise Damaged(f"The export holds {tree.size} events; its checkpoint covers {signed.size}.")
    if tree.root() != signed.root:
        raise Damaged(f"The events do not give the signed root: one was changed. {hint}".strip())


def check_export(
    leaves: Iterable[Leaf],
    signed: Checkpoint,
    key: VerifierKey,
    kept: Checkpoint | None = None,
    on_event: OnEvent | None = None,
) -> list[str]:
    """`key` has signed `signed`. Tells what was checked."""
    tree = merkle.Frontier()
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
        checked = [f"all {tree.size} events give its root", *check.finish(key)]
    if kept:
        check.restorations.keys(key).get(kept.origin, key).open(kept.text)
        check.restorations.check_signed_after(kept)
        if kept_root != kept.root:
            raise Damaged(_why_not_extended(signed, kept, check.restorations))
        checked.append(f"the log extends the kept checkpoint of {kept.size} events")
    return checked


def _why_not_extended(signed: Checkpoint, kept: Checkpoint, restorations: Restorations) -> str:
    restored = restorations.that_retired(kept.origin)
    if restored and restored.size < kept.size:
        return (
            f"The export does not extend the kept checkpoint of {kept.size} events: the store was "
            f"restored from a backup of {restored.size}, so at least {kept.size - restored.size} "
            "events that the old key signed are lost."
        )
    if signed.size < kept.size:
        return (
            f"The export is shorter than the kept checkpoint: it has {signed.size} events, and "
            f"that covers {kept.size}. So it is older, or the log was cut. Fetch a new export "
            "to tell which."
        )
    return (
        f"The export does not extend the kept checkpoint of {kept.size} events: its first "
        f"{kept.size} give another root. The operator has signed two histories."
    )
