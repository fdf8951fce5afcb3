"""Decides from a consistency proof whether two checkpoints are of one history.

An invalid proof shows nothing, since anyone can make one. A proof that leads to the larger
checkpoint's root reveals that log's root at the smaller size. If this is the smaller checkpoint's
root there is one history, and otherwise there are two.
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


# A prover returns the proof between two sizes, or None if its log is too short.
Prover = Callable[[int, int], Proof | None]


class ProvedRoot(NamedTuple):
    root: bytes | None  # The larger log's root at the smaller size, if it was proved.
    proof: Proof | None  # The proof of that root, or else the proof that failed.


def prove_root(prover: Prover, smaller: Checkpoint, larger: Checkpoint) -> ProvedRoot:
    """Asks the prover for the larger log's root at the smaller size, and checks its proof."""
    old, size = smaller.size, larger.size
    if old in (0, size):
        return ProvedRoot(larger.root if old == size else merkle.EMPTY_ROOT, None)
    proof = prover(old, size)
    root = root_from_proof(proof, smaller, larger) if proof else None
    if root is None and old.bit_count() == 1:
        # A proof from a power of two omits the old root, but a proof from a later size has it.
        later = prover(old + 1, max(size, old + 2))
        if later and (root := root_from_proof(later, smaller, larger)):
            return ProvedRoot(root, later)
    return ProvedRoot(root, proof)


def root_from_proof(proof: Proof, smaller: Checkpoint, larger: Checkpoint) -> bytes | None:
    """Returns the larger log's root at the smaller size, or None if the proof is invalid."""
    path = merkle.consistency_path(proof.old, proof.size) if proof.old <= proof.size else []
    if len(path) != len(proof.hashes) or any(len(hash) != HASH_BYTES for hash in proof.hashes):
        return None
    claimed = {(0, smaller.size): smaller.root} | dict(zip(path, proof.hashes, strict=True))
    used: dict[Span, bytes] = {}

    def hash_of(span: Span) -> bytes:
        start, end = span
        # A subtree that spans the smaller size is recomputed, whatever hash is claimed for it.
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
