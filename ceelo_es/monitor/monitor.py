"""One look at a server: it holds what is served to what was kept, and keeps it only if all holds.

Raises Damaged if the server is at fault, and BadAnswer if it could not be asked.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from ceelo_es.errors import Damaged, Unusable
from ceelo_es.monitor import evidence
from ceelo_es.monitor.copy import LOG_FILE, Copy, Fetched
from ceelo_es.monitor.remote import RemoteLog
from ceelo_es.proof import consistency, files
from ceelo_es.proof.consistency import Proof, Prover
from ceelo_es.proof.notes import Checkpoint, OtherKey
from ceelo_es.proof.notices import WARNING
from ceelo_es.proof.policy import Policy
from ceelo_es.store import disk
from ceelo_es.wary_http import BadAnswer

CHECKPOINT_FILE = "checkpoint"
_LOCK_FILE = "lock"


@contextmanager
def sole_use_of(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with the process."""
    if (folder / "signing.key").exists():
        raise Unusable(f"{folder} is a server's data folder. Give --state a folder of its own.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Unusable(f"Cannot make the folder {folder}: {error.strerror}.") from None
    try:
        with closing(sqlite3.connect(folder / _LOCK_FILE, timeout=0)) as lock:
            lock.execute("PRAGMA journal_mode=OFF")
            lock.execute("BEGIN EXCLUSIVE")
            for name in (CHECKPOINT_FILE, LOG_FILE):
                disk.remove_drafts(folder / name)
            yield
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise Unusable(f"Another monitor is using {folder}.") from None
        raise Unusable(f"Cannot keep the monitor's state in {folder}: {error}.") from None


def look(remote: RemoteLog, policy: Policy, folder: Path) -> list[str]:
    """Tells what was checked. The caller has sole use of the folder."""
    with ExitStack() as stack:
        copy = stack.enter_context(closing(Copy(folder, policy))) if remote.has_token else None
        checked = _Look(remote, policy, folder, copy).run()
    if earlier := evidence.saved(folder):
        where = folder / evidence.FOLDER
        checked.append(f"{WARNING}an earlier run failed, and left {', '.join(earlier)} in {where}")
    return checked


class _Look:
    def __init__(self, remote: RemoteLog, policy: Policy, folder: Path, copy: Copy | None) -> None:
        self._remote, self._policy, self._folder, self._copy = remote, policy, folder, copy
        self._kept = self._read_kept()

    def run(self) -> list[str]:
        kept, policy = self._kept, self._policy
        # The latest comes first even under a quorum: no witness cosigns a fork, so a server
        # that has forked could show its last cosigned checkpoint for ever.
        latest = served = self._signed(self._remote.checkpoint())
        if kept:
            self._hold_to_kept(kept, latest)
        if policy.needs_witnesses:
            served = self._signed(self._remote.checkpoint(witnessed=True))
            self._hold_together(latest, served)
        if self._copy and (self._copy.size < served.size or not self._copy.checkpoint):
            served, of_the_copy = self._extend(self._copy, max(latest, served, key=_size))
        else:
            self._keep(served)
            of_the_copy = [f"{self._copy.path} has no event to add"] if self._copy else []
        checked = policy.check(served)
        if kept and kept.size <= served.size:
            checked.append(f"it extends the kept checkpoint of {kept.size} events")
        elif kept:
            checked.append(f"the kept checkpoint of {kept.size} events extends it, and stays")
        else:
            checked.append("none was kept before, so later runs hold the server to this one")
        if latest.size > served.size:
            waiting = latest.size - served.size
            checked.append(f"{waiting} later events extend it, and wait for the quorum")
        return [*checked, *of_the_copy]

    def _read_kept(self) -> Checkpoint | None:
        path = self._folder / CHECKPOINT_FILE
        filed = files.read_checkpoint(path) if path.exists() else None
        found = [it for it in (filed, self._copy and self._copy.checkpoint) if it]
        for kept in found:
            try:
                self._policy.key_of(kept)
            except Damaged as damage:
                raise Unusable(
                    f"What is kept in {self._folder} is damaged, or of another key. "
                    f"{damage.detail} A new key needs a new --state folder."
                ) from None
        return max(found, key=_size, default=None)

    def _signed(self, served: Checkpoint) -> Checkpoint:
        """Without the signatures that mean nothing here, which could be any size."""
        try:
            if self._kept and served.origin != self._kept.origin:
                raise OtherKey(f"It now signs as {served.origin[:200]!r}.")
            key = self._policy.key_of(served)
            cosignatures = [it.line for it in self._policy.cosignatures(served).values()]
        except OtherKey as other:
            raise self._alarm(
                "key",
                f"The server's key is not the one given. {other.detail} If the log's key has "
                "changed, the auditor's guide says what to do.",
                served,
            ) from None
        except Damaged as damage:
            raise self._alarm("signature", damage.detail, served) from None
        lines = "".join([key.line(key.signatures_on(served)[0]), *cosignatures])
        return Checkpoint.parse(f"{served.body}\n{lines}")

    def _hold_to_kept(self, kept: Checkpoint, latest: Checkpoint) -> None:
        if latest.size >= kept.size:
            self._hold_together(kept, latest)
            return
        if self._copy and (copied := self._copy.checkpoint) and copied.size >= latest.size:
            self._hold_together(copied, latest, self._copy.consistency)
        raise self._alarm(
            "shorter",
            f"The server's log has shrunk: it has {latest.size} events, and {kept.size} were "
            "signed. It was cut, or this is an older copy or a fork. Once it has grown past "
            f"{kept.size}, another run can prove a fork.",
            latest,
        )

    def _hold_together(self, ours: Checkpoint, new: Checkpoint, own: Prover | None = None) -> None:
        """The server must prove that the larger extends the smaller, unless our `own` copy can."""
        smaller, larger = sorted((ours, new), key=_size)
        root, proof = consistency.ask(own or self._remote.consistency, smaller, larger)
        if root is None and not own:
            said = (
                f"The server does not prove that its log of {larger.size} events extends the "
                f"one of {smaller.size} that it signed."
            )
            raise self._alarm("unproved", said, new, ours, proof)
        if root not in (None, smaller.root):
            folder = evidence.save(self._folder, "fork", ours, new, proof)
            raise Damaged(
                f"The server has signed two histories, with two roots at {smaller.size} events. "
                f"Nothing new was kept. The evidence is in {folder}, and anyone can check it:\n"
                f"  {evidence.compare_command(folder, self._policy.key_of(new))}"
            )

    def _extend(self, copy: Copy, held: Checkpoint) -> tuple[Checkpoint, list[str]]:
        """Gives the checkpoint that the copy now ends on, and what was checked."""
        start = copy.size
        with ExitStack() as stack:
            with self._remote.export(start, self._policy.needs_witnesses) as (claimed, leaves):
                signed = self._signed(claimed)
                if signed.size < start:
                    raise BadAnswer(f"Its export ends before position {start}.")
                new = stack.enter_context(closing(copy.fetch(leaves)))
            self._hold_together(held, signed)
            checked = self._check_events(copy, new, signed)
            self._keep(signed)
            copy.keep(new, signed)
        added = f"{copy.path} has all {signed.size} events, {signed.size - start} of them new"
        return signed, [added, *checked]

    def _check_events(self, copy: Copy, new: Fetched, signed: Checkpoint) -> list[str]:
        if new.tree.root() != signed.root:
            said = "The events that the server sent are not those that it signed."
            raise self._alarm("unsigned", said, signed)
        key = self._policy.key_of(signed)
        try:
            return copy.check(new, key)
        except Damaged as damage:
            write = partial(copy.write_with, new, signed)
            folder = evidence.save(self._folder, "events", self._kept, signed, None, write)
            raise Damaged(
                f"{damage.detail} Nothing new was kept. The evidence is in {folder}, and anyone "
                f"can check it:\n  {evidence.verify_command(folder, key)}"
            ) from None

    def _keep(self, served: Checkpoint) -> None:
        try:
            self._policy.check(served)
        except Damaged as damage:
            raise self._alarm("unwitnessed", damage.detail, served) from None
        if served != self._kept and served.size >= (self._kept.size if self._kept else 0):
            disk.write_text(self._folder / CHECKPOINT_FILE, served.text)

    def _alarm(
        self,
        kind: str,
        said: str,
        served: Checkpoint,
        ours: Checkpoint | None = None,
        proof: Proof | None = None,
    ) -> Damaged:
        """For a failure that the files record, but cannot prove to a stranger."""
        folder = evidence.save(self._folder, kind, ours or self._kept, served, proof)
        return Damaged(f"{said} Nothing new was kept. What the server sent is in {folder}.")


def _size(checkpoint: Checkpoint) -> int:
    return checkpoint.size
