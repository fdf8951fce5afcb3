"""Getting the log's checkpoints cosigned by witnesses.

Each witness has its own process, so a slow witness delays no other.

A quorum must cosign the same checkpoint, even while the log grows. A witness that is behind is
therefore first sent the newest checkpoint that any witness has cosigned. The others move on to a
later one only when that checkpoint has its quorum, or cannot get it. All the state for this is in
the store, so any number of servers take the same steps, and repeating a step is harmless.
"""

import logging
import time
from typing import NamedTuple

from ceelo_es.application.processes.notary import Notary
from ceelo_es.application.processes.process import TickResult
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Refusal, Unavailable, Unusable
from ceelo_es.store.cosignatures import Cosigned
from ceelo_es.store.migrations.missing_tables import add_cosignatures_table
from ceelo_es.store.store import Store
from ceelo_es.store.witness_turns import WitnessTurns
from ceelo_es.tlog import witness_protocol as protocol
from ceelo_es.tlog.notes import Checkpoint
from ceelo_es.tlog.policy import Policy, Witness
from ceelo_es.tlog.witness_protocol import NotCosigned, SizeConflict

_MAX_BACKOFF_SECONDS = 8
# This limits consecutive conflicts. Another server's request causes a single one now and then.
_MAX_CONFLICTS = 6

_log = logging.getLogger("ceelo")


class WitnessStatus(NamedTuple):
    name: str
    key: str
    size: int  # The size of the last checkpoint that the witness cosigned.
    status: str


def check_usable(policy: Policy) -> None:
    """Raises Unusable unless the policy has valid URLs for a quorum of its witnesses."""
    for name, _, url in policy.witnesses:
        # Importing here means that a server with no witnesses never loads httpx.
        from ceelo_es import network

        if not name.isprintable():
            raise Unusable(
                f"The name of the policy's witness {name!r} must have only printable characters."
            )
        if url is None:
            continue
        if not network.is_address(url):
            raise Unusable(f"The policy's witness {name!r} needs a URL like https://example.org/w.")
        network.http_client(url).close()  # This refuses a bad proxy or certificate variable.
    if not policy.is_met_by(it.name for it in policy.witnesses if it.url):
        raise Unusable("The policy's quorum cannot be met: too few of its witnesses have a URL.")


class Witnesses:
    def __init__(self, store: Store, notary: Notary, policy: Policy, interval: float) -> None:
        """`interval` is the least number of seconds between two requests to one witness."""
        self.policy, self._store, self._notary = policy, store, notary
        if policy.witnesses:
            add_cosignatures_table(store.db)
        self.clients = [
            WitnessClient(self, store, notary, it, interval) for it in policy.witnesses if it.url
        ]

    def cosigned(self) -> Cosigned:
        return self._store.cosignatures.of(self._notary.origin, self.policy)

    def standings(self, cosigned: Cosigned | None = None) -> list[WitnessStatus]:
        cosigned = cosigned or self.cosigned()
        statuses = {it.witness.name: it.status for it in self.clients}
        return [
            WitnessStatus(
                it.name,
                str(it.key),
                cosigned.size_of(it) or 0,
                statuses.get(it.name, protocol.NO_URL),
            )
            for it in self.policy.witnesses
        ]

    def witnessed(self, min_size: int = 0) -> Checkpoint:
        """Returns the newest checkpoint that has its quorum, if it covers `min_size` events."""
        if not self.policy.witnesses:
            raise Refusal("no_witnesses", "This server has no witnesses. Ask without `witnessed`.")
        # Signing now lets the witnesses cosign before the caller retries.
        latest = self._notary.checkpoint()
        found = self._store.cosignatures.witnessed(latest.origin, self.policy)
        if found and not self._notary.is_by_current_key(found):
            found = None  # A verifier who has the new key would refuse it.
        if not self.policy.needs_witnesses and not (found and found.size >= latest.size):
            return latest
        if found is None:
            detail = "No checkpoint has its quorum of witnesses yet."
        elif found.size < min_size:
            detail = (
                f"A quorum of witnesses has cosigned only {n_events(found.size)} so far, and this "
                f"request needs {min_size}. Retry shortly."
            )
        else:
            return found
        raise Unavailable("not_witnessed", detail, retry_after=2)

    def next_checkpoint(self, witness: Witness, cosigned: Cosigned) -> Checkpoint | None:
        """Returns the checkpoint to send to the witness. It may have cosigned that one already."""
        newest_size = max(cosigned.lines, default=None)
        if newest_size is None:
            return self._store.checkpoints.latest()
        cosigners = cosigned.lines[newest_size].keys()
        healthy = {it.witness.name for it in self.clients if it.is_healthy}
        can_get_quorum = self.policy.is_met_by(cosigners | healthy)
        awaits_quorum = can_get_quorum and not self.policy.is_met_by(cosigners)
        if witness.name not in cosigners or awaits_quorum:
            newest = self._store.checkpoints.at(newest_size)
            if newest and self._notary.is_by_current_key(newest):
                return newest
        return self._store.checkpoints.latest()


class WitnessClient:
    """The process that sends checkpoints to one witness, and stores its cosignatures."""

    every_seconds = 0.5

    def __init__(
        self, witnesses: Witnesses, store: Store, notary: Notary, witness: Witness, interval: float
    ) -> None:
        self.name = f"asking the witness {witness.name!r}"
        self.witness, self.status = witness, protocol.WAITING
        self._witnesses, self._store, self._notary = witnesses, store, notary
        self._turns = WitnessTurns(store.db, store.time, witness, interval)
        # The size that the witness last cosigned, according to the store at the last tick.
        self._stored_size: int | None = None
        # The size from which to prove consistency. It is the stored size, unless the witness has
        # since reported another.
        self._old_size = 0
        self._conflicts = 0
        self._backoff_seconds, self._retry_at = 0.0, 0.0

    @property
    def is_healthy(self) -> bool:
        return self.status in (protocol.WAITING, protocol.OK)

    def tick(self) -> TickResult:
        cosigned = self._witnesses.cosigned()
        self._sync_with_store(cosigned.size_of(self.witness))
        signed = self._witnesses.next_checkpoint(self.witness, cosigned)
        if signed is None or signed.origin != self._notary.origin:
            return TickResult()
        # A new process asks even if nothing is due, to learn whether its log is a fork.
        is_due = signed.size != self._stored_size or self.status != protocol.OK
        if is_due and time.monotonic() >= self._retry_at and self._turns.is_due():
            try:
                self._request_cosignature(signed)
            except NotCosigned as error:
                self._on_failure(error)
        return TickResult()

    def _sync_with_store(self, stored_size: int | None) -> None:
        """Takes note of any cosignature that another server got from this witness."""
        if stored_size != self._stored_size:
            self._stored_size, self._old_size, self._conflicts = stored_size, stored_size or 0, 0

    def _request_cosignature(self, signed: Checkpoint) -> None:
        for _ in range(2):
            if self._old_size > signed.size:
                signed = self._notary.checkpoint()
            # A witness that is ahead is asked from size 0, to learn whether it still is.
            old = self._old_size if self._old_size <= signed.size else 0
            proof = self._notary.consistency(old, signed.size)
            if not self._turns.take():
                return
            try:
                line = protocol.add_checkpoint(self.witness, old, proof, signed)
            except SizeConflict as conflict:
                self._on_conflict(conflict.size)
                continue
            self._store.cosignatures.add(signed, self._witnesses.policy, self.witness, line)
            self._stored_size = self._old_size = signed.size
            self._on_success()
            return

    def _on_conflict(self, size: int) -> None:
        self._old_size, self._conflicts = size, self._conflicts + 1
        if size > (ours := self._notary.size()):
            raise NotCosigned(
                protocol.AHEAD,
                f"The witness says that it cosigned {n_events(size)}, but this log has only "
                f"{ours}: the store has lost events, another copy of the store is running, or the "
                "witness is wrong.",
            )
        if self._conflicts > _MAX_CONFLICTS:
            raise NotCosigned(
                protocol.WRONG,
                "The witness keeps reporting a different size for its last checkpoint (409).",
            )

    def _on_success(self) -> None:
        if not self.is_healthy:
            _log.warning("the witness %r is cosigning again", self.witness.name)
        self.status, self._conflicts = protocol.OK, 0
        self._backoff_seconds = self._retry_at = 0

    def _on_failure(self, error: NotCosigned) -> None:
        if error.retry_after:
            self._turns.pause(error.retry_after)
        self._backoff_seconds = min(2 * self._backoff_seconds or 1, _MAX_BACKOFF_SECONDS)
        self._retry_at = time.monotonic() + self._backoff_seconds
        # Only a new cosignature clears an alarm.
        if self.status not in (error.status, protocol.INCONSISTENT):
            self.status = error.status
            alarm = "ALARM: " if self.status == protocol.INCONSISTENT else ""
            _log.error(
                "%sthe witness %r is now %r. %s", alarm, self.witness.name, self.status, error
            )
