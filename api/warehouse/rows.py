"""Makes the tables' rows from checked events, with the code that makes the API's lists.

As in `ceelo report`, text that a person typed is empty, because it is stored outside the log.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct, to_builtins

from api.routes.disputes import serialize_dispute
from api.schemas import dispute_replies, serializers
from ceelo_es.domain.admin import staff
from ceelo_es.domain.catalog import fold
from ceelo_es.domain.disputes import casework, dispute
from ceelo_es.domain.events import AnyEvent, EventData
from ceelo_es.domain.games.table import DiceRolled, MatchEventData
from ceelo_es.domain.ids import bot_name, is_bot
from ceelo_es.domain.ledger.wallet_events import CashMoved
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players import evolve as player
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.texts import ERASED
from projections import events, ledger, settlements
from projections.disputes import Case
from projections.engine.batch import RecordedEvent
from projections.engine.origins import Origins
from projections.queries import Record
from projections.reports import closings

# The events from which each row of `disputes` and of `players` is folded. A wallet's events are
# most of a player's stream, and change no column.
DISPUTE_EVENTS = [*dispute.EVOLVERS, *casework.EVOLVERS]
PLAYER_EVENTS = [kind for kind in player.EVOLVERS if not issubclass(kind, CashMoved)]
# The first event of such a stream says whom its later events are about.
ORIGIN_EVENTS = frozenset((*dispute.EVOLVERS, *staff.EVOLVERS))

_NO_NAMES: dict[str, str] = defaultdict(str)
_DISPUTE = dispute_replies.Dispute()


class _EventRow(Struct, gc=False):
    """The most frequent rows are structs, which are quicker to make and to encode than dicts."""

    position: int
    stream: str
    version: int
    type: str
    time: str
    command: str
    actor: str
    data: EventData
    about: str | None
    match: str | None


class _ThrowRow(Struct, gc=False):
    position: int
    time: str
    match: str
    version: int
    round: int
    rules: str
    player: str
    bot: bool
    seat: int
    dice: Sequence[int]
    result: str
    bust: bool


class FirstEvents:
    """The first event of each dispute and each member of staff, for `Origins`."""

    def __init__(self) -> None:
        self._by_stream: dict[str, AnyEvent] = {}

    def add(self, event: AnyEvent) -> None:
        if event.version == 1 and type(event.data) in ORIGIN_EVENTS:
            self._by_stream[event.stream] = event

    def stream(self, id: str, *, limit: int) -> list[AnyEvent]:
        return [self._by_stream[id]]


def of_events(batch: Iterable[RecordedEvent], origins: Origins) -> list[_EventRow]:
    return [
        _EventRow(
            recorded.position,
            (event := recorded.event).stream,
            event.version,
            event.type,
            event.time,
            event.command,
            event.actor,
            _without_text(event).data if event.data.text_field else event.data,
            events.about(event, origins),
            event.stream if isinstance(event.data, MatchEventData) else None,
        )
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
    for record, (_, leg, move) in zip(records, moves, strict=True):
        record["leg"], record["memo"] = leg, move.memo and ERASED
        record["payer"], record["payee"] = payer, payee = move.payer, move.payee
        record["from_bot"], record["to_bot"] = is_bot(payer), is_bot(payee)
    return records


def of_settlements(settling_events: Iterable[RecordedEvent]) -> Iterator[Record]:
    for recorded in settling_events:
        for leg, row in enumerate(settlements.rows_of(recorded)):
            record = settlements.to_record(row)
            record["leg"] = leg
            record["banker_bot"] = is_bot(record["banker"])
            record["challenger_bot"] = is_bot(record["challenger"])
            yield record


def of_throws(rolls: Iterable[RecordedEvent]) -> Iterator[_ThrowRow]:
    for recorded in rolls:
        event, match = recorded.event, recorded.match
        assert match
        roll: DiceRolled = event.data
        thrower = match.seats[roll.seat]
        yield _ThrowRow(
            recorded.position,
            event.time,
            match.id,
            event.version,
            match.round,
            match.rules,
            thrower.player,
            thrower.bot,
            roll.seat,
            roll.dice,
            roll.result,
            roll.bust,
        )


def of_bots(seatings: Iterable[RecordedEvent]) -> list[Record]:
    bots = [recorded.event.data.player for recorded in seatings if recorded.event.data.bot]
    return [{"id": bot, "label": bot_name(bot)} for bot in bots]


def of_staff(appointments: Iterable[RecordedEvent]) -> list[Record]:
    return [{"id": it.event.stream, "label": it.event.data.name} for it in appointments]


def of_closings(signings: Iterable[RecordedEvent]) -> list[Record]:
    return [
        closings.to_record(_without_text(it.event)) | {"position": it.position} for it in signings
    ]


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


def of_dispute(history: Sequence[AnyEvent]) -> Record:
    """Returns the dispute as staff see it, given its events and those of its casework."""
    claim = fold(None, [event for event in history if type(event.data) in dispute.EVOLVERS])
    work = casework.casework_or_empty(claim.id, None)
    work = fold(work, [event for event in history if type(event.data) in casework.EVOLVERS])
    record: Record = _DISPUTE.dump(serialize_dispute(Case(claim, work), _NO_NAMES))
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
