"""Has the log's checkpoints cosigned. Each witness has a reactor, so that none waits for another.

A quorum must cosign one and the same checkpoint, however the log grows meanwhile. So a witness
that is behind is first given the newest checkpoint that any has cosigned, and the others go on to a
later one only when that has its quorum, or cannot get it. All that this needs is in the store, so
any number of servers take the same steps, and a step taken twice does no harm.
"""

import logging
import time
from typing import NamedTuple

from ceelo_es.application.processes.notary import Notary
from ceelo_es.application.processes.process import TickResult
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Unavailable, Unusable
from ceelo_es.store.cosignatures import Cosigned
from ceelo_es.store.migrations.missing_tables import add_cosignatures_table
from ceelo_es.store.store import Store
from ceelo_es.tlog import witness_protocol as protocol
from ceelo_es.tlog.notes import Checkpoint
from ceelo_es.tlog.policy import Policy, Witness
from ceelo_es.tlog.witness_protocol import NotCosigned, SizeConflict

_MOST_PAUSE_SECONDS = 8
_MOST_CONFLICTS = 6  # in a row. Another server's request causes one now and then

_log = logging.getLogger("ceelo")


class Standing(NamedTuple):
    name: str
    key: str
    size: int  # of the last checkpoint that it cosigned
    status: str


def check_usable(policy: Policy) -> None:
    """For a server, which must reach the witnesses."""
    for name, _, url in policy.witnesses:
        from ceelo_es import (
            bounded_http,  # late, so that a server with no witnesses never loads httpx
        )

        if not name.isprintable():
            raise Unusable(f"The policy's witness {name!r} needs a name that can be shown.")
        if url is not None and not bounded_http.is_address(url):
            raise Unusable(f"The policy's witness {name!r} needs a URL like https://example.org/w.")
    if not policy.is_met_by(it.name for it in policy.witnesses if it.url):
        raise Unusable("The policy's quorum cannot be met: too few of its witnesses have a URL.")


class Witnesses:
    def __init__(self, store: Store, notary: Notary, policy: Policy) -> None:
        self.policy, self._store, self._notary = policy, store, notary
        if policy.witnesses:
            add_cosignatures_table(store.db)
        self.clients = [WitnessClient(self, store, notary, it) for it in policy.witnesses if it.url]

    def cosigned(self) -> Cosigned:
        return self._store.cosignatures.of(self._notary.origin, self.policy)

    def standings(self, cosigned: Cosigned | None = None) -> list[Standing]:
        cosigned = cosigned or self.cosigned()
        statuses = {it.witness.name: it.status for it in self.clients}
        return [
            Standing(
                it.name,
                str(it.key),
                cosigned.size_of(it) or 0,
                statuses.get(it.name, protocol.NO_URL),
            )
            for it in self.policy.witnesses
        ]

    def witnessed(self, least_size: int = 0) -> Checkpoint:
        """The newest checkpoint that has its quorum, if it covers so many events."""
        if not self.policy.witnesses:
            raise Unavailable("not_witnessed", "This server has no witnesses.", retry_after=10)
        latest = self._notary.checkpoint()  # so that the couriers have it by the next try
        found = self._store.cosignatures.witnessed(latest.origin, self.policy)
        if not self.policy.needs_witnesses and not (found and found.size >= latest.size):
            return latest
        if found is None:
            detail = "No checkpoint has its quorum of witnesses yet."
        elif found.size < least_size:
            detail = f"A quorum of witnesses has cosigned {n_events(found.size)} of {least_size}."
        else:
            return found
        raise Unavailable("not_witnessed", detail, retry_after=2)

    def due(self, witness: Witness, cosigned: Cosigned) -> Checkpoint | None:
        """The checkpoint that this witness should cosign next, or its last if none is due."""
        front = max(cosigned.lines, default=None)
        if front is None:
            return self._store.checkpoints.latest()
        have = cosigned.lines[front].keys()
        may_yet = {it.witness.name for it in self.clients if it.is_well}
        is_awaited = not self.policy.is_met_by(have) and self.policy.is_met_by(have | may_yet)
        if witness.name not in have or is_awaited:
            return self._store.checkpoints.at(front)
        return self._store.checkpoints.latest()


class WitnessClient:
    """Carries checkpoints to one witness."""

    every_seconds = 0.5

    def __init__(
        self, witnesses: Witnesses, store: Store, notary: Notary, witness: Witness
    ) -> None:
        self.name = f"asking the witness {witness.name!r}"
        self.witness, self.status = witness, protocol.WAITING
        self._witnesses, self._store, self._notary = witnesses, store, notary
        self._stored: int | None = None  # its size by the store, at the last look
        self._old = 0  # its size by the store or, since, by its own word
        self._conflicts = 0
        self._pause_seconds, self._rests_until = 0.0, 0.0

    @property
    def is_well(self) -> bool:
        return self.status in (protocol.WAITING, protocol.OK)

    def tick(self) -> TickResult:
        cosigned = self._witnesses.cosigned()
        self._catch_up(cosigned.size_of(self.witness))
        signed = self._witnesses.due(self.witness, cosigned)
        if signed is None or signed.origin != self._notary.origin:
            return TickResult()
        # A new process asks even with nothing due, or it would not learn that it is a fork.
        is_due = signed.size != self._stored or self.status != protocol.OK
        if is_due and time.monotonic() >= self._rests_until:
            try:
                self._carry(signed)
            except NotCosigned as trouble:
                self._failed(trouble)
        return TickResult()

    def _catch_up(self, stored: int | None) -> None:
        """Another server may have got its cosignature."""
        if stored != self._stored:
            self._stored, self._old, self._conflicts = stored, stored or 0, 0

    def _carry(self, signed: Checkpoint) -> None:
        for _ in range(2):
            if self._old > signed.size:
                signed = self._notary.checkpoint()
            # A witness that is ahead is asked from size 0, to hear whether it still is.
            old = self._old if self._old <= signed.size else 0
            proof = self._notary.consistency(old, signed.size)
            try:
                line = protocol.add_checkpoint(self.witness, old, proof, signed)
            except SizeConflict as other:
                self._heard(other.size)
                continue
            self._store.cosignatures.add(signed, self._witnesses.policy, self.witness, line)
            self._stored = self._old = signed.size
            self._succeeded()
            return

    def _heard(self, size: int) -> None:
        self._old, self._conflicts = size, self._conflicts + 1
        if size > (ours := self._notary.size()):
            raise NotCosigned(
                protocol.AHEAD,
                f"It says that it cosigned {n_events(size)}, and this log has {ours}: the store "
                "has lost events, another copy of it is running, or the witness is wrong.",
            )
        if self._conflicts > _MOST_CONFLICTS:
            raise NotCosigned(protocol.WRONG, "It keeps naming another size (409).")

    def _succeeded(self) -> None:
        if not self.is_well:
            _log.warning("the witness %r cosigns again", self.witness.name)
        self.status, self._conflicts = protocol.OK, 0
        self._pause_seconds = self._rests_until = 0

    def _failed(self, trouble: NotCosigned) -> None:
        self._pause_seconds = min(2 * self._pause_seconds or 1, _MOST_PAUSE_SECONDS)
        self._rests_until = time.monotonic() + self._pause_seconds
        # Only a cosignature ends an alarm.
        if self.status not in (trouble.status, protocol.INCONSISTENT):
            self.status = trouble.status
            alarm = "ALARM: " if self.status == protocol.INCONSISTENT else ""
            _log.error(
                "%sthe witness %r is now %r. %s", alarm, self.witness.name, self.status, trouble
            )
