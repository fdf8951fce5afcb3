"""What a command returns."""

from dataclasses import dataclass, field
from typing import TypeVar

from ceelo_es.domain.events import Aggregate, AnyEvent

A = TypeVar("A", bound=Aggregate)


@dataclass(slots=True)
class Result:
    """A command's events, and the state that its response needs. A retry gets an equal result.

    The events and aggregates are for display: each text stands in place of its reference.
    """

    events: list[AnyEvent] = field(default_factory=list)
    aggregates: dict[str, Aggregate] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # The names of those aggregates' players.
    token: str | None = field(default=None, repr=False)  # The token that the command issued.

    def first(self, kind: type[A]) -> A:
        return next(
            aggregate for aggregate in self.aggregates.values() if isinstance(aggregate, kind)
        )
