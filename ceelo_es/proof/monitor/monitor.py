"""One poll of a server: checks its log against the saved state, and saves it if it passes.

A poll raises Damaged if the server is at fault, and BadResponse if it gave no usable response.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ceelo_es import atomic_files
from ceelo_es.bounded_http import BadResponse
from ceelo_es.domain.games.phrases import counted, n_events
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.proof.monitor import evidence
from ceelo_es.proof.monitor.follower import Follower
from ceelo_es.proof.monitor.known_keys import KnownKeys
from ceelo_es.proof.monitor.mirror import CHECKED_FILE, LOG_FILE, Mirror, NewLeaves
from ceelo_es.proof.monitor.remote import RemoteLog
from ceelo_es.proof.notices import WARNING
from ceelo_es.tlog import consistency
from ceelo_es.tlog.checkpoint_file import read_checkpoint
from ceelo_es.tlog.consistency import Proof, Prover
from ceelo_es.tlog.notes import Checkpoint, OtherKey
from ceelo_es.tlog.policy import Policy

CHECKPOINT_FILE = "checkpoint"
LOCK_FILE = "lock"


class FolderInUse(Unusable):
    """Another process holds the state folder's lock."""


class OtherLog(Unusable):
    """A saved checkpoint is not signed by any trusted key."""


class PollResult(NamedTuple):
    checked: list[str]
    # These are the sizes of the server's log and of the part that meets the policy.
    sizes: tuple[int, int]


@contextmanager
def lock_state_folder(folder: Path) -> Iterator[None]:
    """Keeps other monitors out. An SQLite lock is portable, and it ends with the process."""
    if (folder / "signing.key").exists():
        raise Unusable(f"{folder} is a server's data folder. Give --state a folder of its own.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Unusable(f"Cannot create the folder {folder}: {error.strerror}.") from None
    try:
        with closing(sqlite3.connect(folder / LOCK_FILE, timeout=0)) as lock:
            lock.execute("PRAGMA journal_mode=OFF")
            lock.execute("BEGIN EXCLUSIVE")
            for name in (CHECKPOINT_FILE, LOG_FILE):
                atomic_files.remove_drafts(folder / name)
            yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise FolderInUse(f"Another monitor is using {folder}.") from None
        raise Unusable(
            f"Cannot save the monitor's state in {folder}: {error}. If the disk is healthy, "
            f"delete `{LOCK_FILE}` and `{CHECKED_FILE}` there. The monitor will recreate them."
        ) from None


def poll(
    remote: RemoteLog, policy: Policy, folder: Path, follower: Follower | None = None
) -> PollResult:
    """Polls the server once. The caller must hold `lock_state_folder`."""
    keys = KnownKeys(policy, remote, folder)
    with ExitStack() as stack:
        has_mirror = remote.has_token or (folder / LOG_FILE).exists()
        mirror = (
            stack.enter_context(closing(Mirror(folder, keys, follower))) if has_mirror else None
        )
        result = _Poll(remote, keys, folder, mirror, follower).run()
    if kinds := ", ".join(evidence.kinds_saved(folder)):
        where = folder / evidence.FOLDER
        result.checked.append(
            f"{WARNING}an earlier run failed, and left evidence in {where}: {kinds}"
        )
    return result


def saved_checkpoints(
    folder: Path, keys: KnownKeys, mirror: Mirror | None, follower: Follower | None
) -> list[Checkpoint]:
    """Returns the checkpoints that the log must extend, smallest first."""
    path = folder / CHECKPOINT_FILE
    from_file = read_checkpoint(path) if path.exists() else None
    candidates = (follower and follower.checkpoint, mirror and mirror.checkpoint, from_file)
    found = {checkpoint.body: checkpoint for checkpoint in candidates if checkpoint}
    for saved in found.values():
        keys.learn_key_of(saved)
        try:
            keys.all.key_of(saved)
        except Damaged as damage:
            raise OtherLog(
                f"The checkpoint kept in {folder} is damaged, or is signed by another "
                f"key. {damage.detail} The key of a restored store needs a new --state folder."
            ) from None
    return sorted(found.values(), key=_size)


class _Poll:
    def __init__(
        self,
        remote: RemoteLog,
        keys: KnownKeys,
        folder: Path,
        mirror: Mirror | None,
        follower: Follower | None,
    ) -> None:
        self._remote, self._keys, self._folder, self._mirror = remote, keys, folder, mirror
        # After a run with no token, the mirror's checkpoint is behind the checkpoint file.
        self._all_saved = saved_checkpoints(folder, keys, mirror, follower)
        self._saved = self._all_saved[-1] if self._all_saved else None
        self._fresh_start = "a new file" if follower else "a new --state folder"

    @property
    def _policy(self) -> Policy:
        return self._keys.all

    def run(self) -> PollResult:
        # The latest checkpoint is checked even under a quorum. No witness cosigns a fork, so a
        # server that has forked could otherwise show its last cosigned checkpoint forever.
        latest = served = self._verify_signatures(self._remote.checkpoint())
        for saved in reversed(self._all_saved):
            self._check_extends(saved, latest)
        if self._policy.needs_witnesses:
            served = self._verify_signatures(self._remote.checkpoint(witnessed=True))
            self._check_consistent(latest, served)
        mirror = self._mirror if self._remote.has_token else None
        if mirror and (mirror.size < served.size or not mirror.checkpoint):
            served, mirror_lines = self._extend_mirror(
                mirror, served, max(latest, served, key=_size)
            )
        else:
            self._save_checkpoint(served)
            mirror_lines = (
                [f"{mirror.path} needs no new events, so none were downloaded or checked"]
                if mirror
                else []
            )
        checked = [*self._policy.check(served), self._describe_growth(served)]
        checked += self._keys.describe_rotation(self._saved, served)
        if (waiting := latest.size - served.size) > 0:
            later = counted(
                waiting,
                "later event extends that checkpoint, and waits",
                "later events extend that checkpoint, and wait",
            )
            checked.append(f"{later} for the quorum of witnesses")
        return PollResult([*checked, *mirror_lines], (max(latest.size, served.size), served.size))

    def _describe_growth(self, served: Checkpoint) -> str:
        if self._saved is None:
            return (
                "no checkpoint was kept before, so this one is now kept, and later runs will "
                "check that the log extends it"
            )
        if self._saved.size <= served.size:
            return (
                f"the log extends the kept checkpoint of {n_events(self._saved.size)}: it only "
                "adds to that history"
            )
        return (
            f"the kept checkpoint of {n_events(self._saved.size)} extends this older one, so it "
            "is not replaced"
        )

    def _verify_signatures(self, served: Checkpoint) -> Checkpoint:
        """Verifies a checkpoint, and drops unknown keys' signatures, which can be any size."""
        try:
            if self._saved and served.origin != self._saved.origin:
                raise OtherKey(f"The server now signs as {served.origin[:200]!r}.")
            key = self._keys.current_key_of(served)
            cosignatures = [found.line for found in self._policy.cosignatures(served).values()]
        except OtherKey as other:
            raise self._alarm(
                "key",
                f"The server's key is not the one given. {other.detail} Ask the operator why: a "
                f"restore from a backup changes the key, and that key needs {self._fresh_start}.",
                served,
            ) from None
        except Damaged as damage:
            raise self._alarm("signature", damage.detail, served) from None
        lines = "".join([key.line(key.signatures_on(served)[0]), *cosignatures])
        return Checkpoint.parse(f"{served.body}\n{lines}")

    def _check_extends(self, saved: Checkpoint, latest: Checkpoint) -> None:
        if latest.size >= saved.size:
            self._check_consistent(saved, latest)
            return
        if self._mirror and (mirrored := self._mirror.checkpoint) and mirrored.size >= latest.size:
            self._check_consistent(mirrored, latest, self._mirror.consistency)
        raise self._alarm(
            "shorter",
            f"The server's log has shrunk: it has {n_events(latest.size)}, but an earlier "
            f"checkpoint covers {saved.size}. The log was truncated, or this is an older copy or "
            "a fork. If it is a fork, another run can prove that once the log has grown past "
            f"{saved.size}.",
            latest,
        )

    def _check_consistent(
        self, ours: Checkpoint, new: Checkpoint, local: Prover | None = None
    ) -> None:
        """Requires a proof that the larger extends the smaller, from `local` or the server."""
        smaller, larger = sorted((ours, new), key=_size)
        root, proof = consistency.prove_root(local or self._remote.consistency, smaller, larger)
        if root is None and not local:
            message = (
                f"The server does not prove that its log of {n_events(larger.size)} extends its "
                f"signed checkpoint of {n_events(smaller.size)}."
            )
            raise self._alarm("unproved", message, new, ours, proof)
        if root not in (None, smaller.root):
            folder = evidence.save_fork(self._folder, ours, new, proof)
            raise Damaged(
                "The server has signed two histories, with different root hashes for the first "
                f"{n_events(smaller.size)}. The kept checkpoint was not updated. The evidence is "
                f"in {folder}, and anyone can check it:\n  "
                f"{evidence.compare_command(folder, self._policy.key_of(new))}"
            )

    def _extend_mirror(
        self, mirror: Mirror, minimum: Checkpoint, verified: Checkpoint
    ) -> tuple[Checkpoint, list[str]]:
        """Fetches new events. Returns the mirror's new checkpoint, and what was checked.

        The export must be at least as long as `minimum`. `verified` is the largest checkpoint that
        has passed so far.
        """
        start = mirror.size
        with ExitStack() as stack:
            with self._remote.export(start, self._policy.needs_witnesses) as (claimed, leaves):
                signed = self._verify_signatures(claimed)
                if signed.size < minimum.size:
                    raise BadResponse(
                        f"The server's export has only {n_events(signed.size)}, but its "
                        f"checkpoint covered {minimum.size}."
                    )
                new = stack.enter_context(closing(mirror.fetch(leaves, signed.size)))
            self._check_consistent(verified, signed)
            checked = self._check_events(mirror, new, signed)
            self._save_checkpoint(signed)
            mirror.append(new, signed)
        added = (
            f"{mirror.path} is a complete copy of the log's {n_events(signed.size)}, "
            f"{signed.size - start:,} of them new"
        )
        return signed, [added, *checked]

    def _check_events(self, mirror: Mirror, new: NewLeaves, signed: Checkpoint) -> list[str]:
        if new.tree.root() != signed.root:
            message = "The events that the server sent are not those that it signed."
            raise self._alarm("unsigned", message, signed)
        key, earliest = self._policy.key_of(signed), next(iter(self._all_saved), None)
        try:
            return mirror.check(key, earliest)
        except Damaged as damage:
            write = partial(mirror.write_export, new, signed)
            folder = evidence.save_events(self._folder, earliest, signed, write)
            raise Damaged(
                f"{damage.detail} The kept checkpoint was not updated. The evidence is in "
                f"{folder}, and anyone can check it:\n  {evidence.verify_command(folder, key)}"
            ) from None

    def _save_checkpoint(self, served: Checkpoint) -> None:
        try:
            self._policy.check(served)
        except Damaged as error:
            # This happens when our policy asks for more witnesses than the server's does.
            raise BadResponse(error.detail) from None
        if served != self._saved and served.size >= (self._saved.size if self._saved else 0):
            atomic_files.write_text(self._folder / CHECKPOINT_FILE, served.text)

    def _alarm(
        self,
        kind: str,
        message: str,
        served: Checkpoint,
        ours: Checkpoint | None = None,
        proof: Proof | None = None,
    ) -> Damaged:
        """Saves and describes a failure that the files record but cannot prove to a third party."""
        folder = evidence.save_suspicion(self._folder, kind, ours or self._saved, served, proof)
        where = f"is in {folder}" if folder else "is not saved, since the evidence folder is full"
        return Damaged(
            f"{message} The kept checkpoint was not updated. What the server sent {where}."
        )


def _size(checkpoint: Checkpoint) -> int:
    return checkpoint.size
