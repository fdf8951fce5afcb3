"""What a consistency proof shows about two checkpoints: one history, two, or nothing.

A proof that fails shows nothing, since anyone can make one. A proof that leads to the larger root
shows that log's root at the smaller size, which either is the smaller checkpoint's or is not.
"""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import msgspec

from ceelo_es.tlog import merkle
from ceelo_es.tlog.merkle import HASH_BYTES, Span
from ceelo_es.tlog.notes import Checkpoint

_Size = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class Proof(msgspec.Struct, rename={"old": "from", "size": "to", "hashes": "proof"}):
    old: _Size
    size: _Size
    hashes: list[bytes]


# Gives the proof between two sizes, or None if its log is not so long.
Prover = Callable[[int, int], Proof | None]


class Reply(NamedTuple):
    root: bytes | None  # of the larger log at the smaller size, if that is proved
    proof: Proof | None  # that proves it, or else the one that failed


def ask(prover: Prover, smaller: Checkpoint, larger: Checkpoint) -> Reply:
    old, size = smaller.size, larger.size
    if old in (0, size):
        return Reply(larger.root if old == size else merkle.EMPTY_ROOT, None)
    proof = prover(old, size)
    root = root_by(proof, smaller, larger) if proof else None
    if root is None and old.bit_count() == 1:
        # That proof leaves out the root that it starts from. One from a later size has it.
        later = prover(old + 1, max(size, old + 2))
        if later and (root := root_by(later, smaller, larger)):
            return Reply(root, later)
    return Reply(root, proof)


def root_by(proof: Proof, smaller: Checkpoint, larger: Checkpoint) -> bytes | None:
    """The larger log's root at the smaller size, if these hashes lead to its signed root."""
    path = merkle.consistency_path(proof.old, proof.size) if proof.old <= proof.size else []
    if len(path) != len(proof.hashes) or any(len(it) != HASH_BYTES for it in proof.hashes):
        return None
    claimed = {(0, smaller.size): smaller.root} | dict(zip(path, proof.hashes, strict=True))
    used: dict[Span, bytes] = {}

    def hash_of(span: Span) -> bytes:
        start, end = span
        # A subtree that lies across the smaller size must be opened, whatever is claimed of it.
        if end - start == 1 or (span in claimed and not start < smaller.size < end):
            used[span] = claimed[span]
        else:
            middle = merkle.split(start, end)
            used[span] = merkle.node_hash(hash_of((start, middle)), hash_of((middle, end)))
        return used[span]

    try:
        if hash_of((0, larger.size)) != larger.root:
            return None
    except KeyError:
        return None
    return merkle.hash_of((0, smaller.size), used.__getitem__)
