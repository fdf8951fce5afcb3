"""Every stake and side bet that was settled, with the dice that settled it."""

from collections.abc import Iterator
from typing import Any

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
from projections.queries import Filters, Page, Paging, between, equal

_TERMS = ("kind", "outcome", "rules")
_TABLE = SqlTable(
    "settlements",
    "slot INTEGER, time INTEGER, match TEXT, version INTEGER, round INTEGER, rules TEXT, "
    "kind TEXT, banker TEXT, challenger TEXT, outcome TEXT, stake INTEGER, amount INTEGER, "
    "banker_dice INTEGER, challenger_dice INTEGER, bet TEXT, seat INTEGER, subject TEXT, odds TEXT",
    "slot",
    [f"{column}, slot" for column in ("banker", "challenger", "match", *_TERMS)],
)
_FIELDS = (
    *("position", "time", "match", "version", "round", "rules", "kind", "banker", "challenger"),
    *("outcome", "stake", "amount", "banker_dice", "challenger_dice"),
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


def _between_seats(match: Match, fact: Settling) -> Iterator[Row]:
    for banker, challenger, outcome, stake in match.game.settlements(match, fact):
        yield (
            match.game.settlement_kind,
            match.seats[banker].player,
            match.seats[challenger].player,
            outcome,
            stake,
            0 if outcome == rolls.PUSH else stake,
            rolls.NUMBER_OF.get(match.dice[banker]),
            rolls.NUMBER_OF.get(match.dice[challenger]),
            *(None for _ in _SIDE_BET_FIELDS),
        )


def _with_the_house(match: Match, fact: SideBetSettled) -> Iterator[Row]:
    bet, banker = match.side_bet(fact.bet), match.game.figures(match).banker
    yield (
        accounts.SIDE_BET,
        accounts.HOUSE,
        bet.player,
        _OUTCOMES.get(fact.outcome, rolls.PUSH),
        bet.amount,
        abs(fact.payout - bet.amount),
        None if banker is None else rolls.NUMBER_OF.get(match.dice[banker]),
        rolls.NUMBER_OF.get(match.dice[bet.seat]),
        *(bet.bet, bet.seat, bet.on, bet.odds),
    )


def _rows(logged: RecordedEvent) -> Iterator[Row]:
    match, fact = logged.match, logged.event.data
    assert match
    where = (logged.micros, match.id, logged.event.version, match.round, match.rules)
    settled = _between_seats if isinstance(fact, Settling) else _with_the_house
    for leg, terms in enumerate(settled(match, fact)):
        yield slots.slot_of(logged.position, leg), *where, *terms


def _project(db: Database, batch: Batch) -> None:
    settling = batch.of(Settling, SideBetSettled)
    db.insert("settlements", [row for logged in settling for row in _rows(logged)])


SETTLEMENTS = Projection("settlements", [_TABLE], _project, schema_version=2)


def page(view: View, filters: Filters, paging: Paging) -> Page:
    """Only the narrowest filter may use an index: the match, else the player, else a term."""
    where = equal(filters, "match")
    either = between("banker", "challenger", filters, indexed=not where)
    where += equal(filters, *_TERMS, indexed=not (where or either))
    if filters.get("min_amount"):
        where.append(("amount >= ?", (filters["min_amount"],)))
    found = slots.page(view, "settlements", filters, paging, where, either)
    return [(key, _shown(row)) for key, row in found]


def _shown(row: Row) -> dict[str, Any]:
    shown = dict(zip(_FIELDS, row, strict=False))
    if shown["kind"] == accounts.SIDE_BET:
        shown.update(zip(_SIDE_BET_FIELDS, row[len(_FIELDS) :], strict=True))
    shown["position"] = slots.position_of(row[0])
    shown["time"] = from_micros(shown["time"])
    for side in ("banker_dice", "challenger_dice"):
        shown[side] = None if shown[side] is None else rolls.THROWS[shown[side]]
    sides = _WINNER_AND_LOSER.get(shown["outcome"])
    shown["winner"], shown["loser"] = (shown[side] for side in sides) if sides else (None, None)
    return shown
