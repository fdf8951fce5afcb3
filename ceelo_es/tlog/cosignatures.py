"""A witness's signature on a checkpoint (C2SP tlog-cosignature), with Ed25519."""

from dataclasses import dataclass
from typing import NamedTuple

from ceelo_es.errors import Damaged
from ceelo_es.tlog.notes import Checkpoint, NoteKey

_TIME_BYTES = 8


class Cosignature(NamedTuple):
    seconds: int  # The witness's clock, as a Unix timestamp.
    line: str  # The signature line, as it appears under a checkpoint.


@dataclass(frozen=True)
class WitnessKey(NoteKey):
    kind = b"\x04"

    def cosignature_on(self, checkpoint: Checkpoint) -> Cosignature | None:
        """Returns this key's cosignature, or None if there is none.

        An invalid one raises Damaged.
        """
        found = None
        for signature in self.signatures_on(checkpoint):
            seconds = int.from_bytes(signature[:_TIME_BYTES])
            message = f"cosignature/v1\ntime {seconds}\n{checkpoint.body}"
            if seconds >= 2**63 or not self.verifies(signature[_TIME_BYTES:], message):
                raise Damaged(f"The cosignature of {self.name!r} does not match the checkpoint.")
            found = Cosignature(seconds, self.line(signature))
        return found
