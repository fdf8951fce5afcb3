"""Every event type: how it is read from a leaf, and applied to its aggregate."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import msgspec
from msgspec.structs import replace

from ceelo_es.domain.admin import configuration, restoration, staff
from ceelo_es.domain.disputes import dispute, docket
from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData, schema_of
from ceelo_es.domain.games import registry
from ceelo_es.domain.ledger import reversal
from ceelo_es.domain.match import evolve as match
from ceelo_es.domain.match import queue, schemes
from ceelo_es.domain.match.events import MatchCreated
from ceelo_es.domain.players import player
from ceelo_es.domain.tournament import entries
from ceelo_es.domain.tournament import state as tournament
from ceelo_es.errors import Damaged, TooNew

# The events of games and of dice schemes are in their own registries.
EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Aggregate]] = {
    **match.EVOLVERS,
    **queue.EVOLVERS,
    **tournament.EVOLVERS,
    **entries.EVOLVERS,
    **player.EVOLVERS,
    **reversal.EVOLVERS,
    **staff.EVOLVERS,
    **dispute.EVOLVERS,
    **docket.EVOLVERS,
    **configuration.EVOLVERS,
    **restoration.EVOLVERS,
}

# What applying an event raises when the events before it are not the ones it followed.
APPLY_ERRORS = (LookupError, AttributeError, TypeError, ValueError, ArithmeticError, AssertionError)


def event_types() -> dict[str, type[EventData]]:
    """By name."""
    of_games = [fact for game in registry.GAMES.values() for fact in game.events]
    of_schemes = [fact for scheme in schemes.SCHEMES.values() for fact in scheme.events]
    found: dict[str, type[EventData]] = {}
    for fact in (*EVOLVERS, *of_games, *of_schemes):
        if found.setdefault(fact.__name__, fact) is not fact:
            raise RuntimeError(f"two event types are called {fact.__name__}")
    return found


class _Heading(msgspec.Struct):
    type: str
    schema: int


class _Terms(msgspec.Struct):
    rules: str
    revision: int
    dice_scheme: int
    options: Any = None  # a later game may have none


_read_heading = msgspec.json.Decoder(_Heading).decode
_read_untyped: Callable[[bytes], AnyEvent] = msgspec.json.Decoder(Event[Any]).decode


def from_leaf(leaf: bytes, topic: str | None = None) -> AnyEvent:
    """Reads a leaf, in its type's present schema.

    The store knows the type as the `topic`, which saves a second parse.
    """
    try:
        fact, schema, read = _reader(topic or _read_heading(leaf).type)
        if fact is not MatchCreated:
            try:
                event = read(leaf)
                if event.schema == schema:
                    return event
            except msgspec.ValidationError:
                pass  # the slow way tells another schema from damage
        return _read_slowly(leaf)
    except TooNew:
        if topic is None:
            raise
        return from_leaf(leaf)  # only the leaf's own word makes it too new
    except (ValueError, RecursionError) as error:
        raise Damaged(f"An event cannot be read: {error}.") from None


def from_response(shown: Mapping[str, Any]) -> AnyEvent:
    """Reads an event as the API shows it, which is its leaf without the schema."""
    name = str(shown.get("type"))
    members = {**shown, "schema": _reader(name)[1]}
    return from_leaf(msgspec.json.encode({it: members.get(it) for it in Event.__struct_fields__}))


@cache
def _reader(name: str) -> tuple[type[EventData], int, Callable[[bytes], AnyEvent]]:
    fact = event_types().get(name)
    if fact is None:
        raise TooNew(f"the event type {name!r}")
    read = msgspec.json.Decoder(Event[fact]).decode  # type: ignore[valid-type]
    return fact, schema_of(fact), read


def _read_slowly(leaf: bytes) -> AnyEvent:
    heading = _read_heading(leaf)
    fact, schema, _ = _reader(heading.type)
    if not 1 <= heading.schema <= schema:
        raise TooNew(f"schema {heading.schema} of {heading.type}")
    event = _read_untyped(leaf)
    data = event.data
    try:
        for upcast in fact.upcasters[heading.schema - 1 :]:
            data = upcast(data)
    except APPLY_ERRORS:
        raise ValueError(f"it is not schema {heading.schema} of {heading.type}") from None
    typed = _creation(data) if fact is MatchCreated else msgspec.convert(data, fact)
    event = replace(event, schema=schema, data=typed)
    # A match knows its digest from the event, so that must give the leaf again byte for byte.
    if type(typed) is MatchCreated and typed.options.sealed and msgspec.json.encode(event) != leaf:
        raise ValueError("a sealed match's MatchCreated is not in the one form that is signed")
    return event


def _creation(data: Any) -> MatchCreated:
    """Which options a match has is for its game to say."""
    terms = msgspec.convert(data, _Terms)
    game = registry.get_game(terms.rules, terms.revision)
    schemes.get_scheme(terms.dice_scheme)
    options = msgspec.convert(terms.options, game.options_type)
    return replace(msgspec.convert(data, MatchCreated), options=options)


def evolve(aggregate: Any, event: AnyEvent) -> Aggregate:
    """Applies an event to an aggregate of any kind, or to None."""
    return EVOLVERS.get(type(event.data), match.delegate_event)(aggregate, event)


def fold(aggregate: Any, events: Iterable[AnyEvent]) -> Any:
    evolver_of = EVOLVERS.get  # as `evolve` does, less one call for each event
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
