"""The notary, which signs the log's checkpoints and builds Merkle proofs against them."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from ceelo_es.application.processes.process import TickResult
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Damaged, Invalid, Unavailable
from ceelo_es.proof.formats import FORMAT, Bundle, Entry
from ceelo_es.store.checkpoints import LATEST_FILE, Halt
from ceelo_es.store.keyring import Keyring
from ceelo_es.store.store import Store
from ceelo_es.tlog import merkle
from ceelo_es.tlog.handovers import Handover
from ceelo_es.tlog.notes import Checkpoint, VerifierKey
from ceelo_es.tlog.policy import Policy

_log = logging.getLogger("ceelo")


class TreeSnapshot(Protocol):
    """The Merkle tree over the first `size` events of the log."""

    size: int

    def hashes(self, spans: Iterable[merkle.Span]) -> list[bytes]:
        """Returns the Merkle hash of each span of leaves."""

    def last_position(self, stream: str) -> int | None:
        """Returns the position of the stream's last event, if the tree has any of its events."""

    def notification_ids(self, stream: str) -> dict[int, int]:
        """Maps the position of each of the stream's events to its id in the store, in order."""


class MerkleTree(Protocol):
    """The read model that holds the log's Merkle tree."""

    def snapshot(self, size: int | None = None) -> AbstractContextManager[TreeSnapshot]:
        """Opens the tree over every acknowledged command, or over the first `size` events."""


class Notary:
    name = "signing"
    every_seconds: float = 3

    def __init__(self, store: Store, tree: MerkleTree, keyring: Keyring) -> None:
        self._store = store
        self._tree = tree
        self._keyring = keyring
        self._signed_head = -1
        self._has_warned_of_state_folder = False
        self.origin = keyring.origin

    def tick(self) -> TickResult:
        head = self._store.head()
        if head == self._signed_head:
            return TickResult()
        self.checkpoint()
        self._signed_head = head
        return TickResult(taken=1)

    def checkpoint(self) -> Checkpoint:
        """Returns a checkpoint that covers every acknowledged command, signing one if needed.

        The checkpoint extends every earlier one. If the log does not, signing halts.
        """
        checkpoints, min_size = self._store.checkpoints, None
        while True:
            self._refuse_if_halted()
            # Reading the key first ensures that the tree has the rotation that put it in force.
            signer = self._keyring.follow(self._store.continuity.check()).signer
            # Reading the checkpoints first ensures that the tree is at least as large as they are.
            with self._halt_on_damage():
                on_file, latest = checkpoints.on_file(), checkpoints.latest()
            with self._tree.snapshot() as tree, self._halt_on_damage():
                (root,) = tree.hashes([(0, tree.size)])
                for earlier in {on_file, latest} - {None}:
                    assert earlier
                    self._check_signature(earlier, signer.verifier)
                    _check_extends(tree, root, earlier)
            min_size = tree.size if min_size is None else min_size
            if latest and latest.size >= min_size and signer.verifier.signatures_on(latest):
                return self._save_to_files(latest)
            with self._store.db.write():
                in_force = self._store.continuity.check().key_ids.signing
                if checkpoints.latest() != latest or in_force != str(signer.verifier):
                    continue  # Another process has signed, or rotated the key, in the meantime.
                self._refuse_if_halted()
                signed = signer.sign(tree.size, root)
                checkpoints.add(signed)
            return self._save_to_files(signed)

    def handovers(self) -> list[str]:
        return self._store.handovers(self.origin)

    def is_by_current_key(self, signed: Checkpoint) -> bool:
        return bool(self._keyring.last_known.signer.verifier.signatures_on(signed))

    def consistency(self, old: int, size: int) -> list[bytes]:
        """Returns the proof that the tree of `size` events extends the tree of `old` events."""
        with self._tree.snapshot() as tree:
            if size > tree.size:
                raise Invalid("to", f"Must be at most {tree.size}, the size of the log.")
            if old > size:
                raise Invalid("from", f"Must be at most `to`, which is {size}.")
            return tree.hashes(merkle.consistency_path(old, size))

    def size(self) -> int:
        with self._tree.snapshot() as tree:
            return tree.size

    def size_with(self, stream: str) -> int:
        """Returns the size of the smallest checkpoint that covers all of this stream."""
        with self._tree.snapshot() as tree:
            last = tree.last_position(stream)
        return 0 if last is None else last + 1

    def bundle(self, match: str, signed: Checkpoint) -> Bundle:
        """Returns the match's events, each with its inclusion proof against the checkpoint."""
        with self._tree.snapshot(signed.size) as tree:
            ids = tree.notification_ids(match)
            paths = [merkle.inclusion_path(position, signed.size) for position in ids]
            hashes = iter(tree.hashes(span for path in paths for span in path))
        leaves = self._store.leaves(list(ids.values()))
        entries = [
            Entry(position, leaves[id], [next(hashes) for _ in path])
            for (position, id), path in zip(ids.items(), paths, strict=True)
            if id in leaves
        ]
        return Bundle(FORMAT, match, signed.text, entries, self.handovers())

    def _save_to_files(self, signed: Checkpoint) -> Checkpoint:
        """Copies the checkpoint to files, where it survives a loss of the database."""
        checkpoints = self._store.checkpoints
        try:
            if checkpoints.file_is_unreadable():
                _log.warning(
                    "the file %r in the data folder is empty or damaged, and is replaced from "
                    "the store",
                    LATEST_FILE,
                )
            checkpoints.file(signed)
        except OSError as error:
            raise Unavailable(
                "store_unavailable",
                "The server cannot write to its data folder.",
                cause=error.strerror,
            ) from error
        try:
            checkpoints.file_in_state_folder(signed)
        except OSError as error:
            # A service's user may have no home, and that must not stop the signing.
            if not self._has_warned_of_state_folder:
                self._has_warned_of_state_folder = True
                _log.warning(
                    "cannot write %s (%s), so an old copy of the data folder would go unnoticed. "
                    "Give this user a home folder, or set XDG_STATE_HOME",
                    checkpoints.state_file(self.origin),
                    error.strerror,
                )
        return signed

    def _check_signature(self, earlier: Checkpoint, current: VerifierKey) -> None:
        if earlier.origin == self.origin:
            rotated = [] if current.signatures_on(earlier) else map(Handover.open, self.handovers())
            others = (key for handover in rotated for key in (handover.old, handover.new))
            Policy((current, *others)).key_of(earlier)

    @contextmanager
    def _halt_on_damage(self) -> Iterator[None]:
        try:
            yield
        except Damaged as damage:
            self._store.checkpoints.halt(Halt(damage.detail))
            raise _halted_error(damage.detail) from None

    def _refuse_if_halted(self) -> None:
        if halt := self._store.checkpoints.halted():
            raise _halted_error(halt.reason)


def _check_extends(tree: TreeSnapshot, root: bytes, earlier: Checkpoint) -> None:
    if earlier.size > tree.size:
        raise Damaged(
            f"The log has {n_events(tree.size)}, but a signed checkpoint covers {earlier.size}."
        )
    proof = tree.hashes(merkle.consistency_path(earlier.size, tree.size))
    if not merkle.proves_consistency(earlier.size, earlier.root, proof, tree.size, root):
        raise Damaged(f"The log does not extend its checkpoint of {n_events(earlier.size)}.")


def _halted_error(reason: str) -> Unavailable:
    return Unavailable(
        "signing_halted",
        "The server has stopped signing until `ceelo audit` passes, because a check failed: "
        f"{reason}",
    )
