"""Extends a monitor's state from a log export, in place of a server."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from ceelo_es.errors import Damaged
from ceelo_es.proof import formats
from ceelo_es.proof.exports import check_root, describe_mismatch, leaves_in_order
from ceelo_es.proof.formats import Leaf, LogExport
from ceelo_es.proof.monitor.follower import Follower
from ceelo_es.proof.monitor.known_keys import KnownKeys
from ceelo_es.proof.monitor.mirror import Mirror
from ceelo_es.proof.monitor.monitor import saved_checkpoints
from ceelo_es.tlog import merkle
from ceelo_es.tlog.notes import Checkpoint
from ceelo_es.tlog.policy import Policy


def follow_export(export: LogExport, policy: Policy, folder: Path, follower: Follower) -> list[str]:
    """Returns what was checked. The caller must hold `lock_state_folder`.

    The events that the mirror already has are hashed, and only the others are checked again.
    """
    keys = KnownKeys(policy, _Handovers(export), folder)
    signed = formats.checkpoint_of(export)
    key = keys.current_key_of(signed)
    signatures = keys.all.check(signed)
    with closing(Mirror(folder, keys, follower)) as mirror:
        saved = saved_checkpoints(folder, keys, mirror, follower)
        history = _History(saved)
        leaves = history.follow(export.leaves)
        for _ in islice(leaves, mirror.size):
            pass
        if not history.agrees_up_to(mirror.size):
            # Only the export's own root can tell a forgery from a second signed history.
            check_root(history.tree_with(leaves), signed)
            history.check(signed)
        with closing(mirror.fetch(leaves, signed.size)) as new:
            check_root(new.tree, signed, mirror.first_fault)
            history.check(signed)
            checked = mirror.check(key, next(iter(saved), None))
            mirror.append(new, signed)
    return [*signatures, *checked, *keys.describe_rotation(saved[-1] if saved else None, signed)]


class _Handovers:
    def __init__(self, export: LogExport) -> None:
        self._export = export

    def handovers(self) -> list[str]:
        return list(self._export.handovers)


class _History:
    """Computes the export's root at the size of each saved checkpoint."""

    def __init__(self, saved: Sequence[Checkpoint]) -> None:
        self._saved, self._tree = saved, merkle.Frontier()
        self._roots = {0: merkle.EMPTY_ROOT}

    def follow(self, lines: Iterator[Leaf]) -> Iterator[Leaf]:
        """Yields the same lines, and hashes them up to the largest saved checkpoint."""
        sizes = {checkpoint.size for checkpoint in self._saved}
        for leaf in leaves_in_order(islice(lines, max(sizes, default=0))):
            self._tree.append(leaf)
            if self._tree.size in sizes:
                self._roots[self._tree.size] = self._tree.root()
            yield Leaf(self._tree.size - 1, leaf)
        yield from lines

    def tree_with(self, rest: Iterator[Leaf]) -> merkle.Frontier:
        """Returns the tree of the whole export, given the lines that have not been read."""
        tree = merkle.Frontier(self._tree.size, self._tree.peaks)
        for leaf in leaves_in_order(rest, tree.size):
            tree.append(leaf)
        return tree

    def agrees_up_to(self, size: int) -> bool:
        return all(self._roots.get(it.size) == it.root for it in self._saved if it.size <= size)

    def check(self, signed: Checkpoint) -> None:
        for saved in self._saved:
            if self._roots.get(saved.size) != saved.root:
                raise Damaged(describe_mismatch(signed, saved))
