"""The Merkle tree of RFC 9162, section 2.1, with SHA-256."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import sha256

HASH_BYTES = 32
EMPTY_ROOT = sha256(b"").digest()

# A span is the leaves from `start` up to, but not including, `end`.
Span = tuple[int, int]
# A lookup returns the hash of a span whose length is a power of two.
Lookup = Callable[[Span], bytes]


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Frontier:
    """The right edge of a growing tree, which is enough to append leaves and compute the root."""

    def __init__(self, size: int = 0, peaks: Iterable[bytes] = ()) -> None:
        self.size = size
        self.peaks = list(peaks)

    def append(self, leaf: bytes) -> bytes:
        """Returns the joined hashes of the full subtrees that the leaf completes, lowest first."""
        completed = top = leaf_hash(leaf)
        size = self.size
        while size & 1:
            top = node_hash(self.peaks.pop(), top)
            completed += top
            size >>= 1
        self.peaks.append(top)
        self.size += 1
        return completed

    def grow(self, leaf: bytes) -> Iterator[tuple[Span, bytes]]:
        """Appends the leaf, and returns each subtree that it completes as a span and a hash."""
        completed, end = self.append(leaf), self.size
        starts = range(0, len(completed), HASH_BYTES)
        return (
            ((end - (1 << level), end), completed[offset : offset + HASH_BYTES])
            for level, offset in enumerate(starts)
        )

    def root(self) -> bytes:
        return _root_of_peaks(self.peaks)


def peaks(span: Span) -> list[Span]:
    """Returns the full subtrees that make up a span, largest first."""
    (start, end), found = span, []
    while start < end:
        width = 1 << ((end - start).bit_length() - 1)
        found.append((start, start + width))
        start += width
    return found


def hash_of(span: Span, lookup: Lookup) -> bytes:
    return _root_of_peaks([lookup(peak) for peak in peaks(span)])


def inclusion_path(index: int, size: int) -> list[Span]:
    """Returns the spans whose hashes prove one leaf, from its sibling upwards."""
    start, end, path = 0, size, []
    while end - start > 1:
        middle = split(start, end)
        if index < middle:
            path.append((middle, end))
            end = middle
        else:
            path.append((start, middle))
            start = middle
    return path[::-1]


def consistency_path(old: int, size: int) -> list[Span]:
    """Returns the spans whose hashes prove that the first `old` leaves are unchanged."""
    if old in (0, size):
        return []
    start, end, path = 0, size, []
    while end != old:
        middle = split(start, end)
        if old <= middle:
            path.append((middle, end))
            end = middle
        else:
            path.append((start, middle))
            start = middle
    if start:
        path.append((start, end))
    return path[::-1]


def proved_subtrees(
    span: Span, hash: bytes, path: Sequence[Span], proof: Sequence[bytes]
) -> dict[Span, bytes]:
    """Returns every hash that a proof fixes: the subtree's, its siblings' and its ancestors'."""
    found = {span: hash}
    for sibling, sibling_hash in zip(path, proof, strict=True):
        hash = node_hash(sibling_hash, hash) if sibling < span else node_hash(hash, sibling_hash)
        span = min(sibling[0], span[0]), max(sibling[1], span[1])
        found |= {sibling: sibling_hash, span: hash}
    return found


def proves_inclusion(
    leaf: bytes, index: int, proof: Sequence[bytes], size: int, root: bytes
) -> bool:
    path = inclusion_path(index, size)
    if not 0 <= index < size or len(path) != len(proof):
        return False
    top = leaf_hash(leaf)
    for (start, _), sibling in zip(path, proof, strict=True):
        top = node_hash(sibling, top) if start < index else node_hash(top, sibling)
    return top == root and all(len(sibling) == HASH_BYTES for sibling in proof)


def proves_consistency(
    old: int, old_root: bytes, proof: Sequence[bytes], size: int, root: bytes
) -> bool:
    if old > size or len(path := consistency_path(old, size)) != len(proof):
        return False
    if old == 0:
        return old_root == EMPTY_ROOT and (size > 0 or root == EMPTY_ROOT)
    steps = list(zip(path, proof, strict=True))
    old_hash = new_hash = steps.pop(0)[1] if steps and path[0][1] == old else old_root
    for (start, _), sibling in steps:
        if start < old:
            old_hash, new_hash = node_hash(sibling, old_hash), node_hash(sibling, new_hash)
        else:
            new_hash = node_hash(new_hash, sibling)
    return old_hash == old_root and new_hash == root


def split(start: int, end: int) -> int:
    """Returns where a span divides: after the largest power of two that is below its length."""
    return start + (1 << ((end - start - 1).bit_length() - 1))


def _root_of_peaks(hashes: Sequence[bytes]) -> bytes:
    if not hashes:
        return EMPTY_ROOT
    top = hashes[-1]
    for left in reversed(hashes[:-1]):
        top = node_hash(left, top)
    return top
