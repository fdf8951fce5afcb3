"""The catalog of event types: how to decode each one, and how to apply it to its aggregate."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import msgspec
from msgspec.structs import replace

from ceelo_es.domain.admin import access, configuration, redaction, restoration, rotation, staff
from ceelo_es.domain.disputes import casework, dispute, docket
from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData, schema_of
from ceelo_es.domain.games import registry
from ceelo_es.domain.ledger import closing, reversal
from ceelo_es.domain.match import evolve as match
from ceelo_es.domain.match import queue, schemes
from ceelo_es.domain.match.events import MatchCreated
from ceelo_es.domain.players import evolve as player
from ceelo_es.domain.tournament import entries
from ceelo_es.domain.tournament import state as tournament
from ceelo_es.errors import Damaged, TooNew

# The events of games and dice schemes are not listed here. They come from the registries.
EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Aggregate]] = {
    **match.EVOLVERS,
    **queue.EVOLVERS,
    **tournament.EVOLVERS,
    **entries.EVOLVERS,
    **player.EVOLVERS,
    **reversal.EVOLVERS,
    **closing.EVOLVERS,
    **staff.EVOLVERS,
    **dispute.EVOLVERS,
    **docket.EVOLVERS,
    **casework.EVOLVERS,
    **access.EVOLVERS,
    **configuration.EVOLVERS,
    **redaction.EVOLVERS,
    **restoration.EVOLVERS,
    **rotation.EVOLVERS,
}

# The exceptions that applying an event can raise when it does not fit the events before it.
APPLY_ERRORS = (LookupError, AttributeError, TypeError, ValueError, ArithmeticError, AssertionError)


def event_types() -> dict[str, type[EventData]]:
    """Returns every event type, by name."""
    game_events = [cls for game in registry.GAMES.values() for cls in game.events]
    scheme_events = [cls for scheme in schemes.SCHEMES.values() for cls in scheme.events]
    by_name: dict[str, type[EventData]] = {}
    for event_type in (*EVOLVERS, *game_events, *scheme_events):
        if by_name.setdefault(event_type.__name__, event_type) is not event_type:
            raise RuntimeError(f"two event types are called {event_type.__name__}")
    return by_name


class _EventHeader(msgspec.Struct):
    type: str
    schema: int


class _MatchHeader(msgspec.Struct):
    rules: str
    revision: int
    dice_scheme: int
    options: Any = None  # A future game may have no options.


_decode_header = msgspec.json.Decoder(_EventHeader).decode
_decode_untyped: Callable[[bytes], AnyEvent] = msgspec.json.Decoder(Event[Any]).decode


def from_leaf(leaf: bytes, topic: str | None = None) -> AnyEvent:
    """Decodes a stored event, and upcasts it to the current schema of its type.

    The store passes the event's type as `topic`, which avoids parsing the leaf twice.
    """
    try:
        event_type, schema, decode = _decoder_for(topic or _decode_header(leaf).type)
        if event_type is not MatchCreated:
            try:
                event = decode(leaf)
                if event.schema == schema:
                    return event
            except msgspec.ValidationError:
                pass  # The slow path below distinguishes another schema from damage.
        return _decode_with_upcasting(leaf)
    except TooNew:
        if topic is None:
            raise
        # The topic may be damaged, so only the type in the leaf itself can prove that the event is
        # too new.
        return from_leaf(leaf)
    except (ValueError, RecursionError) as error:
        raise Damaged(f"An event cannot be read: {error}.") from None


def from_response(body: Mapping[str, Any]) -> AnyEvent:
    """Decodes an event from an API response, which is the leaf without its `schema`."""
    name = str(body.get("type"))
    members = {**body, "schema": _decoder_for(name)[1]}
    envelope = {field: members.get(field) for field in Event.__struct_fields__}
    return from_leaf(msgspec.json.encode(envelope))


@cache
def _decoder_for(name: str) -> tuple[type[EventData], int, Callable[[bytes], AnyEvent]]:
    """Returns the class, the current schema number and the decoder of an event type."""
    event_type = event_types().get(name)
    if event_type is None:
        raise TooNew(f"the event type {name!r}")
    decode = msgspec.json.Decoder(Event[event_type]).decode  # type: ignore[valid-type]
    return event_type, schema_of(event_type), decode


def _decode_with_upcasting(leaf: bytes) -> AnyEvent:
    header = _decode_header(leaf)
    event_type, schema, _ = _decoder_for(header.type)
    if not 1 <= header.schema <= schema:
        raise TooNew(f"schema {header.schema} of {header.type}")
    event = _decode_untyped(leaf)
    data = event.data
    try:
        for upcast in event_type.upcasters[header.schema - 1 :]:
            data = upcast(data)
    except APPLY_ERRORS:
        raise ValueError(
            f"its data does not match schema {header.schema} of {header.type}"
        ) from None
    typed: EventData
    if event_type is MatchCreated:
        typed = _convert_match_created(data)
    else:
        typed = msgspec.convert(data, event_type)
    event = replace(event, schema=schema, data=typed)
    # A sealed match computes its digest by encoding this event again, so the encoding must equal
    # the leaf byte for byte.
    if type(typed) is MatchCreated and typed.options.sealed and msgspec.json.encode(event) != leaf:
        raise ValueError(
            "a sealed match's MatchCreated is not in the canonical encoding that players sign"
        )
    return event


def _convert_match_created(data: Any) -> MatchCreated:
    """Converts the data of MatchCreated, whose options have a type that depends on the game."""
    header = msgspec.convert(data, _MatchHeader)
    game = registry.get_game(header.rules, header.revision)
    schemes.get_scheme(header.dice_scheme)
    options = msgspec.convert(header.options, game.options_type)
    return replace(msgspec.convert(data, MatchCreated), options=options)


def evolve(aggregate: Any, event: AnyEvent) -> Aggregate:
    """Applies an event to an aggregate of any kind. The aggregate is None for a first event."""
    return EVOLVERS.get(type(event.data), match.delegate_event)(aggregate, event)


def fold(aggregate: Any, events: Iterable[AnyEvent]) -> Any:
    """Applies events in order, and raises `Damaged` if one does not fit the events before it."""
    evolver_of = EVOLVERS.get  # Inlining `evolve` saves one function call for each event.
    for event in events:
        try:
            aggregate = evolver_of(type(event.data), match.delegate_event)(aggregate, event)
        except APPLY_ERRORS:
            raise apply_error(event) from None
    return aggregate


def describe(event: AnyEvent) -> str:
    return f"{event.type} at version {event.version} of {event.stream!r}"


def apply_error(event: AnyEvent) -> Damaged:
    return Damaged(f"{describe(event)} does not fit the events before it.")
