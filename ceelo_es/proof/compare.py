"""`ceelo compare`: whether two checkpoints, bundles or exports tell one history or two.

It runs no rule, so it judges the files of any later game too.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import msgspec

from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.proof import formats
from ceelo_es.proof.exports import check_root, in_order
from ceelo_es.proof.formats import Bundle, LogExport
from ceelo_es.proof.verify import check_inclusion
from ceelo_es.tlog import consistency, merkle
from ceelo_es.tlog.consistency import Proof, Prover
from ceelo_es.tlog.merkle import Span
from ceelo_es.tlog.policy import Policy

_MOST_CHARACTERS = 600


class TwoHistories(Damaged):
    def __init__(self, how: str, proof: Proof | None = None) -> None:
        super().__init__(f"The log's key has signed two histories. {how}")
        self.proof = proof  # if the two files alone do not show it


class _Place(msgspec.Struct, frozen=True):
    stream: str
    version: int


class _Placed(NamedTuple):
    position: int
    leaf: bytes


class _File:
    """What one file proves of its log."""

    def __init__(self, path: Path, policy: Policy) -> None:
        self.path, self.content = path, formats.read_any(path)
        self.signed = formats.checkpoint_of(self.content)
        self.subtrees: dict[Span, bytes] = {(0, self.signed.size): self.signed.root}
        self.events: dict[_Place, list[_Placed]] = {}
        with self.or_worthless():
            policy.key_of(self.signed)
            if isinstance(self.content, Bundle):
                self._read_bundle(self.content)

    @contextmanager
    def or_worthless(self) -> Iterator[None]:
        """Anyone can make a false file, so one is no proof against the log."""
        try:
            yield
        except Damaged as damage:
            raise Unusable(f"Cannot tell: {self.path} proves nothing. {damage.detail}") from None

    def leaves(self, spans: Collection[Span], places: Collection[_Place]) -> Iterator[bytes]:
        """Of an export. It notes these subtrees and events on the way, and no others."""
        if not isinstance(self.content, LogExport):
            return
        tree = merkle.Frontier()
        with self.or_worthless():
            for leaf in in_order(self.content.leaves):
                if places and (place := _place_of(leaf)) in places:
                    self._note(place, tree.size, leaf)
                self.subtrees |= {it: hash for it, hash in tree.grow(leaf) if it in spans}
                yield leaf
            check_root(tree, self.signed)

    def _read_bundle(self, bundle: Bundle) -> None:
        check_inclusion(bundle, self.signed)
        for it in bundle.entries:
            path = merkle.inclusion_path(it.index, self.signed.size)
            span, hash = (it.index, it.index + 1), merkle.leaf_hash(it.leaf)
            self.subtrees |= merkle.proved_by(span, hash, path, it.proof)
            self._note(_place_of(it.leaf), it.index, it.leaf)

    def _note(self, place: _Place | None, position: int, leaf: bytes) -> None:
        # Two tellings of one event are enough.
        if place and len(tellings := self.events.setdefault(place, [])) < 2:
            tellings.append(_Placed(position, leaf))


def compare(
    a: Path, b: Path, policy: Policy, proof: Proof | None = None, prover: Prover | None = None
) -> list[str]:
    """Tells what was checked. Raises TwoHistories, or Unusable if it cannot tell."""
    smaller, larger = sorted((_File(a, policy), _File(b, policy)), key=lambda it: it.signed.size)
    if smaller.signed.origin != larger.signed.origin:
        raise Unusable(
            "Cannot tell: two keys have signed them. After a restore, `ceelo verify` of the new "
            "export with --checkpoint holds it to a file of the old key."
        )
    _read_exports(smaller, larger)
    _check_events(smaller, larger)
    _check_subtrees(smaller, larger)
    old, size = smaller.signed.size, larger.signed.size
    root, proof = _root_at_smaller_size(smaller, larger, proof, prover)
    if root != smaller.signed.root:
        raise TwoHistories(
            f"The log of {n_events(size)} in {larger.path} had another root at {n_events(old)} "
            f"than the one that is signed in {smaller.path}.",
            proof,
        )
    checked = []
    for file in (smaller, larger):
        with file.or_worthless():
            checked += policy.check(file.signed)
    same = "both have one root" if old == size else f"the log of {size} extends that of {old}"
    return [*dict.fromkeys(checked), f"they tell one history: {same}"]


def _read_exports(one: _File, other: _File) -> None:
    """In step, so that two exports show the first place at which they part."""
    spans = {*one.subtrees, *other.subtrees, *merkle.peaks((0, one.signed.size))}
    places = {*one.events, *other.events}
    parting = None
    both = zip_longest(one.leaves(spans, places), other.leaves(spans, places))
    for position, leaves in enumerate(both):
        if parting is None and None not in leaves and leaves[0] != leaves[1]:
            parting = [_Placed(position, leaf) for leaf in leaves]
    if parting:  # only now, when the roots have proved those leaves
        told = _told(one, parting[0], other, parting[1])
        raise TwoHistories(f"They part at position {parting[0].position}.{told}")


def _check_events(one: _File, other: _File) -> None:
    for place, tellings in one.events.items():
        for ours in tellings:
            for theirs in other.events.get(place, ()):
                if ours != theirs:
                    raise TwoHistories(
                        f"Version {place.version} of {place.stream[:40]!r} is told two ways."
                        + _told(one, ours, other, theirs)
                    )


def _check_subtrees(one: _File, other: _File) -> None:
    shared = one.subtrees.keys() & other.subtrees.keys()
    if differing := [span for span in shared if one.subtrees[span] != other.subtrees[span]]:
        start, end = min(differing, key=lambda span: (span[1], -span[0]))
        if (start, end) == (0, one.signed.size):
            raise TwoHistories(f"{one.path} and {other.path} have two roots at {n_events(end)}.")
        where = f"at position {start}" if end - start == 1 else f"among positions {start}-{end - 1}"
        raise TwoHistories(f"{one.path} and {other.path} prove different events {where}.")


def _root_at_smaller_size(
    smaller: _File, larger: _File, given: Proof | None, prover: Prover | None
) -> consistency.Reply:
    old, size = smaller.signed.size, larger.signed.size
    if isinstance(larger.content, LogExport):
        return consistency.Reply(merkle.hash_of((0, old), larger.subtrees.__getitem__), None)
    shown = consistency.ask(lambda *_: given, smaller.signed, larger.signed)
    if shown.root is None and prover:
        shown = consistency.ask(prover, smaller.signed, larger.signed)
    if shown.root:
        return shown
    if prover:
        why = (
            "the server's proof does not lead to the larger root"
            if shown.proof
            else "the server has no proof of so long a log"
        )
        why += ". That is suspicious, but proves nothing. Ask the server that gave the larger, or "
        why += "compare each with this server's /v1/log/checkpoint"
    else:
        why = "the proof does not fit them" if given else "nothing in them disagrees"
        why += ". Give --url, for the server's proof that the one extends the other"
    raise Unusable(f"Cannot tell: the files cover {old} and {n_events(size)}, and {why}.")


def _place_of(leaf: bytes) -> _Place | None:
    try:
        return msgspec.json.decode(leaf, type=_Place)
    except (ValueError, RecursionError):
        return None


def _told(one: _File, ours: _Placed, other: _File, theirs: _Placed) -> str:
    """As Python writes bytes, so that no leaf can steer a terminal."""
    return "".join(
        f"\n  {file.path}, at position {it.position}: {repr(it.leaf[:_MOST_CHARACTERS])[2:-1]}"
        for file, it in ((one, ours), (other, theirs))
    )
