"""Adding the current names of players and staff to the rows of a report."""

from collections.abc import Mapping
from typing import Any

from ceelo_es.application.reader import Reader
from ceelo_es.domain.events import STAFF_PREFIX
from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.ledger.accounts import HOUSE, owner_of

_UUID_LENGTH = 36


def with_names(
    reader: Reader | None, rows: list[dict[str, Any]], *columns: str
) -> list[dict[str, Any]]:
    """Adds a name beside each of the columns, which hold ids, accounts or actors.

    Accounts and the two sides of a payment also get a `bot` flag. Without a reader, every name is
    None.
    """
    values = {row[column] for row in rows for column in columns} - {None}
    owners = {value: _owner(value) for value in values}
    display_names = _display_names(reader, owners) if reader else {}
    for column in columns:
        # In a row about a single party, the column is simply `name`.
        prefix = "" if column in ("player", "account") else f"{column}_"
        for row in rows:
            row[f"{prefix}name"] = display_names.get(row[column])
            if column not in ("player", "other", "actor", "about"):
                row[f"{prefix}bot"] = is_bot(owners[row[column]])
    return rows


def _display_names(reader: Reader, owners: Mapping[str, str]) -> dict[str, str]:
    names = reader.names(owner for owner in owners.values() if owner)
    return {it: names[id] if id else it.removeprefix(STAFF_PREFIX) for it, id in owners.items()}


def _owner(value: str) -> str:
    """Returns the id of the player behind a value, or "" for the house, staff and so on."""
    owner = HOUSE if value.startswith(STAFF_PREFIX) else owner_of(value)
    return owner if len(owner) == _UUID_LENGTH else ""
