"""The envelope that all events share. Its JSON is both the stored form and the Merkle leaf."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ceelo_es.domain.texts import LoggedText, ShownTexts

# The actors that are not players.
BOT = "bot"
CLOCK = "clock"
SYSTEM = "system"
STAFF_PREFIX = "staff:"

# An upcaster converts an event's `data` from one schema to the next.
Upcaster = Callable[[dict[str, Any]], dict[str, Any]]


class EventData(Struct, frozen=True, gc=False):
    """The `data` of an event. The class name is stored as the event's type, so never rename it.

    A subclass's docstring is its description in OpenAPI and in docs/reference/events.md.
    """

    # Stored events never change. To change a type's fields, add an upcaster, which also increments
    # the type's schema number.
    upcasters: ClassVar[Sequence[Upcaster]] = ()
    # The field that refers to text that a person typed, if the type has one. See texts.py.
    text_field: ClassVar[str] = ""

    def author(self, actor: str) -> str:
        """Returns whose words the event's text is. The text is erased with that player."""
        return actor


def schema_of(event_type: type[EventData]) -> int:
    return len(event_type.upcasters) + 1


DataT = TypeVar("DataT", bound=EventData, covariant=True)


class Event(Struct, Generic[DataT], frozen=True, gc=False):
    stream: str
    version: int
    type: str
    schema: int
    time: str
    command: str
    actor: str
    data: DataT

    # The eventsourcing library identifies an event by these two properties.
    @property
    def originator_id(self) -> str:
        return self.stream

    @property
    def originator_version(self) -> int:
        return self.version

    def text(self) -> LoggedText | None:
        """Returns the text that a person typed in this event, if there is any."""
        data = self.data
        if data.text_field and (value := getattr(data, data.text_field)):
            return LoggedText(data.author(self.actor), self.time, value)
        return None

    def with_text(self, shown: ShownTexts) -> Self:
        """Returns a copy for a view, in which the text stands in place of its reference."""
        if text := self.text():
            return replace(self, data=replace(self.data, **{self.data.text_field: shown[text]}))
        return self


AnyEvent = Event[Any]


class EventMetadata(Struct, frozen=True, gc=False):
    """The command id and the time that all events of one command share, and their actor."""

    command: str
    time: str
    actor: str

    def new_event(self, stream: str, version: int, data: EventData) -> AnyEvent:
        name, schema = type(data).__name__, schema_of(type(data))
        return Event(stream, version, name, schema, self.time, self.command, self.actor, data)

    def with_actor(self, actor: str) -> "EventMetadata":
        return EventMetadata(self.command, self.time, actor)


class Aggregate(Struct, frozen=True):
    """The state of one stream. It is immutable, so threads and caches can share it."""

    # True if each event holds the whole state, so that only the last event has to be read.
    loads_from_last_event: ClassVar[bool] = False

    id: str
    version: int

    def people(self) -> list[str]:
        """Returns the ids of the players whose names appear in a response about the aggregate."""
        return []

    def texts(self) -> list[LoggedText]:
        """Returns the texts that appear in a response about the aggregate."""
        return []

    def with_text(self, shown: ShownTexts) -> Self:
        """Returns a copy for a view, in which each text stands in place of its reference."""
        return self
