"""Every event type: how it is written as a leaf, read back, and applied to its aggregate."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from ceelo_es.cash import player
from ceelo_es.desk import dispute, restoration, staff
from ceelo_es.errors import Damaged, TooNew
from ceelo_es.events import SCHEMA, Aggregate, AnyEvent, Event, Fact
from ceelo_es.match import evolve as match
from ceelo_es.rules.games import GAMES, REVISION

DICE_SCHEME = 1

EVOLVERS: dict[type[Fact], Callable[[Any, AnyEvent], Aggregate]] = {
    **match.EVOLVERS,
    **player.EVOLVERS,
    **staff.EVOLVERS,
    **dispute.EVOLVERS,
    **restoration.EVOLVERS,
}
TYPES = tuple(fact.__name__ for fact in EVOLVERS)

# What applying an event raises when the events before it are not the ones it followed.
MISFITS = (LookupError, AttributeError, TypeError, ValueError, ArithmeticError, AssertionError)


class _Heading(msgspec.Struct):
    type: str
    schema: int


class _Terms(msgspec.Struct):
    rules: str
    revision: int
    dice_scheme: int


class _Creation(msgspec.Struct):
    data: _Terms


_read_heading = msgspec.json.Decoder(_Heading).decode
_READERS: dict[str, Callable[[bytes], AnyEvent]] = {
    fact.__name__: msgspec.json.Decoder(Event[fact]).decode  # type: ignore[valid-type]
    for fact in EVOLVERS
}

to_leaf: Callable[[AnyEvent], bytes] = msgspec.json.Encoder().encode


def from_leaf(leaf: bytes, topic: str | None = None) -> AnyEvent:
    """Reads a leaf. The store knows its type as the `topic`, which saves a second parse."""
    try:
        if topic in _READERS and topic != "MatchCreated":
            try:
                event = _READERS[topic](leaf)
                if event.schema == SCHEMA:
                    return event
            except msgspec.ValidationError:
                pass  # the slow way tells a later schema from damage
        return _READERS[_known_type(leaf)](leaf)
    except (ValueError, RecursionError) as error:
        raise Damaged(f"An event cannot be read: {error}.") from None


def _known_type(leaf: bytes) -> str:
    # When a type gains a schema, its upcaster goes here: leaves themselves never change.
    heading = _read_heading(leaf)
    if heading.type not in _READERS:
        raise TooNew(f"the event type {heading.type!r}")
    if heading.schema != SCHEMA:
        raise TooNew(f"schema {heading.schema} of {heading.type}")
    if heading.type == "MatchCreated":
        terms = msgspec.json.decode(leaf, type=_Creation).data
        if terms.rules not in GAMES:
            raise TooNew(f"the game {terms.rules!r}")
        if terms.revision != REVISION:
            raise TooNew(f"revision {terms.revision} of the rules")
        if terms.dice_scheme != DICE_SCHEME:
            raise TooNew(f"dice scheme {terms.dice_scheme}")
    return heading.type


def fold(aggregate: Any, events: Iterable[AnyEvent]) -> Any:
    """Applies events to an aggregate of any kind, or to None."""
    for event in events:
        try:
            aggregate = EVOLVERS[type(event.data)](aggregate, event)
        except MISFITS:
            raise misfit(event) from None
    return aggregate


def describe(event: AnyEvent) -> str:
    return f"{event.type} at version {event.version} of {event.stream!r}"


def misfit(event: AnyEvent) -> Damaged:
    return Damaged(f"{describe(event)} does not fit the events before it.")
