"""The schemas of the audit reports' rows.

By default, the order of a row's fields is also the order of its CSV columns.
"""

from api.schemas import structs
from api.schemas.builders import (
    Field,
    boolean,
    integer,
    list_of,
    map_of,
    nested,
    number,
    open_enum,
    schema,
    string,
    timestamp,
)
from api.schemas.derived import fields_of
from ceelo_es.application.callers import STAFF
from ceelo_es.domain.games import odds, registry, rolls
from ceelo_es.domain.ledger import accounts
from projections import settlements


def _party(side: str, description: str) -> dict[str, Field]:
    """Returns the fields for one side of a payment: its id, its name and whether it is a bot."""
    return {
        side: string(description),
        f"{side}_name": string(),
        f"{side}_bot": boolean(f"Whether `{side}` belongs to a bot."),
    }


_POSITION = "The position of the row's event in the log, counted from 0. It never changes."
_ACTOR_NAME = "The current name of the actor."
Settlement = schema(
    "Settlement",
    position=integer(_POSITION),
    time=timestamp(),
    match=string("The id of the match."),
    version=integer("The version of the row's event in the match. Pass it to the match's replay."),
    round=integer(),
    rules=open_enum(registry.NEWEST, "The game."),
    kind=open_enum(settlements.kinds()),
    **_party(
        "banker",
        "The banker's id. In a `pot` row it is the winner's id, and in a side bet it is `house`.",
    ),
    **_party(
        "challenger",
        "The challenger's id. In a `pot` row it is the loser's id, and in a side bet it is the "
        "bettor's.",
    ),
    outcome=open_enum(
        (rolls.BANKER, rolls.CHALLENGER, rolls.PUSH),
        "The side that won, or `push` for a tie or a refund.",
    ),
    stake=integer("The cash that the challenger bet."),
    amount=integer("The cash that the loser paid to the winner. It is 0 on a push."),
    banker_dice=list_of(
        integer(),
        "The last throw of the round's banker or, in a `pot` row, of the winner. It is null if "
        "there was none.",
        nullable=True,
    ),
    challenger_dice=list_of(
        integer(),
        "The challenger's last throw or, in a side bet, that of the seat that was bet on. It is "
        "null if there was none.",
        nullable=True,
    ),
    bet=string("The id of the side bet. Only a side bet has this field.", required=False),
    seat=integer("The seat that was bet on. Only a side bet has this field.", required=False),
    on=open_enum(
        odds.SIDE_BETS,
        "The outcome that was bet on. Only a side bet has this field.",
        required=False,
    ),
    odds=string("The odds, such as `31/5`. Only a side bet has this field.", required=False),
    winner=string("The winner's id, or `house`. It is null on a push.", nullable=True),
    loser=string("The loser's id, or `house`. It is null on a push.", nullable=True),
    multiple=integer(
        "The multiple of the stake that the loser paid, which is 1 unless the match has `payouts`. "
        "It is 1 on a push, and null in a side bet.",
        nullable=True,
    ),
)
Movement = schema(
    "Movement",
    id=string(),
    position=integer(_POSITION),
    time=timestamp(),
    actor=string(
        "The actor who caused the movement: a player's id, `bot`, `clock`, `system` or "
        "`staff:NAME`."
    ),
    actor_name=string(_ACTOR_NAME),
    **_party("from", "The account that paid, such as `wallet:PLAYER`."),
    **_party("to", "The account that was paid."),
    amount=integer(),
    kind=open_enum(accounts.KINDS, "The reason why the cash moved."),
    match=string("The id of the match that the movement belongs to, if any.", nullable=True),
    version=integer(
        "The version of the row's event in its match, if any. Pass it to the match's replay.",
        nullable=True,
    ),
    memo=string(nullable=True),
)
REVERSES = string("In a reversal, this is the id of the transfer that was reversed.", nullable=True)
LedgerRow = schema(
    "LedgerRow",
    Movement,
    from_balance=integer("The balance of the account `from` after the movement."),
    to_balance=integer("The balance of the account `to` after the movement."),
    reverses=REVERSES,
)
WalletRow = schema(
    "WalletRow",
    Movement,
    balance=integer("The balance of the wallet after the movement."),
    reverses=REVERSES,
)
Balance = schema(
    "Balance",
    account=string("The account, such as `house` or `wallet:PLAYER`."),
    name=string("The current name of the account's owner."),
    bot=boolean("Whether the account belongs to a bot."),
    balance=integer(),
    match=string("The id of the match, for a `table` or a `bets` account.", nullable=True),
    tournament=string("The id of the tournament, for a `pool` account.", nullable=True),
)
StatementRow = schema(
    "StatementRow",
    player=string("The player's id, or `house`."),
    name=string(),
    opening=integer("The cash held at the start of the period."),
    by_kind=map_of(integer(), "The net change in the period, for each `kind` of ledger row."),
    closing=integer("The cash held at the end of the period."),
)
LOG_SIZE = integer(
    "The number of events in the log when the page was read. Give it to the list's export, to get "
    "the rows as they were then."
)
PROVENANCE = {
    "size": integer(
        "The number of events in the log that the report is computed from. Only the routes under "
        "`/v1/audit` return this field.",
        required=False,
    ),
    "root": string(
        "The root hash of the log at `size`, in base64. A signed checkpoint of that size has the "
        "same root.",
        required=False,
    ),
}
RESUMPTION = {
    "after": integer(
        "Pass this value as the parameter `after` to get the next events. With `order=newest`, it "
        "is the end of the log."
    ),
    "log": string(
        "The id of this history of the log, which changes at a restore after a loss. Keep it with "
        "`after`, and pass it as the parameter `log`."
    ),
}
PROVISIONAL = boolean(
    "Whether later events can still fall in the period, so that the amounts may change. It is "
    "always true if you give the period no end."
)
Day = schema(
    "Day",
    day=string("The date in UTC, such as `2026-12-25`."),
    circulation=integer(
        "The players' cash at the end of the day: in wallets, at tables, in open side bets and in "
        "tournament pools. It is the previous day's, plus `issued`, minus `house_result`."
    ),
    house_result=integer(
        "What the house won in play, or lost if it is negative. It is the sum of `bots_result` and "
        "`side_bets_result`."
    ),
    volume=integer("The cash that changed hands in play: the sum of the settlements' `amount`."),
    issued=integer(
        "The cash that the house gave out: `starting_cash`, `top_up`, `grant` and `compensation`, "
        "minus `reclaim`."
    ),
    bots_result=integer("What bots won from players, minus what they lost to players."),
    side_bets_result=integer("What the house won on side bets, minus what it lost on them."),
    **{
        kind: integer(f"The sum of the ledger's rows of the kind `{kind}`.")
        for kind in accounts.HOUSE_KINDS
    },
    transfers=integer("The cash that players sent each other, whether or not it was reversed."),
    in_pools=integer("The part of `circulation` that is in tournament pools."),
)
Flow = schema(
    "Flow",
    **_party("from", "The id of the player who paid more than they received."),
    **_party("to", "The id of the player who received more than they paid."),
    transfers=integer("The net cash that moved by transfers, unless reversed within the period."),
    contests=integer("The net cash that moved by contests and pots."),
    net=integer("The sum of `transfers`, `contests`, `earlier_reversals` and `tournaments`."),
    earlier_reversals=integer(
        "The net cash that moved by reversals of transfers from before the period."
    ),
    tournaments=integer(
        "The net entry fees that became the other player's prize, in the tournaments that ended in "
        "the period."
    ),
)
Pair = schema(
    "Pair",
    player=string("The id of the player who won more of the pair's matches."),
    name=string(),
    other=string("The id of the other player."),
    other_name=string(),
    matches=integer("The number of matches that the two finished together."),
    player_wins=integer("The number of those matches that `player` won."),
    other_wins=integer("The number of those matches that `other` won."),
    left=integer("The number of those matches that either player left before the end."),
    forfeits=integer(
        "The sum of `player_forfeits` and `other_forfeits`. Only sealed matches have forfeits."
    ),
    player_forfeits=integer("The number of rounds that `player` forfeited."),
    other_forfeits=integer("The number of rounds that `other` forfeited."),
    player_left=integer("The number of the pair's matches that `player` left before the end."),
    other_left=integer("The number of the pair's matches that `other` left before the end."),
)
LoggedEvent = schema(
    "LoggedEvent",
    position=integer(_POSITION),
    **fields_of(structs.Event),
    about=string(
        "The one party whom the event concerns, as a player's id or `staff:NAME`. For a dispute "
        "it is the claimant. It is null if there is no such party.",
        nullable=True,
    ),
    match=string("The id of the match, if the event belongs to one.", nullable=True),
    actor_name=string(_ACTOR_NAME),
    about_name=string("The current name of the party in `about`.", nullable=True),
)
Closing = schema(
    "Closing",
    id=string(),
    time=timestamp("The time at which the period was closed."),
    auditor=string("The id of the auditor who closed it."),
    auditor_name=string(),
    since=timestamp("The start of the period, inclusive."),
    until=timestamp("The end of the period, exclusive."),
    size=integer("The number of events in the log that the statement was computed from."),
    root=string("The root hash of the log at that size, in base64."),
    digest=string(
        "The SHA-256 of the statement's figures, in hex. See docs/reference/proof-formats.md for "
        "how to recompute it."
    ),
    note=string(nullable=True),
)
ClosingRow = schema("ClosingRow", Closing, position=integer(_POSITION))
Access = schema(
    "Access",
    time=timestamp("The time of the read."),
    staff=string("The id of the member of staff who read."),
    staff_name=string(),
    role=open_enum(STAFF),
    via=open_enum(("http", "socket"), "The way in."),
    route=string("The route, such as `/v1/players/{id}`."),
    path=string("The route with its id filled in."),
    filters=map_of(
        string(),
        "The query parameters as they were sent, without `cursor` and `after`. Typed text, such "
        "as a search or an invite, is replaced by `[not kept]`.",
    ),
    players=list_of(
        string(),
        "The ids of the players whom the read was about: those whom the path or a filter names, "
        "those in a match, tournament or dispute that it names, and those whom a search found.",
    ),
    count=integer("The number of times that this read was made, from `time` to `last_time`."),
    last_time=timestamp("The time of the last repeat."),
)
Mismatch = schema(
    "Mismatch",
    account=string(),
    ledger=integer("The account's balance according to the ledger."),
    own=integer("The balance that the wallet, match or tournament keeps for itself."),
    detail=string("A sentence that describes the difference."),
)
Reconciliation = schema(
    "Reconciliation",
    ok=boolean("Whether the two balances agree for every account."),
    size=integer("The number of events in the log that the comparison covers."),
    findings=list_of(Mismatch, "The accounts whose two balances differ."),
    root=PROVENANCE["root"],
)
Count = schema(
    "Count",
    face=integer(
        "The face of a die, from 1 to 6. Only the rows under `faces` have it.", required=False
    ),
    result=open_enum(
        rolls.RESULTS,
        "The result of a throw. Only the rows under `results` have it.",
        required=False,
    ),
    count=integer("The number of times that this face or result came up."),
    expected=number("The count that fair dice would give on average."),
)
Fit = schema(
    "Fit",
    counts=list_of(Count),
    chi_square=number(
        "The chi-square statistic. It is null if there are too few throws.", nullable=True
    ),
    p_value=number(
        "The probability that fair dice would differ from the expected counts by this much or "
        "more. It is null if there are too few throws.",
        nullable=True,
    ),
)
DiceReport = schema(
    "DiceReport",
    throws=integer("The number of throws tested. One throw is three dice."),
    faces=nested(Fit, "The test of how often each face came up."),
    results=nested(Fit, "The test of how often each result came up."),
    verdict=open_enum(
        ("fair", "suspicious", "too_few"),
        "The verdict is `suspicious` if either p-value is below 0.001. Otherwise it is `too_few` "
        "if there are fewer than 180 throws.",
    ),
    says=string("A sentence that explains the verdict."),
    **PROVENANCE,
)
