"""A policy says whose signatures a checkpoint needs: a log's, and a quorum of witnesses'."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ceelo_es.domain.games.phrases import n_events
from ceelo_es.domain.times import SECOND, from_micros, to_the_second
from ceelo_es.errors import Damaged
from ceelo_es.tlog.cosignatures import Cosignature, WitnessKey
from ceelo_es.tlog.notes import Checkpoint, VerifierKey

NO_QUORUM = "none"
_MAX_TIMESTAMP = 253_402_300_799  # This is the end of the year 9999, where `datetime` stops.


class Witness(NamedTuple):
    name: str  # This is the name in the policy. The key has a name of its own.
    key: WitnessKey
    url: str | None = None


class WitnessGroup(NamedTuple):
    threshold: int
    members: tuple[str, ...]


@dataclass(frozen=True)
class Policy:
    """The trusted logs and witnesses. A bare key is a policy with one log and no quorum."""

    logs: tuple[VerifierKey, ...] = ()
    witnesses: tuple[Witness, ...] = ()
    # Each group comes after the groups that are its members, so one pass evaluates them all.
    groups: Mapping[str, WitnessGroup] = field(default_factory=dict)
    quorum: str = NO_QUORUM

    @property
    def needs_witnesses(self) -> bool:
        return self.quorum != NO_QUORUM

    def with_logs(self, keys: Iterable[VerifierKey]) -> "Policy":
        """Returns a policy that trusts these keys of logs as well."""
        return replace(self, logs=tuple(dict.fromkeys((*self.logs, *keys))))

    def is_met_by(self, witnesses: Iterable[str]) -> bool:
        agreed = {NO_QUORUM, *witnesses}
        for name, group in self.groups.items():
            if len(agreed.intersection(group.members)) >= group.threshold:
                agreed.add(name)
        return self.quorum in agreed

    def key_of(self, checkpoint: Checkpoint) -> VerifierKey:
        """Returns the log key that signed the checkpoint, or raises Damaged if none did."""
        named = [key for key in self.logs if key.name == checkpoint.origin]
        key = next((key for key in named if key.signatures_on(checkpoint)), [*named, *self.logs][0])
        key.open(checkpoint.text)
        return key

    def lacks_key_of(self, checkpoint: Checkpoint) -> bool:
        """Returns whether the checkpoint is of a trusted log, but from another of its keys."""
        named = [key for key in self.logs if key.name == checkpoint.origin]
        return bool(named) and not any(key.signatures_on(checkpoint) for key in named)

    def cosignatures(self, checkpoint: Checkpoint) -> dict[str, Cosignature]:
        found = {witness.name: witness.key.cosignature_on(checkpoint) for witness in self.witnesses}
        return {name: cosignature for name, cosignature in found.items() if cosignature}

    def check(self, checkpoint: Checkpoint) -> list[str]:
        """Returns lines that say who signed the checkpoint.

        Raises Damaged if the policy is unmet.
        """
        key = self.key_of(checkpoint)
        cosigned = self.cosignatures(checkpoint)
        if not self.is_met_by(cosigned):
            missing = [witness.name for witness in self.witnesses if witness.name not in cosigned]
            hint = (
                ""
                if cosigned
                else " To get the cosignatures, download the file with witnessed=true."
            )
            raise Damaged(
                f"The checkpoint of {n_events(checkpoint.size)} lacks the policy's quorum of "
                f"witnesses: it is not cosigned by {format_witnesses(missing)}.{hint}"
            )
        lines = [
            f"the checkpoint (a hash of the log's first {n_events(checkpoint.size)}) is signed by "
            f"the log key {key.name_and_id}"
        ]
        if cosigned:
            latest = min(
                max(cosignature.seconds for cosignature in cosigned.values()), _MAX_TIMESTAMP
            )
            lines.append(
                "the checkpoint has the policy's quorum of witnesses: it is cosigned by "
                f"{format_witnesses(cosigned)}, most recently at "
                f"{to_the_second(from_micros(latest * SECOND))}"
            )
        return lines


def format_witnesses(witnesses: Collection[str]) -> str:
    return ", ".join(map(repr, witnesses)) or "no witness"
