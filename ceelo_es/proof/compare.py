"""Decides whether two checkpoints, bundles or exports are of one history or of two.

The comparison runs no game rule, so it also works on files from later versions of Ceelo.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import msgspec

from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.proof import formats, trust
from ceelo_es.proof.exports import check_root, leaves_in_order
from ceelo_es.proof.formats import Bundle, LogExport
from ceelo_es.proof.verify import check_inclusion
from ceelo_es.tlog import consistency, merkle
from ceelo_es.tlog.consistency import Proof, Prover
from ceelo_es.tlog.merkle import Span
from ceelo_es.tlog.policy import Policy

_MAX_QUOTED_CHARACTERS = 600


class TwoHistories(Damaged):
    """The log's key has signed two histories, which is a fork."""

    def __init__(self, evidence: str, proof: Proof | None = None) -> None:
        super().__init__(f"The log's key has signed two histories. {evidence}")
        self.proof = proof  # The proof is set if the two files alone do not show the fork.


class _EventId(msgspec.Struct, frozen=True):
    """Identifies an event by its stream and version, whatever its position in the log."""

    stream: str
    version: int


class _PositionedLeaf(NamedTuple):
    position: int
    leaf: bytes


class _File:
    """The subtree hashes and the events that one file proves to be in its log."""

    def __init__(self, path: Path) -> None:
        self.path, self.content = path, formats.read_any(path)
        self.signed = formats.checkpoint_of(self.content)
        self.subtrees: dict[Span, bytes] = {(0, self.signed.size): self.signed.root}
        self.events: dict[_EventId, list[_PositionedLeaf]] = {}
        self.handovers = formats.handovers_of(self.content)

    def check(self, policy: Policy) -> None:
        """Checks the file's signature, and a bundle's proofs."""
        with self.damage_as_unusable():
            policy.key_of(self.signed)
            if isinstance(self.content, Bundle):
                self._read_bundle(self.content)

    @contextmanager
    def damage_as_unusable(self) -> Iterator[None]:
        """Turns Damaged into Unusable. Anyone can forge a file, so a bad one accuses nobody."""
        try:
            yield
        except Damaged as damage:
            raise Unusable(
                f"Cannot tell: {self.path} fails its own checks, so it proves nothing. "
                f"{damage.detail}"
            ) from None

    def leaves(self, spans: Collection[Span], event_ids: Collection[_EventId]) -> Iterator[bytes]:
        """Streams an export's leaves, and records only the given subtrees and events."""
        if not isinstance(self.content, LogExport):
            return
        tree = merkle.Frontier()
        with self.damage_as_unusable():
            for leaf in leaves_in_order(self.content.leaves):
                if event_ids and (event_id := _event_id_of(leaf)) in event_ids:
                    self._record_event(event_id, tree.size, leaf)
                self.subtrees |= {span: hash for span, hash in tree.grow(leaf) if span in spans}
                yield leaf
            check_root(tree, self.signed)

    def _read_bundle(self, bundle: Bundle) -> None:
        check_inclusion(bundle, self.signed)
        for entry in bundle.entries:
            path = merkle.inclusion_path(entry.index, self.signed.size)
            span, hash = (entry.index, entry.index + 1), merkle.leaf_hash(entry.leaf)
            self.subtrees |= merkle.proved_subtrees(span, hash, path, entry.proof)
            self._record_event(_event_id_of(entry.leaf), entry.index, entry.leaf)

    def _record_event(self, event_id: _EventId | None, position: int, leaf: bytes) -> None:
        # Two copies are enough: if they differ, any other copy differs from one of them.
        if event_id and len(copies := self.events.setdefault(event_id, [])) < 2:
            copies.append(_PositionedLeaf(position, leaf))


def compare(
    a: Path,
    b: Path,
    policy: Policy,
    proof: Proof | None = None,
    prover: Prover | None = None,
    handovers: Iterable[str] = (),
    ask_for_handovers: Callable[[], list[str]] = list,
) -> list[str]:
    """Returns what was checked. Raises TwoHistories, or Unusable if the files cannot decide it."""
    files = _File(a), _File(b)
    smaller, larger = sorted(files, key=lambda file: file.signed.size)
    policy = trust.with_related_keys(policy, [*larger.handovers, *smaller.handovers, *handovers])
    if any(policy.lacks_key_of(file.signed) for file in files):
        policy = trust.with_related_keys(policy, ask_for_handovers())
    for file in files:
        file.check(policy)
    if smaller.signed.origin != larger.signed.origin:
        raise Unusable(
            "Cannot tell: the files are signed by different keys. If the store was restored, run "
            "`ceelo verify` on the new export, with the file of the old key as --checkpoint."
        )
    _read_exports(smaller, larger)
    _check_events(smaller, larger)
    _check_subtrees(smaller, larger)
    old, size = smaller.signed.size, larger.signed.size
    root, proof = _root_at_smaller_size(smaller, larger, proof, prover)
    if root != smaller.signed.root:
        raise TwoHistories(
            f"The log of {n_events(size)} in {larger.path} does not extend the log of "
            f"{n_events(old)} in {smaller.path}: their root hashes at the smaller size differ.",
            proof,
        )
    checked = []
    for file in (smaller, larger):
        with file.damage_as_unusable():
            checked += policy.check(file.signed)
    same = (
        "both have the same root hash"
        if old == size
        else f"the log of {n_events(size)} extends the log of {n_events(old)}"
    )
    return [*dict.fromkeys(checked), f"the files are consistent, so they tell one history: {same}"]


def _read_exports(one: _File, other: _File) -> None:
    """Reads the files side by side, so that two exports show the first position that differs."""
    spans = {*one.subtrees, *other.subtrees, *merkle.peaks((0, one.signed.size))}
    event_ids = {*one.events, *other.events}
    first_difference = None
    both = zip_longest(one.leaves(spans, event_ids), other.leaves(spans, event_ids))
    for position, leaves in enumerate(both):
        if first_difference is None and None not in leaves and leaves[0] != leaves[1]:
            first_difference = [_PositionedLeaf(position, leaf) for leaf in leaves]
    # This waits until the end, because the leaves are unproved until the roots are checked.
    if first_difference:
        quotes = _quote_leaves(one, first_difference[0], other, first_difference[1])
        raise TwoHistories(
            f"The files first differ at position {first_difference[0].position}.{quotes}"
        )


def _check_events(one: _File, other: _File) -> None:
    for event_id, copies in one.events.items():
        for ours in copies:
            for theirs in other.events.get(event_id, ()):
                if ours != theirs:
                    raise TwoHistories(
                        f"Version {event_id.version} of the stream {event_id.stream[:40]!r} "
                        "differs between the files." + _quote_leaves(one, ours, other, theirs)
                    )


def _check_subtrees(one: _File, other: _File) -> None:
    shared = one.subtrees.keys() & other.subtrees.keys()
    if differing := [span for span in shared if one.subtrees[span] != other.subtrees[span]]:
        start, end = min(differing, key=lambda span: (span[1], -span[0]))
        if (start, end) == (0, one.signed.size):
            raise TwoHistories(
                f"{one.path} and {other.path} have different root hashes for the same "
                f"{n_events(end)}."
            )
        where = f"at position {start}" if end - start == 1 else f"among positions {start}-{end - 1}"
        raise TwoHistories(f"{one.path} and {other.path} prove different events {where}.")


def _root_at_smaller_size(
    smaller: _File, larger: _File, given: Proof | None, prover: Prover | None
) -> consistency.ProvedRoot:
    old, size = smaller.signed.size, larger.signed.size
    if isinstance(larger.content, LogExport):
        return consistency.ProvedRoot(merkle.hash_of((0, old), larger.subtrees.__getitem__), None)
    proved = consistency.prove_root(lambda *_: given, smaller.signed, larger.signed)
    if proved.root is None and prover:
        proved = consistency.prove_root(prover, smaller.signed, larger.signed)
    if proved.root:
        return proved
    if prover:
        reason = (
            "the server's consistency proof does not match the larger file's root hash"
            if proved.proof
            else "the server says that its log is too short to give a consistency proof"
        )
        reason += (
            ". That is suspicious, but proves nothing. Use the --url of the server that gave the "
            "larger file, or "
        )
        reason += "compare each file with this server's /v1/log/checkpoint"
    else:
        reason = (
            "the saved consistency proof does not match them"
            if given
            else "they do not contradict each other"
        )
        reason += (
            ". Use --url to ask the server for a proof that the larger log extends the smaller"
        )
    raise Unusable(f"Cannot tell: the files cover {old} and {n_events(size)}, and {reason}.")


def _event_id_of(leaf: bytes) -> _EventId | None:
    try:
        return msgspec.json.decode(leaf, type=_EventId)
    except (ValueError, RecursionError):
        return None


def _quote_leaves(one: _File, ours: _PositionedLeaf, other: _File, theirs: _PositionedLeaf) -> str:
    """Quotes both leaves with Python's escapes, so that neither can control a terminal."""
    quotes = ""
    for file, (position, leaf) in ((one, ours), (other, theirs)):
        escaped = repr(leaf[:_MAX_QUOTED_CHARACTERS])[2:-1]
        quotes += f"\n  {file.path}, at position {position}: {escaped}"
    return quotes
