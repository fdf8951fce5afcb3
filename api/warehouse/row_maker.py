"""Turns the log's leaves into files of rows, one batch after another."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from api.warehouse import rows, tables
from api.warehouse.bulk import PendingRows
from ceelo_es.domain.admin.staff import StaffAppointed
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.games.table import DiceRolled, MatchEventData
from ceelo_es.domain.ledger.closing import PeriodClosed
from ceelo_es.domain.match.events import PlayerSeated
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.times import to_micros
from projections import ledger, settlements
from projections.engine.batch import EventsByType, RecordedEvent
from projections.engine.origins import Origins

_EVENTS_IN_MEMORY = 1000


class RowMaker:
    """Holds what one batch leaves for the next. It can be pickled, to work in another process."""

    def __init__(
        self,
        start: int,
        in_play: Iterable[Match],
        loaded: int,
        holdings: dict[str, int],
        first_events: rows.FirstEvents,
    ) -> None:
        """The leaves begin at position `start`, at which the matches `in_play` are unfinished.

        The tables already have the first `loaded` events, and the last two arguments are from them.
        """
        self._position, self._loaded = start, loaded
        self._matches = {match.id: match for match in in_play}
        self._changed: dict[str, Match] = {}  # These matches need a new row.
        self._holdings, self._first_events = holdings, first_events

    def make(self, leaves: Sequence[bytes], folder: Path, is_last: bool) -> PendingRows:
        """Returns the rows of the next batch, whose files are in `folder`."""
        pending = PendingRows(folder)
        for start in range(0, len(leaves), _EVENTS_IN_MEMORY):
            self._add_rows(pending, self._apply(leaves[start : start + _EVENTS_IN_MEMORY]))
            self._add_matches(pending, [id for id, it in self._changed.items() if it.is_over])
        if is_last:
            self._add_matches(pending, list(self._changed))
        return pending

    def _apply(self, leaves: Sequence[bytes]) -> EventsByType:
        """Follows the matches, and returns the events that need rows."""
        batch, time, micros = EventsByType(), "", 0
        for position, event in enumerate(map(from_leaf, leaves), self._position):
            is_new, before = position >= self._loaded, None
            if isinstance(event.data, MatchEventData):
                before = self._matches.pop(event.stream, None)
                after = evolve(before, event)
                if not after.is_over:
                    self._matches[after.id] = after
                if is_new:
                    self._changed[after.id] = after
            if is_new:
                if event.time != time:
                    time, micros = event.time, to_micros(event.time)
                batch.add(RecordedEvent(position, micros, 0, b"", event, before))
        self._position += len(leaves)
        return batch

    def _add_rows(self, pending: PendingRows, batch: EventsByType) -> None:
        for recorded in batch.of(*rows.ORIGIN_EVENTS):
            self._first_events.add(recorded.event)
        add = pending.add
        add(tables.EVENTS, rows.of_events(batch.events, Origins(self._first_events)))
        add(tables.LEDGER, rows.of_ledger(batch.of(*ledger.CASH_EVENTS), self._holdings))
        add(tables.SETTLEMENTS, rows.of_settlements(batch.of(*settlements.SETTLING_EVENTS)))
        add(tables.THROWS, rows.of_throws(batch.of(DiceRolled)))
        add(tables.CLOSINGS, rows.of_closings(batch.of(PeriodClosed)))
        add(tables.FIXED_NAMES, rows.of_bots(batch.of(PlayerSeated)))
        add(tables.FIXED_NAMES, rows.of_staff(batch.of(StaffAppointed)))

    def _add_matches(self, pending: PendingRows, ids: list[str]) -> None:
        made = [rows.of_match(self._changed.pop(id)) for id in ids]
        pending.add(tables.MATCHES, (match for match, _ in made))
        pending.add(tables.SEATS, (seat for _, seats in made for seat in seats))
