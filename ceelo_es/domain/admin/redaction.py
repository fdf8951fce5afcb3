"""The event that records the erasure of one text by an operator."""

from collections.abc import Callable
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, EventData


class TextRedacted(EventData, frozen=True):
    """An operator erases the text of the event at `version` of `stream`, and gives a `memo`.

    This event has a stream of its own.
    """

    text_field = "memo"

    stream: str
    version: int
    memo: str


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Aggregate]] = {
    TextRedacted: lambda _, event: Aggregate(event.stream, event.version),
}
