"""Joins the present names of players and staff onto the rows of a report."""

from collections.abc import Mapping
from typing import Any

from ceelo_es.application.reader import Reader
from ceelo_es.domain.events import STAFF_PREFIX
from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.ledger.accounts import HOUSE, owner_of


def with_names(
    reader: Reader | None, rows: list[dict[str, Any]], *columns: str
) -> list[dict[str, Any]]:
    """Puts a name, and a mark for bots, beside each column of ids, accounts or actors.

    With no reader every name is None.
    """
    values = {row[column] for row in rows for column in columns} - {None}
    owners = {value: _owner(value) for value in values}
    called = _called(reader, owners) if reader else {}
    for column in columns:
        # A row about one party calls their name plain `name`.
        prefix = "" if column in ("player", "account") else f"{column}_"
        for row in rows:
            row[f"{prefix}name"] = called.get(row[column])
            if column not in ("player", "other", "actor", "about"):
                row[f"{prefix}bot"] = is_bot(owners[row[column]])
    return rows


def _called(reader: Reader, owners: Mapping[str, str]) -> dict[str, str]:
    names = reader.names(owner for owner in owners.values() if owner)
    return {it: names[id] if id else it.removeprefix(STAFF_PREFIX) for it, id in owners.items()}


def _owner(value: str) -> str:
    """The player behind a value, or "" for the house, the clock, staff and the like."""
    owner = HOUSE if value.startswith(STAFF_PREFIX) else owner_of(value)
    return owner if len(owner) == 36 else ""
