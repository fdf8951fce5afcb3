"""Whose signatures a checkpoint needs: a log's, and those of a quorum of witnesses."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ceelo_es.domain.games.phrases import n_events
from ceelo_es.domain.times import SECOND, from_micros, to_the_second
from ceelo_es.errors import Damaged
from ceelo_es.tlog.cosignatures import Cosignature, WitnessKey
from ceelo_es.tlog.notes import Checkpoint, VerifierKey

NO_QUORUM = "none"
_LAST_SECOND = 253_402_300_799  # of the year 9999


class Witness(NamedTuple):
    name: str  # in the policy. Its key has a name of its own
    key: WitnessKey
    url: str | None = None


class WitnessGroup(NamedTuple):
    least: int
    members: tuple[str, ...]


@dataclass(frozen=True)
class Policy:
    """A lone key is a policy with one log and no quorum."""

    logs: tuple[VerifierKey, ...] = ()
    witnesses: tuple[Witness, ...] = ()
    groups: Mapping[str, WitnessGroup] = field(default_factory=dict)  # each after its members
    quorum: str = NO_QUORUM

    @property
    def needs_witnesses(self) -> bool:
        return self.quorum != NO_QUORUM

    def is_met_by(self, witnesses: Iterable[str]) -> bool:
        agreed = {NO_QUORUM, *witnesses}
        for name, group in self.groups.items():
            if len(agreed.intersection(group.members)) >= group.least:
                agreed.add(name)
        return self.quorum in agreed

    def key_of(self, checkpoint: Checkpoint) -> VerifierKey:
        """The log's key that signed it. Raises Damaged if none did."""
        named = [key for key in self.logs if key.name == checkpoint.origin]
        key = next((it for it in named if it.signatures_on(checkpoint)), [*named, *self.logs][0])
        key.open(checkpoint.text)
        return key

    def cosignatures(self, checkpoint: Checkpoint) -> dict[str, Cosignature]:
        found = {it.name: it.key.cosignature_on(checkpoint) for it in self.witnesses}
        return {name: cosignature for name, cosignature in found.items() if cosignature}

    def check(self, checkpoint: Checkpoint) -> list[str]:
        """Tells who signed it, or raises Damaged."""
        self.key_of(checkpoint)
        cosigned = self.cosignatures(checkpoint)
        if not self.is_met_by(cosigned):
            lacking = [it.name for it in self.witnesses if it.name not in cosigned]
            hint = "" if cosigned else " A server adds cosignatures only with witnessed=true."
            raise Damaged(
                f"The checkpoint of {n_events(checkpoint.size)} lacks the policy's quorum: it is "
                f"not cosigned by {listed(lacking)}.{hint}"
            )
        lines = [f"the checkpoint of {n_events(checkpoint.size)} is signed by {checkpoint.origin}"]
        if cosigned:
            latest = min(max(it.seconds for it in cosigned.values()), _LAST_SECOND)
            lines.append(
                f"it has the policy's quorum: it is cosigned by {listed(cosigned)}, the last at "
                f"{to_the_second(from_micros(latest * SECOND))}"
            )
        return lines


def listed(witnesses: Collection[str]) -> str:
    return ", ".join(map(repr, witnesses)) or "no witness"
