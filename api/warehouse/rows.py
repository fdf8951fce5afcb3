"""Makes the tables' rows from checked events, with the code that makes the API's lists.

As in `ceelo report`, text that a person typed is empty, because it is stored outside the log.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import to_builtins

from api.routes.disputes import serialize_dispute
from api.schemas import dispute_replies, serializers
from ceelo_es.domain.admin import staff
from ceelo_es.domain.catalog import fold
from ceelo_es.domain.disputes import dispute
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.table import DiceRolled
from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.ledger.accounts import owner_of
from ceelo_es.domain.ledger.wallet_events import CashMoved
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players import evolve as player
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.texts import ERASED
from projections import events, ledger, settlements
from projections.engine.batch import RecordedEvent
from projections.engine.origins import Origins
from projections.queries import Record
from projections.reports.names import with_names

# The events from which each row of `disputes` and of `players` is folded. A wallet's events are
# most of a player's stream, and change no column.
DISPUTE_EVENTS = list(dispute.EVOLVERS)
PLAYER_EVENTS = [kind for kind in player.EVOLVERS if not issubclass(kind, CashMoved)]
# The first event of such a stream says whom its later events are about.
ORIGIN_EVENTS = frozenset((*dispute.EVOLVERS, *staff.EVOLVERS))

_NO_NAMES: dict[str, str] = defaultdict(str)
_DISPUTE = dispute_replies.Dispute()


class FirstEvents:
    """The first event of each dispute and each member of staff, for `Origins`."""

    def __init__(self) -> None:
        self._by_stream: dict[str, AnyEvent] = {}

    def add(self, event: AnyEvent) -> None:
        if event.version == 1 and type(event.data) in ORIGIN_EVENTS:
            self._by_stream[event.stream] = event

    def stream(self, id: str, *, limit: int) -> list[AnyEvent]:
        return [self._by_stream[id]]


def of_events(batch: Iterable[RecordedEvent], origins: Origins) -> list[Record]:
    return [
        {
            "position": recorded.position,
            "stream": (event := recorded.event).stream,
            "version": event.version,
            "type": event.type,
            "time": event.time,
            "command": event.command,
            "actor": event.actor,
            "data": _without_text(event).data if event.data.text_field else event.data,
            "about": events.about(event, origins),
            "match": event.stream if recorded.match else None,
        }
        for recorded in batch
    ]


def _without_text(event: AnyEvent) -> AnyEvent:
    """Also drops the text that versions 1.0 and 1.1 logged, since it may be erased later."""
    return event.with_text(defaultdict(lambda: ERASED))


def of_ledger(cash_events: Iterable[RecordedEvent], holdings: dict[str, int]) -> list[Record]:
    """Also applies the movements to `holdings`, which has each account that is not at zero."""
    moves = ledger.moves_in(cash_events)
    accounts = {account for _, _, move in moves for account in (move.source, move.target)}
    holdings.update(dict.fromkeys(accounts - holdings.keys(), 0))
    records = [ledger.to_record(row) for row in ledger.rows_of(moves, holdings)]
    for account in accounts:
        if not holdings[account]:
            del holdings[account]
    for record, (_, leg, _) in zip(records, moves, strict=True):
        record["leg"], record["memo"] = leg, record["memo"] and ERASED
        record["payer"], record["payee"] = owner_of(record["from"]), owner_of(record["to"])
    return with_names(None, records, "from", "to")


def of_settlements(settling_events: Iterable[RecordedEvent]) -> list[Record]:
    records = [
        settlements.to_record(row) | {"leg": leg}
        for recorded in settling_events
        for leg, row in enumerate(settlements.rows_of(recorded))
    ]
    return with_names(None, records, "banker", "challenger")


def of_throws(rolls: Iterable[RecordedEvent]) -> Iterator[Record]:
    for recorded in rolls:
        event, match = recorded.event, recorded.match
        assert match
        roll: DiceRolled = event.data
        thrower = match.seats[roll.seat].player
        yield {
            "position": recorded.position,
            "time": event.time,
            "match": match.id,
            "version": event.version,
            "round": match.round,
            "rules": match.rules,
            "player": thrower,
            "bot": is_bot(thrower),
            "seat": roll.seat,
            "dice": roll.dice,
            "result": roll.result,
            "bust": roll.bust,
        }


def of_match(match: Match) -> tuple[Any, list[Record]]:
    """Returns the match's row, and the rows of its seats."""
    state = serializers.state(match, _NO_NAMES)
    seats = [
        to_builtins(shown)
        | {"match": match.id, "version": match.version}
        | {"won": shown.seat in match.winners, "forfeits": seat.forfeits}
        for shown, seat in zip(state.seats, match.seats, strict=True)
    ]
    return state, seats


def of_dispute(stream: Sequence[AnyEvent]) -> Record:
    record: Record = _DISPUTE.dump(serialize_dispute(fold(None, stream), _NO_NAMES))
    return record


def of_player(stream: Sequence[AnyEvent]) -> Record:
    folded: Player = fold(None, stream)
    return {
        "id": folded.id,
        "registered": stream[0].time,
        "club": folded.club,
        "suspended": folded.suspended,
        "ranked": folded.ranked,
        "deleted": folded.deleted,
        "erased": folded.is_erased,
    }
