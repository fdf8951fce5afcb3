"""The keys of the monitored log: those that the user gave, and those linked by handovers."""

from pathlib import Path
from typing import Protocol

from ceelo_es.proof import trust
from ceelo_es.proof.monitor import evidence
from ceelo_es.proof.notices import NOTICE
from ceelo_es.tlog import handovers
from ceelo_es.tlog.notes import Checkpoint, OtherKey, VerifierKey
from ceelo_es.tlog.policy import Policy


class HandoverSource(Protocol):
    """A server, or an export."""

    def handovers(self) -> list[str]: ...


class KnownKeys:
    """The handovers are saved, so a server cannot take a rotation back by withholding them."""

    def __init__(self, given: Policy, source: HandoverSource, folder: Path) -> None:
        self._given, self._source, self._file = given, source, folder / evidence.HANDOVERS_FILE
        self._adopt(evidence.handovers_beside(self._file))

    def learn_key_of(self, checkpoint: Checkpoint) -> None:
        """Asks the source for its handovers, if an unknown key of this log has signed."""
        if self.all.lacks_key_of(checkpoint):
            known = self.notes
            # The source's list comes first, because it has the whole chain in order.
            self._adopt([*self._source.handovers(), *known])
            if self.notes != known:
                evidence.write_handovers(self._file, self.notes)

    def current_key_of(self, served: Checkpoint) -> VerifierKey:
        """Raises Damaged unless a trusted key has signed, and one that is still in force."""
        self.learn_key_of(served)
        key = self.all.key_of(served)
        if key in self._retired:
            raise OtherKey(f"It signs with {key}, which it has already replaced.")
        return key

    def describe_rotation(self, saved: Checkpoint | None, served: Checkpoint) -> list[str]:
        if warning := trust.describe_successor(self._given, self.all, served):
            return warning
        if saved and (old := self.all.key_of(saved)) != (new := self.all.key_of(served)):
            return [
                f"{NOTICE}since the last run, the operator has rotated (replaced) the log's "
                f"signing key. The old key {old} signed the change to the new key {new}"
            ]
        return []

    def _adopt(self, notes: list[str]) -> None:
        self.all = trust.with_related_keys(self._given, notes)
        linked = [it for it in handovers.valid_handovers(notes) if it.old in self.all.logs]
        self.notes = [handover.text for handover in linked]
        self._retired = {handover.old for handover in linked}
