"""The envelope that every event shares. Its JSON is the stored form and the Merkle leaf."""

from typing import Any, Generic, TypeVar

from msgspec import Struct

SCHEMA = 1
BOT = "bot"
CLOCK = "clock"
SYSTEM = "system"
STAFF = "staff:"


class Fact(Struct, frozen=True, gc=False):
    """The `data` of an event. The class's name is the event's type, and never changes."""


F = TypeVar("F", bound=Fact, covariant=True)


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


class Stamp(Struct, frozen=True, gc=False):
    """What all the events of one command share, and whose move it is."""

    command: str
    time: str
    actor: str

    def on(self, stream: str, version: int, fact: Fact) -> AnyEvent:
        name = type(fact).__name__
        return Event(stream, version, name, SCHEMA, self.time, self.command, self.actor, fact)

    def by(self, actor: str) -> "Stamp":
        return Stamp(self.command, self.time, actor)


class Aggregate(Struct, frozen=True):
    """The state of one stream. It is frozen, so threads and caches can share it."""

    id: str
    version: int
