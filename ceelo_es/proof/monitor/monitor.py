"""One look at a server: it holds what is served to what was kept, and keeps it only if all holds.

Raises Damaged if the server is at fault, and BadAnswer if it could not be asked.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ceelo_es import atomic_files
from ceelo_es.bounded_http import BadAnswer
from ceelo_es.domain.games.phrases import all_of, counted, n_events
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.proof.monitor import evidence
from ceelo_es.proof.monitor.mirror import CHECKED_FILE, LOG_FILE, Fetched, Mirror
from ceelo_es.proof.monitor.remote import RemoteLog
from ceelo_es.proof.notices import WARNING
from ceelo_es.tlog import consistency
from ceelo_es.tlog.checkpoint_file import read_checkpoint
from ceelo_es.tlog.consistency import Proof, Prover
from ceelo_es.tlog.notes import Checkpoint, OtherKey
from ceelo_es.tlog.policy import Policy

CHECKPOINT_FILE = "checkpoint"
_LOCK_FILE = "lock"


class Seen(NamedTuple):
    checked: list[str]
    sizes: tuple[int, int]  # of the server's log, and of the part that met the policy


@contextmanager
def lock_state_folder(folder: Path) -> Iterator[None]:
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
                atomic_files.remove_drafts(folder / name)
            yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise Unusable(f"Another monitor is using {folder}.") from None
        raise Unusable(
            f"Cannot keep the monitor's state in {folder}: {error}. If the disk is sound, "
            f"delete `{_LOCK_FILE}` and `{CHECKED_FILE}` there, which are made again."
        ) from None


def look(remote: RemoteLog, policy: Policy, folder: Path) -> Seen:
    """The caller has sole use of the folder."""
    with ExitStack() as stack:
        has_copy = remote.has_token or (folder / LOG_FILE).exists()
        copy = stack.enter_context(closing(Mirror(folder, policy))) if has_copy else None
        seen = _Look(remote, policy, folder, copy).run()
    if kinds := ", ".join(evidence.kinds_saved(folder)):
        where = folder / evidence.FOLDER
        seen.checked.append(
            f"{WARNING}an earlier run failed, and left evidence in {where}: {kinds}"
        )
    return seen


class _Look:
    def __init__(
        self, remote: RemoteLog, policy: Policy, folder: Path, copy: Mirror | None
    ) -> None:
        self._remote, self._policy, self._folder, self._copy = remote, policy, folder, copy
        # The copy's checkpoint is behind the other after a run with no token.
        self._all_kept = self._read_kept()
        self._kept = self._all_kept[-1] if self._all_kept else None

    def run(self) -> Seen:
        # The latest comes first even under a quorum: no witness cosigns a fork, so a server
        # that has forked could show its last cosigned checkpoint for ever.
        latest = served = self._signed(self._remote.checkpoint())
        for kept in reversed(self._all_kept):
            self._hold_to_kept(kept, latest)
        if self._policy.needs_witnesses:
            served = self._signed(self._remote.checkpoint(witnessed=True))
            self._hold_together(latest, served)
        copy = self._copy if self._remote.has_token else None
        if copy and (copy.size < served.size or not copy.checkpoint):
            served, of_the_copy = self._extend(copy, served, max(latest, served, key=_size))
        else:
            self._keep(served)
            of_the_copy = [f"{copy.path} has no event to add"] if copy else []
        checked = [*self._policy.check(served), self._against_the_kept(served)]
        if (waiting := latest.size - served.size) > 0:
            later = counted(
                waiting, "later event extends it, and waits", "later events extend it, and wait"
            )
            checked.append(f"{later} for the quorum")
        return Seen([*checked, *of_the_copy], (max(latest.size, served.size), served.size))

    def _against_the_kept(self, served: Checkpoint) -> str:
        if self._kept is None:
            return "none was kept before, so later runs hold the server to this one"
        if self._kept.size <= served.size:
            return f"it extends the kept checkpoint of {n_events(self._kept.size)}"
        return f"the kept checkpoint of {n_events(self._kept.size)} extends it, and stays"

    def _read_kept(self) -> list[Checkpoint]:
        """Smallest first."""
        path = self._folder / CHECKPOINT_FILE
        filed = read_checkpoint(path) if path.exists() else None
        found = {it.body: it for it in (self._copy and self._copy.checkpoint, filed) if it}
        for kept in found.values():
            try:
                self._policy.key_of(kept)
            except Damaged as damage:
                raise Unusable(
                    f"What is kept in {self._folder} is damaged, or of another key. "
                    f"{damage.detail} A new key needs a new --state folder."
                ) from None
        return sorted(found.values(), key=_size)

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
            f"The server's log has shrunk: it has {n_events(latest.size)}, and {kept.size} were "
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
                f"The server does not prove that its log of {n_events(larger.size)} extends the "
                f"one of {smaller.size} that it signed."
            )
            raise self._alarm("unproved", said, new, ours, proof)
        if root not in (None, smaller.root):
            folder = evidence.save_fork(self._folder, ours, new, proof)
            raise Damaged(
                f"The server has signed two histories, with two roots at {n_events(smaller.size)}. "
                f"Nothing new was kept. The evidence is in {folder}, and anyone can check it:\n"
                f"  {evidence.compare_command(folder, self._policy.key_of(new))}"
            )

    def _extend(
        self, copy: Mirror, least: Checkpoint, held: Checkpoint
    ) -> tuple[Checkpoint, list[str]]:
        """Gives the checkpoint that the copy now ends on, and what was checked.

        The export must reach `least`. `held` is the largest checkpoint that has passed.
        """
        start = copy.size
        with ExitStack() as stack:
            with self._remote.export(start, self._policy.needs_witnesses) as (claimed, leaves):
                signed = self._signed(claimed)
                if signed.size < least.size:
                    raise BadAnswer(f"Its export has {n_events(signed.size)} of {least.size}.")
                new = stack.enter_context(closing(copy.fetch(leaves)))
            self._hold_together(held, signed)
            checked = self._check_events(copy, new, signed)
            self._keep(signed)
            copy.keep(new, signed)
        added = f"{copy.path} has {all_of(signed.size, 'event')}, {signed.size - start} of them new"
        return signed, [added, *checked]

    def _check_events(self, copy: Mirror, new: Fetched, signed: Checkpoint) -> list[str]:
        if new.tree.root() != signed.root:
            said = "The events that the server sent are not those that it signed."
            raise self._alarm("unsigned", said, signed)
        key, earliest = self._policy.key_of(signed), next(iter(self._all_kept), None)
        try:
            return copy.check(new, key, earliest)
        except Damaged as damage:
            write = partial(copy.write_with, new, signed)
            folder = evidence.save_events(self._folder, earliest, signed, write)
            raise Damaged(
                f"{damage.detail} Nothing new was kept. The evidence is in {folder}, and anyone "
                f"can check it:\n  {evidence.verify_command(folder, key)}"
            ) from None

    def _keep(self, served: Checkpoint) -> None:
        try:
            self._policy.check(served)
        except Damaged as lack:  # as when this policy asks more than the server's
            raise BadAnswer(lack.detail) from None
        if served != self._kept and served.size >= (self._kept.size if self._kept else 0):
            atomic_files.write_text(self._folder / CHECKPOINT_FILE, served.text)

    def _alarm(
        self,
        kind: str,
        said: str,
        served: Checkpoint,
        ours: Checkpoint | None = None,
        proof: Proof | None = None,
    ) -> Damaged:
        """For a failure that the files record, but cannot prove to a stranger."""
        folder = evidence.save_suspicion(self._folder, kind, ours or self._kept, served, proof)
        where = f"is in {folder}" if folder else "is not saved, since the evidence folder is full"
        return Damaged(f"{said} Nothing new was kept. What the server sent {where}.")


def _size(checkpoint: Checkpoint) -> int:
    return checkpoint.size
