"""The parameters of reads."""

from typing import Any

from marshmallow import Schema, ValidationError, validates_schema

from api.schemas.fields import UUID, Choice, Digits, Flag, Id, Moment, Text, party
from ceelo_es import limits
from ceelo_es.cash import accounts
from ceelo_es.catalog import TYPES
from ceelo_es.desk import dispute
from ceelo_es.match import side_bets
from ceelo_es.match.state import STATUSES
from ceelo_es.rules import rolls
from ceelo_es.rules.games import GAMES
from ceelo_es.rules.options import ACE_RULES, MOST_ROUNDS
from projections.scoreboard import ORDERS

MOST = 2**53


class Paged(Schema):
    limit = Digits(1, limits.PAGE_ROWS, "Rows in the page. Default 100.")
    cursor = Text(200, "The `next` of the page before.")


class Exported(Paged):
    format = Choice(("json", "csv"), "csv gives the whole list, whatever the limit and cursor.")


class Period(Schema):
    since = Moment("Inclusive.")
    until = Moment("Exclusive.")

    @validates_schema
    def _in_order(self, period: dict[str, Any], **_: Any) -> None:
        if "since" in period and period.get("until", period["since"]) < period["since"]:
            raise ValidationError(
                "Must not be before `since`, as in since=2026-12-01&until=2026-12-25.", "until"
            )


class Invited(Schema):
    invite = Text(100, "Lets an outsider see a private match.")


class Streamed(Invited):
    after = Digits(0, MOST, "Only the events after this version.")


class MatchEvents(Streamed, Paged):
    pass


class Replay(Invited):
    version = Digits(1, MOST, "Stop at this version. Default: the latest.")
    round = Digits(0, MOST_ROUNDS, "Keep one round's steps. 0 is what came before the first.")


class Matches(Period, Paged):
    status = Choice(STATUSES, "Only matches in this status.")
    rules = Choice(GAMES, "Only this game.")
    player = Id("Only matches in which he sits.")


class Players(Paged):
    name = Text(200, "The player who has this nickname, however it is spelt.")
    q = Text(200, "Staff only: any part of a present or former name.")


class History(Period, Paged):
    order = Choice(("oldest", "newest"), "Which comes first. Default oldest.")


class SideBets(Paged):
    status = Choice(side_bets.STATUSES, "Only bets in this status.")


class Scoreboard(Period, Paged):
    rules = Choice(GAMES, "Only this game.")
    order = Choice(ORDERS, "Default wins.")


class Odds(Schema):
    rules = Choice(GAMES, "Default ny.")
    banker_ace = Choice(ACE_RULES, "street only. Default reroll.")
    triple_aces_push = Flag("street only.", in_query=True)
    players = Digits(2, limits.SEATS, "In the game. Default 2.")


class Consistency(Schema):
    old = Digits(0, MOST, "The size of the earlier checkpoint.", data_key="from", required=True)
    to = Digits(0, MOST, "The size of the later one.", required=True)


class Disputes(Paged):
    status = Choice(dispute.STATUSES, "Only disputes in this status.")
    player = Id("The claimant.")
    match = Id("Only disputes about this match.")


class Report(Period, Exported):
    pass


class Between(History, Exported):
    match = Id("Only this match.")
    player = party("Any of his accounts is one side.")
    other = party("The other side.", data_key="with", attribute="with")


class Settlements(Between):
    kind = Choice((accounts.CONTEST, accounts.SIDE_BET), "Only this kind.")
    outcome = Choice((rolls.BANKER, rolls.CHALLENGER, rolls.PUSH), "Who won.")
    rules = Choice(GAMES, "Only this game.")
    min_amount = Digits(0, MOST, "At least this much changed hands.")


class Ledger(Between):
    format = Choice(("json", "csv", "hledger"), "csv and hledger give the whole list.")
    kind = Choice(accounts.KINDS, "Only this kind.")
    account = Id(
        "This account is one side.",
        f"house|wallet:{UUID}|(?:table|bets):{UUID}:{UUID}",
        "Must be house, wallet:PLAYER, table:MATCH:PLAYER or bets:MATCH:PLAYER, with ids.",
    )


class Balances(Exported):
    as_of = Moment("Inclusive; a date means its end. Default: now.", day_end=True)


class Events(History, Exported):
    type = Choice(TYPES, "Only this type.")
    stream = Id("Only this match, player, dispute or member of staff.")
    actor = Text(200, "A player's id, bot, clock, system or staff:NAME.")


class Dice(Period):
    player = Id("Only his throws.")
