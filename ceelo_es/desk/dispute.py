"""The dispute aggregate: one claim about one round, and one ruling."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ceelo_es.errors import Invalid, Refusal
from ceelo_es.events import Aggregate, AnyEvent, Event, Fact
from ceelo_es.ids import derived_id

OPEN = "open"
UPHELD = "upheld"
REJECTED = "rejected"
STATUSES = (OPEN, UPHELD, REJECTED)


class DisputeOpened(Fact, frozen=True):
    match: str
    round: int
    claimant: str
    reason: str


class DisputeRuled(Fact, frozen=True):
    decision: str
    note: str
    compensation: int


class Dispute(Aggregate, frozen=True):
    claim: DisputeOpened
    opened: str
    opened_by: str
    ruling: DisputeRuled | None = None
    ruled: str | None = None
    ruled_by: str | None = None

    @property
    def status(self) -> str:
        return self.ruling.decision if self.ruling else OPEN

    def people(self) -> list[str]:
        return [self.claim.claimant]

    def check(self, ruling: DisputeRuled) -> None:
        if ruling.compensation and ruling.decision != UPHELD:
            raise Invalid("compensation", "Only an upheld dispute is compensated.")
        if self.ruling:
            raise Refusal("already_ruled", f"This dispute was already {self.status}.")


def dispute_id(claim: DisputeOpened) -> str:
    """The same for the same claimant and round, so that there can only be one."""
    return derived_id(f"{claim.match}|dispute|{claim.round}|{claim.claimant}")


def _opened(_: None, event: Event[DisputeOpened]) -> Dispute:
    return Dispute(event.stream, event.version, event.data, event.time, event.actor)


def _ruled(dispute: Dispute, event: Event[DisputeRuled]) -> Dispute:
    return replace(
        dispute, version=event.version, ruling=event.data, ruled=event.time, ruled_by=event.actor
    )


EVOLVERS: dict[type[Fact], Callable[[Any, AnyEvent], Dispute]] = {
    DisputeOpened: _opened,
    DisputeRuled: _ruled,
}
