"""Reads back what the tables already hold, so that an update can continue from it."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

import msgspec

from api.warehouse.database import Connection, literal
from ceelo_es.domain.catalog import from_response
from ceelo_es.domain.disputes import casework
from ceelo_es.domain.events import AnyEvent

_EVENTS_IN_MEMORY = 1000
_AS_IN_THE_API = (
    "to_json({stream: stream, version: version, type: type, command: command, "
    "time: strftime(time, '%Y-%m-%dT%H:%M:%S.%fZ'), actor: actor, data: data})"
)


def holdings(db: Connection) -> dict[str, int]:
    """Returns the balance of each account that is not at zero."""
    db.execute(
        """SELECT account, sum(change) FROM (
            SELECT "to" AS account, amount AS change FROM verified.ledger
            UNION ALL SELECT "from", -amount FROM verified.ledger
        ) GROUP BY account HAVING sum(change) <> 0"""
    )
    return dict(db.fetchall())


def first_events(db: Connection, types: Iterable[type]) -> Iterator[AnyEvent]:
    """Yields the events of these types that begin a stream."""
    for _, event in _read_events(db, f"version = 1 AND {_has_type(types)}"):
        yield event


def changed_ids_sql(types: Iterable[type], start: int) -> str:
    """Returns a query for the ids that have an event of these types, from position `start` on."""
    return f"SELECT {_OWNER} FROM verified.events WHERE position >= {start} AND {_has_type(types)}"


def histories(db: Connection, types: Iterable[type], ids_sql: str) -> Iterator[list[AnyEvent]]:
    """Yields one list for each id that the query gives: its events of these types, in order."""
    events = _read_events(db, f"{_has_type(types)} AND {_OWNER} IN ({ids_sql})")
    for _, history in groupby(events, itemgetter(0)):
        yield [event for _, event in history]


def _read_events(db: Connection, condition: str) -> Iterator[tuple[str, AnyEvent]]:
    db.execute(
        f"SELECT {_OWNER} AS owner, {_AS_IN_THE_API} FROM verified.events WHERE {condition} "
        "ORDER BY owner, position"
    )
    while found := db.fetchmany(_EVENTS_IN_MEMORY):
        for owner, event in found:
            yield owner, from_response(msgspec.json.decode(event))


def _has_type(types: Iterable[type]) -> str:
    return f"type IN ({', '.join(literal(kind.__name__) for kind in types)})"


# The id of the thing that an event belongs to. A dispute's casework has a stream of its own.
_OWNER = f"if({_has_type(casework.EVOLVERS)}, data ->> 'dispute', stream)"
