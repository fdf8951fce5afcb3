"""The envelope that every event shares. Its JSON is the stored form and the Merkle leaf."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from msgspec import Struct

BOT = "bot"
CLOCK = "clock"
SYSTEM = "system"
STAFF_PREFIX = "staff:"

# Turns the `data` of one schema into that of the next.
Upcaster = Callable[[dict[str, Any]], dict[str, Any]]


class EventData(Struct, frozen=True, gc=False):
    """The `data` of an event. The class's name is the event's type, and never changes."""

    # Leaves never change, so a type that does gains an upcaster, and with it a new schema.
    upcasters: ClassVar[Sequence[Upcaster]] = ()


def schema_of(fact: type[EventData]) -> int:
    return len(fact.upcasters) + 1


F = TypeVar("F", bound=EventData, covariant=True)


class Event(Struct, Generic[F], frozen=True, gc=False):
    stream: str
    version: int
    type: str
    schema: int
    time: str
    command: str
    actor: str
    data: F

    # The two names by which the eventsourcing library knows an event.
    @property
    def originator_id(self) -> str:
        return self.stream

    @property
    def originator_version(self) -> int:
        return self.version


AnyEvent = Event[Any]


class EventMetadata(Struct, frozen=True, gc=False):
    """What all the events of one command share, and whose move it is."""

    command: str
    time: str
    actor: str

    def new_event(self, stream: str, version: int, fact: EventData) -> AnyEvent:
        name, schema = type(fact).__name__, schema_of(type(fact))
        return Event(stream, version, name, schema, self.time, self.command, self.actor, fact)

    def with_actor(self, actor: str) -> "EventMetadata":
        return EventMetadata(self.command, self.time, actor)


class Aggregate(Struct, frozen=True):
    """The state of one stream. It is frozen, so threads and caches can share it."""

    loads_from_last_event: ClassVar[bool] = (
        False  # whole in each event, so only the last need be read
    )

    id: str
    version: int

    def people(self) -> list[str]:
        """The players whose names a reply about it shows."""
        return []
