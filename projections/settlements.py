"""Every stake and side bet that was settled, with the dice that settled it."""

from collections.abc import Iterator

from ceelo_es.domain.games import registry, rolls
from ceelo_es.domain.games.table import Settling
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.match import side_bets
from ceelo_es.domain.match.events import SideBetSettled
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.times import from_micros
from ceelo_es.store.database import Database, Row
from projections import slots
from projections.engine.batch import Batch, RecordedEvent
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import Filters, Page, Paging, Record, between, equal

SETTLING_EVENTS = (Settling, SideBetSettled)
_TERMS = ("kind", "outcome", "rules")
_TABLE = SqlTable(
    "settlements",
    "slot INTEGER, time INTEGER, match TEXT, version INTEGER, round INTEGER, rules TEXT, "
    "kind TEXT, banker TEXT, challenger TEXT, outcome TEXT, stake INTEGER, amount INTEGER, "
    "multiple INTEGER, banker_dice INTEGER, challenger_dice INTEGER, bet TEXT, seat INTEGER, "
    "subject TEXT, odds TEXT",
    "slot",
    [f"{column}, slot" for column in ("banker", "challenger", "match", *_TERMS)],
)
_FIELDS = (
    *("position", "time", "match", "version", "round", "rules", "kind", "banker", "challenger"),
    *("outcome", "stake", "amount", "multiple", "banker_dice", "challenger_dice"),
)
_SIDE_BET_FIELDS = ("bet", "seat", "on", "odds")
_OUTCOMES = {side_bets.WON: rolls.CHALLENGER, side_bets.LOST: rolls.BANKER}
_WINNER_AND_LOSER = {
    rolls.BANKER: ("banker", "challenger"),
    rolls.CHALLENGER: ("challenger", "banker"),
}


def kinds() -> list[str]:
    of_games = dict.fromkeys(game.settlement_kind for game in registry.GAMES.values())
    return [*of_games, accounts.SIDE_BET]


def _between_seats(match: Match, data: Settling) -> Iterator[Row]:
    for settlement in match.game.settlements(match, data):
        banker, challenger = settlement.banker, settlement.challenger
        yield (
            match.game.settlement_kind,
            match.seats[banker].player,
            match.seats[challenger].player,
            settlement.outcome,
            settlement.stake,
            settlement.amount,
            settlement.multiple,
            rolls.NUMBER_OF.get(match.dice[banker]),
            rolls.NUMBER_OF.get(match.dice[challenger]),
            *(None for _ in _SIDE_BET_FIELDS),
        )


def _with_the_house(match: Match, data: SideBetSettled) -> Iterator[Row]:
    bet, banker = match.side_bet(data.bet), match.game.figures(match).banker
    yield (
        accounts.SIDE_BET,
        accounts.HOUSE,
        bet.player,
        _OUTCOMES.get(data.outcome, rolls.PUSH),
        bet.amount,
        abs(data.payout - bet.amount),
        None,
        None if banker is None else rolls.NUMBER_OF.get(match.dice[banker]),
        rolls.NUMBER_OF.get(match.dice[bet.seat]),
        *(bet.bet, bet.seat, bet.on, bet.odds),
    )


def rows_of(recorded: RecordedEvent) -> Iterator[Row]:
    match, data = recorded.match, recorded.event.data
    assert match
    context = (recorded.micros, match.id, recorded.event.version, match.round, match.rules)
    settle = _between_seats if isinstance(data, Settling) else _with_the_house
    for leg, terms in enumerate(settle(match, data)):
        yield slots.slot_of(recorded.position, leg), *context, *terms


def _project(db: Database, batch: Batch) -> None:
    settling = batch.of(*SETTLING_EVENTS)
    db.insert("settlements", [row for recorded in settling for row in rows_of(recorded)])


SETTLEMENTS = Projection("settlements", [_TABLE], _project, schema_version=3)


def page(view: View, filters: Filters, paging: Paging) -> Page:
    """Only the most selective filter may use an index: the match, the player, then a term."""
    where = equal(filters, "match")
    either = between("banker", "challenger", filters, indexed=not where)
    where += equal(filters, *_TERMS, indexed=not (where or either))
    if filters.get("min_amount"):
        where.append(("amount >= ?", (filters["min_amount"],)))
    rows = slots.page(view, "settlements", filters, paging, where, either)
    return [(key, to_record(row)) for key, row in rows]


def to_record(row: Row) -> Record:
    record = dict(zip(_FIELDS, row, strict=False))
    if record["kind"] == accounts.SIDE_BET:
        record.update(zip(_SIDE_BET_FIELDS, row[len(_FIELDS) :], strict=True))
    record["position"] = slots.position_of(row[0])
    record["time"] = from_micros(record["time"])
    for side in ("banker_dice", "challenger_dice"):
        record[side] = None if record[side] is None else rolls.THROWS[record[side]]
    sides = _WINNER_AND_LOSER.get(record["outcome"])
    record["winner"], record["loser"] = (record[side] for side in sides) if sides else (None, None)
    return record
