"""The schemas of query strings."""

from collections.abc import Iterable
from typing import Any

from marshmallow import Schema, ValidationError, validates_schema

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
from api.schemas.options import ChoosesGame, game_fields
from ceelo_es import limits
from ceelo_es.application.callers import STAFF
from ceelo_es.domain.catalog import event_types
from ceelo_es.domain.disputes import dispute
from ceelo_es.domain.games import rolls
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.match import side_bets
from ceelo_es.domain.match.state import STATUSES
from projections import settlements
from projections.disputes import UNASSIGNED
from projections.reports.timeline.entry import TYPES_BY_KIND
from projections.scoreboard import ORDERS

MAX_INTEGER = 2**53  # JavaScript cannot represent every integer above this.
ANY_SUBJECT = "any"
_ORDERS = ("oldest", "newest")
_ABOUT_ORDER = (
    "Chooses whether the `oldest` or the `newest` row comes first. The default is `oldest`."
)


class Paged(Schema):
    limit = QueryInteger(
        1,
        limits.PAGE_ROWS,
        f"The maximum number of rows in the page. The default is {limits.DEFAULT_PAGE_ROWS}.",
    )
    cursor = Text(200, "The `next` value of the previous page. Omit it to get the first page.")


class Period(Schema):
    since = Timestamp("The start of the period, inclusive.")
    until = Timestamp("The end of the period, exclusive.")

    @validates_schema
    def _check_period(self, period: dict[str, Any], **_: Any) -> None:
        check_period(period)


class Rematch(Schema):
    auto_start = QueryBoolean(
        "Whether the rematch starts by itself once every guest has joined or declined. The default "
        "is false. It counts only if this request creates the rematch, and a sealed match refuses "
        "it."
    )


class Invited(Schema):
    invite = Text(
        100,
        "The invite to a private match. It gives access to someone who is not a player, a guest "
        "or staff.",
    )


class Witnessed(Schema):
    witnessed = QueryBoolean(
        "If true, the response uses the newest checkpoint that a quorum of witnesses has "
        "cosigned, and includes their cosignatures. That checkpoint is usually a few seconds old. "
        "The request fails with 503 `not_witnessed` while no such checkpoint covers what you ask "
        "for, and with 409 `no_witnesses` if the server has none.",
    )


class Bundle(Invited, Witnessed):
    pass


class Streamed(Invited):
    after = QueryInteger(0, MAX_INTEGER, "Returns only the events after this version.")


class Offers(Invited):
    amount = QueryInteger(
        1,
        limits.AMOUNT,
        "The stake of a bet. If you give it, each offer also has the `payout` for that stake.",
    )


class MatchEvents(Streamed, Paged):
    pass


class Replay(Invited):
    version = QueryInteger(
        1, MAX_INTEGER, "The version at which the replay stops. The default is the latest version."
    )
    round = QueryInteger(
        0,
        limits.ROUNDS,
        "Returns only the steps of this round. Round 0 has the events before the first round.",
    )


class Matches(Period, Paged):
    status = Choice(STATUSES, "Returns only the matches with this status.")
    rules = Choice(NEWEST, "Returns only the matches of this game.")
    player = Id("Returns only the matches in which the player with this id has a seat.")
    turn = Choice(
        ("me",),
        "Returns only the matches in which it is your turn. This filter needs a player's token.",
    )
    guest = Choice(
        ("me",),
        "Returns only the open matches that have a seat reserved for you, which you have not "
        "taken yet. This filter needs a player's token.",
    )
    rematch_of = Id("Returns only the rematches of the match with this id.")
    club = Id("Returns only the matches in which a member of the club with this id has a seat.")


class Tournaments(Paged):
    status = Choice(STATUSES, "Returns only the tournaments with this status.")
    player = Id(
        "Returns only the tournaments that the player with this id has entered, and has not "
        "withdrawn from."
    )
    guest = Choice(
        ("me",),
        "Returns only the open tournaments that have a place reserved for you, which you have not "
        "taken or declined. This filter needs a player's token.",
    )
    club = Id("Returns only the tournaments whose host is a member of the club with this id.")


class TournamentEvents(Paged):
    after = QueryInteger(0, MAX_INTEGER, "Returns only the events after this version.")


class LongPoll(Schema):
    log = Text(
        100,
        "The `log` value of the previous page. If the server has since been restored from a "
        "backup, the request fails with 409 `history_changed`.",
    )
    wait = QueryInteger(
        0,
        limits.FEED_WAIT_SECONDS,
        "The number of seconds to wait for an event if there is none yet. The default is 0.",
    )


class Feed(LongPoll):
    after = QueryInteger(
        -1,
        MAX_INTEGER,
        "The `after` value of the previous page. Give -1 to read from the beginning. By default "
        "the feed starts now. A position past the end of the log gets 422.",
    )
    limit = QueryInteger(
        1, limits.PAGE_ROWS, "The maximum number of items in the page. The default is 100."
    )


class Players(Paged):
    name = Text(
        200,
        "Returns only the player who has this name. Differences of case, character width and "
        "keyboard layout are ignored.",
    )
    q = Text(
        200,
        "Returns the players whose current or former name contains this text, ignoring accents. "
        "An exact match comes first. Only staff can use this parameter.",
    )
    club = Id(
        "Returns the members of this club, except deleted ones. Only that club and staff can use "
        "this parameter, and not together with `name` or `q`."
    )

    @validates_schema
    def _check_club(self, filters: dict[str, Any], **_: Any) -> None:
        if "club" in filters and ("name" in filters or "q" in filters):
            raise ValidationError("Must not be given with `name` or `q`.", "club")


class Ordered(Period):
    order = Choice(_ORDERS, _ABOUT_ORDER)


class History(Ordered, Paged):
    pass


class SideBets(Paged):
    status = Choice(side_bets.STATUSES, "Returns only the side bets with this status.")


class Scoreboard(Period, Paged):
    rules = Choice(NEWEST, "Counts only the matches of this game.")
    order = Choice(ORDERS, "The total by which the players are ranked. The default is `wins`.")
    club = Id("Returns only the members of the club with this id, ranked among themselves.")


Odds = type(
    "Odds",
    (ChoosesGame,),
    {
        "default_rules": "ny",
        **game_fields(lambda it: it.is_house_rule, "The default is `ny`.", in_query=True),
        "players": QueryInteger(
            2, limits.SEATS, "The number of players who are still in the game. The default is 2."
        ),
    },
)
NewTable = ChoosesGame.from_dict(
    game_fields(lambda it: it.name != "guests", "Otherwise it is required.", in_query=True),
    name="NewTable",
)


class Consistency(Schema):
    old = QueryInteger(
        0,
        MAX_INTEGER,
        "The size of the earlier checkpoint. It must not be larger than `to`.",
        data_key="from",
        required=True,
        example=0,
    )
    to = QueryInteger(
        0,
        MAX_INTEGER,
        "The size of the later checkpoint. It must not be larger than the log.",
        required=True,
        example=0,
    )


class DisputeFilters(Ordered):
    since = Timestamp("Returns only the disputes that were opened at this time or later.")
    until = Timestamp("Returns only the disputes that were opened before this time.")
    status = Choice(dispute.STATUSES, "Returns only the disputes with this status.")
    player = Id(
        "Returns only the disputes whose claimant has this id. Only staff can give another "
        "player's id."
    )
    match = Id("Returns only the disputes about the match with this id, or one of its rounds.")
    tournament = Id("Returns only the disputes about the tournament with this id.")
    assignee = Id(
        "Returns only the disputes that are assigned to the operator with this id, or with `none` "
        "to nobody. Only staff can use this filter.",
        f"{UNASSIGNED}|{UUID}",
        f"Must be an operator's id, or {UNASSIGNED}.",
    )
    subject = Choice(
        (*dispute.SUBJECTS, ANY_SUBJECT),
        "Returns only the disputes with this subject. The default is `any`, which returns all.",
    )
    about = Id(
        "Returns only the disputes that accuse the player with this id, in `about` or in `with`."
    )


class Disputes(DisputeFilters):
    evidence = QueryBoolean(
        "If false, the response leaves out the evidence, which is faster. The default is true."
    )


class Timeline(Ordered):
    kind = Choice(TYPES_BY_KIND, "Returns only the entries of this kind.")


class Staff(Paged):
    role = Choice(STAFF, "Returns only the members of staff with this role.")


# The filters of the audit lists. Exports take them as they are, and `paged` extends them for JSON.


class TwoParties(Ordered):
    match = Id("Returns only the rows of the match with this id.")
    player = player_or_house(
        "Returns only the rows in which this player is one of the two parties, through any of "
        "their accounts. Give a player's id, or `house`."
    )
    other = player_or_house(
        "Returns only the rows in which this player is the other party. Give a player's id, or "
        "`house`.",
        data_key="with",
        attribute="with",
    )


class Settlements(TwoParties):
    kind = Choice(settlements.kinds(), "Returns only the rows of this kind.")
    outcome = Choice(
        (rolls.BANKER, rolls.CHALLENGER, rolls.PUSH),
        "Returns only the rows that the `banker` won, that the `challenger` won, or that were a "
        "`push`, which is a tie.",
    )
    rules = Choice(NEWEST, "Returns only the rows from matches of this game.")
    min_amount = QueryInteger(
        0, MAX_INTEGER, "Returns only the rows in which at least this much cash was paid."
    )


class OwnSettlements(Settlements, Paged):
    class Meta:
        exclude = ("player",)


class Pairs(Period):
    player = Id("Returns only the pairs that include the player with this id.")
    other = Id(
        "Returns only the pairs that also include the player with this id.",
        data_key="with",
        attribute="with",
    )


class Ledger(TwoParties):
    kind = Choice(accounts.KINDS, "Returns only the rows of this kind.")
    account = Id(
        "Returns only the payments into or out of this account. Give `house`, `wallet:PLAYER`, "
        "`table:MATCH:PLAYER`, `bets:MATCH:PLAYER` or `pool:TOURNAMENT`, with ids in place of the "
        "capitals.",
        f"house|(?:wallet|pool):{UUID}|(?:table|bets):{UUID}:{UUID}",
        "Must be house, wallet:PLAYER, table:MATCH:PLAYER, bets:MATCH:PLAYER or pool:TOURNAMENT, "
        "with ids.",
    )


class Balances(Schema):
    as_of = Timestamp("The time of the balances, inclusive. The default is now.", end_of_day=True)


class Events(Ordered):
    type = Choice(event_types(), "Returns only the events of this type.")
    stream = Id(
        "Returns only the events of the stream with this id. A stream belongs to a match, a "
        "tournament, a player, a dispute or a member of staff."
    )
    actor = Text(
        200,
        "Returns only the events that this actor caused. Give a player's id, `bot`, `clock`, "
        "`system` or `staff:NAME`.",
    )
    after = QueryInteger(
        -1,
        MAX_INTEGER,
        "Returns only the events after this position, such as the `after` value of the previous "
        "page. The default is -1, which is the beginning. A position past the end of the log gets "
        "422.",
    )

    @validates_schema
    def _check_after(self, filters: dict[str, Any], **_: Any) -> None:
        if "after" in filters and filters.get("order") == "newest":
            raise ValidationError("Must not be given with `order=newest`.", "after")


class FollowedEvents(Events, LongPoll):
    @validates_schema
    def _check_wait(self, filters: dict[str, Any], **_: Any) -> None:
        if "wait" in filters and ("size" in filters or filters.get("order") == "newest"):
            raise ValidationError("Must not be given with `size` or `order=newest`.", "wait")
        if "wait" in filters and "cursor" in filters:
            raise ValidationError("Must not be given with `cursor`. Use `after` instead.", "wait")


class Dice(Period):
    player = Id("Tests only the throws of the player with this id.")


class Access(Ordered):
    staff = Id("Returns only the reads by the member of staff with this id.")
    player = Id("Returns only the reads that have the player with this id in `players`.")


class Log(Witnessed):
    start = QueryInteger(
        0,
        MAX_INTEGER,
        "Exports only the events from this position on. Use it to extend an earlier export. The "
        "default is 0.",
        data_key="from",
    )


def with_log_size(filters: type[Schema]) -> type[Schema]:
    """Adds `size`, which asks for a report as it was when the log had that many events."""
    size = QueryInteger(
        0,
        MAX_INTEGER,
        "Computes the report from only this many events at the start of the log. The same size "
        "always gives the same report, except for names that have changed. The size must fall "
        "between two commands, as the size of every checkpoint does.",
    )
    return type(filters.__name__, (filters,), {"size": size})


def paged(filters: type[Schema], formats: Iterable[str]) -> type[Schema]:
    """Adds the pagination parameters, and `format`, which is an alias for an export's route.

    OpenAPI omits `format`, because a generated client parses every reply of an operation in the
    same way. It lists the export's own route instead.
    """
    format = Choice(("json", *formats), "", undocumented=True)
    return type(filters.__name__, (filters, Paged), {"format": format})
