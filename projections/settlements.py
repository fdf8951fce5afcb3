"""Every contest and side bet that was settled, with the dice that settled it."""

from typing import Any

from ceelo_es.cash import accounts
from ceelo_es.match import events as e
from ceelo_es.match import side_bets
from ceelo_es.rules import rolls
from ceelo_es.store.database import Database, Row
from ceelo_es.times import from_micros
from projections.entry import Entry, Feed, Projection, Table
from projections.view import Filters, Page, Paging, View, between, equal

SETTLEMENTS = Table(
    "settlements",
    "position INTEGER, time INTEGER, match TEXT, version INTEGER, round INTEGER, rules TEXT, "
    "kind TEXT, banker TEXT, challenger TEXT, outcome TEXT, stake INTEGER, amount INTEGER, "
    "banker_dice INTEGER, challenger_dice INTEGER, bet TEXT, seat INTEGER, subject TEXT, odds TEXT",
    "position",
    ("banker, position", "challenger, position", "match, position"),
)
_FIELDS = (
    *("position", "time", "match", "version", "round", "rules", "kind", "banker", "challenger"),
    *("outcome", "stake", "amount", "banker_dice", "challenger_dice", "bet", "seat", "on", "odds"),
)
_OUTCOMES = {side_bets.WON: rolls.CHALLENGER, side_bets.LOST: rolls.BANKER}


def _row(entry: Entry) -> Row:
    match, fact = entry.match, entry.event.data
    assert match
    assert match.banker is not None
    place = (entry.position, entry.micros, match.id, entry.event.version, match.round, match.rules)
    banker_dice = rolls.NUMBER_OF.get(match.dice[match.banker])
    if type(fact) is e.ContestSettled:
        return (
            *place,
            accounts.CONTEST,
            match.seats[fact.banker].player,
            match.seats[fact.challenger].player,
            fact.outcome,
            fact.stake,
            0 if fact.outcome == rolls.PUSH else fact.stake,
            banker_dice,
            rolls.NUMBER_OF.get(match.dice[fact.challenger]),
            *(None,) * 4,
        )
    bet = match.side_bet(fact.bet)
    return (
        *place,
        accounts.SIDE_BET,
        accounts.HOUSE,
        bet.player,
        _OUTCOMES.get(fact.outcome, rolls.PUSH),
        bet.amount,
        abs(fact.payout - bet.amount),
        banker_dice,
        rolls.NUMBER_OF.get(match.dice[bet.seat]),
        *(bet.bet, bet.seat, bet.on, bet.odds),
    )


def _project(db: Database, feed: Feed) -> None:
    db.insert("settlements", [_row(entry) for entry in feed.of(e.ContestSettled, e.SideBetSettled)])


PROJECTION = Projection([SETTLEMENTS], _project)


def page(view: View, filters: Filters, paging: Paging) -> Page:
    where = equal(filters, "match", "kind", "outcome", "rules")
    if filters.get("min_amount"):
        where.append(("amount >= ?", (filters["min_amount"],)))
    either = between("banker", "challenger", filters, indexed=not filters.get("match"))
    period = view.period(filters)
    rows = view.select("* FROM settlements", "position", period, paging, where, either)
    return [(row[0], _shown(row)) for row in rows]


def _shown(row: Row) -> dict[str, Any]:
    shown = dict(zip(_FIELDS[:-4] if row[-1] is None else _FIELDS, row, strict=False))
    shown["time"] = from_micros(shown["time"])
    for side in ("banker_dice", "challenger_dice"):
        shown[side] = None if shown[side] is None else rolls.THROWS[shown[side]]
    return shown
