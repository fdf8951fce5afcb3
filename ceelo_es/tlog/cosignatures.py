"""A witness's signature on a checkpoint (C2SP tlog-cosignature), with Ed25519."""

from dataclasses import dataclass
from typing import NamedTuple

from ceelo_es.errors import Damaged
from ceelo_es.tlog.notes import Checkpoint, NoteKey

_TIME_BYTES = 8


class Cosignature(NamedTuple):
    seconds: int  # the witness's time, since 1970
    line: str  # as it stands under a checkpoint


@dataclass(frozen=True)
class WitnessKey(NoteKey):
    kind = b"\x04"

    def cosignature_on(self, checkpoint: Checkpoint) -> Cosignature | None:
        """None if it has none by this key. Raises Damaged if it has a false one."""
        found = None
        for signature in self.signatures_on(checkpoint):
            seconds = int.from_bytes(signature[:_TIME_BYTES])
            message = f"cosignature/v1\ntime {seconds}\n{checkpoint.body}"
            if seconds >= 2**63 or not self.verifies(signature[_TIME_BYTES:], message):
                raise Damaged(f"The cosignature of {self.name!r} does not match the checkpoint.")
            found = Cosignature(seconds, self.line(signature))
        return found
