"""The closing of a period, with which an auditor signs off its statement."""

from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData
from ceelo_es.domain.ids import derived_id

# One number of a statement: a player's id or `house`, the column, and the amount. The column is
# `opening`, `closing` or a kind of movement.
Figure = tuple[str, str, int]


class PeriodClosed(EventData, frozen=True):
    """An `auditor` signs off the statement of the period from `since` to `until`, with a `note`.

    The statement was computed from the first `size` events of the log, whose Merkle root is `root`.
    `digest` is the hash of its figures. Each auditor has one stream of these events.
    """

    text_field = "note"

    auditor: str
    since: str
    until: str
    size: int
    root: str
    digest: str
    note: str | None


class Closings(Aggregate, frozen=True):
    """The periods that one auditor has closed."""

    # This maps a period's `since` and `until` to its closing's id, which is that command's id.
    ids: dict[tuple[str, str], str]


def closings_id(auditor: str) -> str:
    return derived_id(f"{auditor}|closings")


def digest_of_figures(figures: Iterable[Figure]) -> str:
    """Follows the recipe in docs/reference/proof-formats.md, which must never change.

    Zeros are left out, so that a new kind of movement does not change an earlier digest.
    """
    lines = sorted(f"{party} {column} {amount}\n" for party, column, amount in figures if amount)
    return sha256("".join(lines).encode()).hexdigest()


def _apply_closed(closings: Closings | None, event: Event[PeriodClosed]) -> Closings:
    earlier, period = closings.ids if closings else {}, (event.data.since, event.data.until)
    return Closings(event.stream, event.version, {**earlier, period: event.command})


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Closings]] = {PeriodClosed: _apply_closed}
