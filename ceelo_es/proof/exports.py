"""Checks a log export: that its leaves give the signed root, and that their events are valid."""

from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from ceelo_es.domain.admin.restoration import StoreRestored
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import counted, n_events
from ceelo_es.errors import CeeloError, Damaged, Unusable
from ceelo_es.proof import trust
from ceelo_es.proof.formats import Bundle, Leaf, LogExport, checkpoint_of, handovers_of
from ceelo_es.proof.log_check import LogCheck
from ceelo_es.tlog import merkle
from ceelo_es.tlog.notes import Checkpoint, VerifierKey
from ceelo_es.tlog.policy import Policy
from ceelo_es.workers import worker_count

# This callback gets each event and its leaf, once all the earlier commands have passed.
OnEvent = Callable[[AnyEvent, bytes], None]
# A user may have saved any of these earlier, and the log must extend it.
Earlier = Checkpoint | Bundle | LogExport


def leaves_in_order(leaves: Iterable[Leaf], start: int = 0) -> Iterator[bytes]:
    """Yields each leaf's bytes, and raises Damaged if a position is skipped or repeated."""
    for position, line in enumerate(leaves, start):
        if line.index != position:
            raise Damaged(f"The event at position {position} is missing or out of order.")
        yield line.leaf


def check_root(tree: merkle.Frontier, signed: Checkpoint, hint: str = "") -> None:
    if tree.size != signed.size:
        problem = "is incomplete" if tree.size < signed.size else "has extra lines"
        raise Damaged(
            f"The export {problem}: it has {n_events(tree.size)}, but its checkpoint covers "
            f"{signed.size}. Download it again."
        )
    if tree.root() != signed.root:
        raise Damaged(
            "The events do not match the checkpoint's signed root hash: at least one was changed. "
            f"{hint}".strip()
        )


def check_export(
    leaves: Iterable[Leaf],
    signed: Checkpoint,
    key: VerifierKey,
    earlier: Earlier | None = None,
    on_event: OnEvent | None = None,
    cores: int = 1,
) -> list[str]:
    """Returns what was checked. The caller must have checked that `key` signed `signed`."""
    tree, saved = merkle.Frontier(), checkpoint_of(earlier) if earlier else None
    root_at_saved_size = merkle.EMPTY_ROOT if saved and saved.size == 0 else None
    # An error in an event is raised last, because the event is unproved until the root matches.
    first_error: CeeloError | None = None
    with closing(LogCheck(workers=worker_count(cores, signed.size))) as check:
        for leaf in check.read_ahead(leaves_in_order(leaves), lambda leaf: leaf):
            try:
                if first_error is None:
                    check.add(event := from_leaf(leaf), tree)
                    if on_event:
                        on_event(event, leaf)
            except CeeloError as error:
                first_error = error
                check.stop_workers()
            tree.append(leaf)
            if saved and tree.size == saved.size:
                root_at_saved_size = tree.root()
        check_root(tree, signed, first_error.detail if isinstance(first_error, Damaged) else "")
        if first_error:
            raise first_error
        complete = (
            f"the export has exactly the {n_events(tree.size)} that the checkpoint covers, with "
            "none changed, added or removed"
        )
        checked = [complete, *check.finish(key)]
    if earlier and saved:
        # The earlier file may be from after a rotation that this log has lost.
        recorded = Policy((key, *check.keys.signing_keys()))
        known = trust.with_successors(recorded, handovers_of(earlier))
        restored = check.restorations.that_retired(saved.origin)
        if restored and known.lacks_key_of(saved):
            raise Damaged(_describe_lost_key(restored, saved))
        signer = known.key_of(saved)
        check.restorations.check_signed_after(saved)
        if restored and restored.size < saved.size:
            raise Damaged(_describe_lost_events(restored, saved, signer, earlier))
        if root_at_saved_size != saved.root:
            raise Damaged(describe_mismatch(signed, saved))
        checked.append(
            f"the log extends the kept checkpoint of {n_events(saved.size)}: it only adds to that "
            "history"
        )
    return checked


def _describe_lost_key(restored: StoreRestored, saved: Checkpoint) -> str:
    return (
        f"The kept checkpoint of {n_events(saved.size)} is signed by a key that this log never "
        f"had. The store was restored from a backup of {n_events(restored.size)}, whose key was "
        f"{restored.old_key}. If that key was rotated after the backup, give an export or a bundle "
        "from after the rotation as --checkpoint. Otherwise this is not the log that you knew."
    )


def _describe_lost_events(
    restored: StoreRestored, saved: Checkpoint, signer: VerifierKey, earlier: Earlier
) -> str:
    """Explains a restore that dropped events which the earlier checkpoint covers."""
    lost = counted(
        saved.size - restored.size,
        "event that the old key signed is",
        "events that the old key signed are",
    )
    message = (
        f"The export does not extend the kept checkpoint of {n_events(saved.size)}: the store was "
        f"restored from a backup of {n_events(restored.size)}, so at least {lost} lost. The old "
        f"key was {restored.old_key}."
    )
    if str(signer) != restored.old_key:
        message += f" After the backup, it was rotated to {signer}."
    if not isinstance(earlier, LogExport):
        return (
            f"{message} A checkpoint cannot show whether the first {restored.size} were rewritten: "
            "give an export of the old log as --checkpoint."
        )
    tree, root = merkle.Frontier(), merkle.EMPTY_ROOT
    for line in earlier.leaves:
        tree.append(line.leaf)
        if tree.size == restored.size:
            root = tree.root()
    if tree.root() != saved.root:
        raise Unusable(
            "The export given as --checkpoint is damaged: its events do not match its own signed "
            "root hash."
        )
    if root != b64decode(restored.root):
        return (
            f"{message} The first {restored.size} were REWRITTEN too: the backup was of a "
            "different history (a fork)."
        )
    return f"{message} The first {restored.size} are unchanged."


def describe_mismatch(signed: Checkpoint, saved: Checkpoint) -> str:
    if signed.size < saved.size:
        return (
            f"The export is shorter than the kept checkpoint: it has {n_events(signed.size)}, but "
            f"the checkpoint covers {saved.size}. Either the export is older, or the log was "
            "truncated. Download a new export to find out which."
        )
    return (
        f"The export does not extend the kept checkpoint of {n_events(saved.size)}: the root hash "
        "at that size is different. The operator has signed two histories."
    )
