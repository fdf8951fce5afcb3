"""Signs the log's checkpoints, and makes the proofs that lead to them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from ceelo_es.application.processes.process import TickResult
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Damaged, Invalid, Unavailable
from ceelo_es.proof.formats import FORMAT, Bundle, Entry
from ceelo_es.store.checkpoints import LATEST_FILE, Halt
from ceelo_es.tlog import merkle
from ceelo_es.tlog.notes import Checkpoint, Signer
from projections.engine.runner import ProjectionRunner
from projections.engine.view import View
from projections.tree import TREE, hashes_of

_log = logging.getLogger("ceelo")


class Notary:
    name = "signing"
    every_seconds: float = 3

    def __init__(self, followers: ProjectionRunner, signer: Signer) -> None:
        self._followers = followers
        self._store = followers.store
        self._signer = signer
        self._signed_head = -1
        self.origin = signer.verifier.name

    def tick(self) -> TickResult:
        head = self._store.head()
        if head == self._signed_head:
            return TickResult()
        self.checkpoint()
        self._signed_head = head
        return TickResult(taken=1)

    def checkpoint(self) -> Checkpoint:
        """One that covers every acknowledged command, and extends all that was signed before."""
        kept, needed = self._store.checkpoints, None
        while True:
            self._refuse_if_halted()
            self._store.continuity.check()
            # Read before the view, which then reaches at least as far as they do.
            with self._halting_on_damage():
                filed, latest = kept.on_file(), kept.latest()
            with self._followers.view(TREE) as view, self._halting_on_damage():
                (root,) = hashes_of(view.db, [(0, view.size)])
                for earlier in {filed, latest} - {None}:
                    assert earlier
                    self._check_extends(view, root, earlier)
            needed = view.size if needed is None else needed
            if latest and latest.size >= needed and latest.origin == self.origin:
                return latest if filed == latest else self._filed(latest)
            with self._store.db.write():
                if kept.latest() != latest:
                    continue  # another process signed meanwhile
                self._refuse_if_halted()
                signed = self._signer.sign(view.size, root)
                kept.add(signed)
            return self._filed(signed)

    def consistency(self, old: int, size: int) -> list[bytes]:
        with self._followers.view(TREE) as view:
            if size > view.size:
                raise Invalid("to", f"Must be at most {view.size}, the size of the log.")
            if old > size:
                raise Invalid("from", f"Must be at most `to`, which is {size}.")
            return hashes_of(view.db, merkle.consistency_path(old, size))

    def size(self) -> int:
        with self._followers.view(TREE) as view:
            return view.size

    def size_with(self, stream: str) -> int:
        """The fewest events that a checkpoint must cover to hold all of this stream."""
        with self._followers.view(TREE) as view:
            last = view.db.value("SELECT MAX(position) FROM log WHERE stream = ?", (stream,))
        return 0 if last is None else int(last) + 1

    def bundle(self, match: str, signed: Checkpoint) -> Bundle:
        with self._followers.view(TREE, signed.size) as view:
            sql = "SELECT position, notification FROM log WHERE stream = ? AND position < ?"
            rows = view.db.rows(f"{sql} ORDER BY position", (match, view.size))
            paths = [merkle.inclusion_path(position, signed.size) for position, _ in rows]
            hashes = iter(hashes_of(view.db, (span for path in paths for span in path)))
        leaves = self._store.leaves([id for _, id in rows])
        entries = [
            Entry(position, leaves[id], [next(hashes) for _ in path])
            for (position, id), path in zip(rows, paths, strict=True)
            if id in leaves
        ]
        return Bundle(FORMAT, match, signed.text, entries)

    def _filed(self, signed: Checkpoint) -> Checkpoint:
        kept = self._store.checkpoints
        try:
            if kept.file_is_unreadable():
                _log.warning(
                    "the file %r in the data folder is empty or damaged, and is replaced from "
                    "the store",
                    LATEST_FILE,
                )
            kept.file(signed)
        except OSError as error:
            raise Unavailable(
                "store_unavailable", "The data folder cannot be written.", cause=error.strerror
            ) from error
        return signed

    def _check_extends(self, view: View, root: bytes, earlier: Checkpoint) -> None:
        if earlier.origin == self.origin:
            self._signer.verifier.open(earlier.text)
        if earlier.size > view.size:
            raise Damaged(f"The log has {n_events(view.size)}, and {earlier.size} were signed.")
        proof = hashes_of(view.db, merkle.consistency_path(earlier.size, view.size))
        if not merkle.proves_consistency(earlier.size, earlier.root, proof, view.size, root):
            raise Damaged(f"The log does not extend its checkpoint of {n_events(earlier.size)}.")

    @contextmanager
    def _halting_on_damage(self) -> Iterator[None]:
        try:
            yield
        except Damaged as damage:
            self._store.checkpoints.halt(Halt(damage.detail))
            raise _halted(damage.detail) from None

    def _refuse_if_halted(self) -> None:
        if halt := self._store.checkpoints.halted():
            raise _halted(halt.reason)


def _halted(reason: str) -> Unavailable:
    return Unavailable(
        "signing_halted",
        f"The server signs nothing until `ceelo audit` passes, because a check failed: {reason}",
    )
