"""The schemas of query strings."""

from collections.abc import Iterable
from typing import Any

from marshmallow import Schema, validates_schema

from api.schemas.fields import (
    UUID,
    Choice,
    Id,
    QueryBoolean,
    QueryInteger,
    Text,
    Timestamp,
    check_period,
    player_or_house,
)
from api.schemas.options import option_fields
from ceelo_es import limits
from ceelo_es.domain.catalog import event_types
from ceelo_es.domain.disputes import dispute
from ceelo_es.domain.games import rolls
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.match import side_bets
from ceelo_es.domain.match.state import STATUSES
from projections import settlements
from projections.scoreboard import ORDERS

MAX_INTEGER = 2**53  # JavaScript cannot represent every integer above this.
ANY_SUBJECT = "any"
_ORDERS = ("oldest", "newest")


class Paged(Schema):
    limit = QueryInteger(1, limits.PAGE_ROWS, "Rows in the page. Default 100.")
    cursor = Text(200, "The `next` of the page before.")


class Period(Schema):
    since = Timestamp("Inclusive.")
    until = Timestamp("Exclusive.")

    @validates_schema
    def _check_period(self, period: dict[str, Any], **_: Any) -> None:
        check_period(period)


class Invited(Schema):
    invite = Text(100, "Lets an outsider see a private match.")


class Witnessed(Schema):
    witnessed = QueryBoolean(
        "Under the newest checkpoint that has its quorum of witnesses, with their cosignatures. "
        "503 not_witnessed while there is none, or none that covers what you ask for.",
    )


class Bundle(Invited, Witnessed):
    pass


class Streamed(Invited):
    after = QueryInteger(0, MAX_INTEGER, "Only the events after this version.")


class Offers(Invited):
    amount = QueryInteger(1, limits.AMOUNT, "Adds what a bet of this much would pay.")


class MatchEvents(Streamed, Paged):
    pass


class Replay(Invited):
    version = QueryInteger(1, MAX_INTEGER, "Stop at this version. Default: the latest.")
    round = QueryInteger(
        0, limits.ROUNDS, "Keep one round's steps. 0 is what came before the first."
    )


class Matches(Period, Paged):
    status = Choice(STATUSES, "Only matches in this status.")
    rules = Choice(NEWEST, "Only this game.")
    player = Id("Only matches in which they sit.")
    turn = Choice(("me",), "Only matches in which it is your turn.")
    guest = Choice(("me",), "Only open tables with a seat kept for you, which you have not taken.")
    rematch_of = Id("Only the rematches of this match.")
    club = Id("Only matches in which a member of this club sits.")


class Tournaments(Paged):
    status = Choice(STATUSES, "Only tournaments in this status.")
    player = Id("Only those that they have entered, and not left.")
    club = Id("Only those that a member of this club hosts.")


class TournamentEvents(Paged):
    after = QueryInteger(0, MAX_INTEGER, "Only the events after this version.")


class Feed(Schema):
    after = QueryInteger(
        -1, MAX_INTEGER, "The `after` of the page before. -1 is the beginning. Default: now."
    )
    wait = QueryInteger(
        0, limits.FEED_WAIT_SECONDS, "With no news, the seconds to wait. Default 0."
    )
    limit = QueryInteger(1, limits.PAGE_ROWS, "Items in the page. Default 100.")


class Players(Paged):
    name = Text(200, "The player who has this nickname, however it is spelt.")
    q = Text(200, "Staff only: any part of a present or former name, accents aside.")


class Ordered(Period):
    order = Choice(_ORDERS, "Which comes first. Default oldest.")


class History(Ordered, Paged):
    pass


class SideBets(Paged):
    status = Choice(side_bets.STATUSES, "Only bets in this status.")


class Scoreboard(Period, Paged):
    rules = Choice(NEWEST, "Only this game.")
    order = Choice(ORDERS, "Default wins.")
    club = Id("Only this club's members, ranked among themselves.")


Odds = Schema.from_dict(
    {
        "rules": Choice(NEWEST, "Default ny."),
        **option_fields(lambda option: option.changes_odds, in_query=True),
        "players": QueryInteger(2, limits.SEATS, "In the game. Default 2."),
    },
    name="Odds",
)
NewTable = Schema.from_dict(
    {
        "rules": Choice(NEWEST, "The game.", required=True, example="ny"),
        **option_fields(lambda option: option.name != "guests", in_query=True),
    },
    name="NewTable",
)


class Consistency(Schema):
    old = QueryInteger(
        0,
        MAX_INTEGER,
        "The size of the earlier checkpoint.",
        data_key="from",
        required=True,
        example=0,
    )
    to = QueryInteger(0, MAX_INTEGER, "The size of the later one.", required=True, example=0)


class Disputes(Paged):
    status = Choice(dispute.STATUSES, "Only disputes in this status.")
    player = Id("The claimant.")
    match = Id("Only disputes about this match.")
    subject = Choice((*dispute.SUBJECTS, ANY_SUBJECT), "Only this subject. Default any.")
    about = Id("Only disputes about this player.")
    order = Choice(_ORDERS, "Which comes first. Default oldest.")
    evidence = QueryBoolean("False leaves it out, which is quicker.")


# The filters of the audit lists. Exports take them as they are, and `paged` extends them for JSON.


class TwoParties(Ordered):
    match = Id("Only this match.")
    player = player_or_house("Any of their accounts is one side.")
    other = player_or_house("The other side.", data_key="with", attribute="with")


class Settlements(TwoParties):
    kind = Choice(settlements.kinds(), "Only this kind.")
    outcome = Choice((rolls.BANKER, rolls.CHALLENGER, rolls.PUSH), "Who won.")
    rules = Choice(NEWEST, "Only this game.")
    min_amount = QueryInteger(0, MAX_INTEGER, "At least this much changed hands.")


class OwnSettlements(Settlements, Paged):
    class Meta:
        exclude = ("player",)


class Pairs(Period):
    player = Id("Only their pairs.")
    other = Id("The other of the two.", data_key="with", attribute="with")


class Ledger(TwoParties):
    kind = Choice(accounts.KINDS, "Only this kind.")
    account = Id(
        "This account is one side.",
        f"house|(?:wallet|pool):{UUID}|(?:table|bets):{UUID}:{UUID}",
        "Must be house, wallet:PLAYER, table:MATCH:PLAYER, bets:MATCH:PLAYER or pool:TOURNAMENT, "
        "with ids.",
    )


class Balances(Schema):
    as_of = Timestamp("Inclusive; a date means its end. Default: now.", end_of_day=True)


class Events(Ordered):
    type = Choice(event_types(), "Only this type.")
    stream = Id("Only this match, tournament, player, dispute or member of staff.")
    actor = Text(200, "A player's id, bot, clock, system or staff:NAME.")


class Dice(Period):
    player = Id("Only their throws.")


class Log(Witnessed):
    start = QueryInteger(
        0, MAX_INTEGER, "Only the events from this position. Default 0.", data_key="from"
    )


def with_log_size(filters: type[Schema]) -> type[Schema]:
    """Adds `size`, which asks for a report as it was when the log had that many events."""
    size = QueryInteger(0, MAX_INTEGER, "As of the first so many events, which must end a command.")
    return type(filters.__name__, (filters,), {"size": size})


def paged(filters: type[Schema], formats: Iterable[str]) -> type[Schema]:
    """Adds the pagination parameters, and `format`, which is an alias for an export's route.

    OpenAPI omits `format`, because a generated client parses every reply of an operation in the
    same way. It lists the export's own route instead.
    """
    format = Choice(("json", *formats), "", undocumented=True)
    return type(filters.__name__, (filters, Paged), {"format": format})
