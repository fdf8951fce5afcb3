"""The schemas of replies, except those about disputes and tournaments.

The first argument of `schema` is the name in OpenAPI, which generated clients depend on.
"""

from api.schemas import structs
from api.schemas.builders import (
    AsciiString,
    Field,
    base64,
    boolean,
    fraction,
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
from api.schemas.derived import PassThrough, fields_of, schema_of
from ceelo_es import limits
from ceelo_es.domain.admin import staff
from ceelo_es.domain.games import odds, registry, rolls
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.match import side_bets
from ceelo_es.proof import formats
from ceelo_es.tlog import witness_protocol
from projections import settlements


def _party(side: str, description: str) -> dict[str, Field]:
    """Returns the fields for one side of a payment: its id, its name and whether it is a bot."""
    return {side: string(description), f"{side}_name": string(), f"{side}_bot": boolean()}


# These replies are structs, which `serializers.py` builds. Marshmallow serializes all the others.
Match = schema_of(structs.Match)
Event = schema_of(structs.Event)
Played = schema_of(structs.Played)
Frame = schema_of(structs.Frame)
Frames = schema_of(structs.Frames)
FeedPage = schema_of(structs.FeedPage)
Step = schema_of(structs.Step)

# Errors and health.

Problem = schema(
    "Problem",
    status=integer(),
    title=string(),
    code=string("Stable. docs/api.md lists today's."),
    detail=string("A sentence for people."),
    errors=map_of(list_of(string()), "By field.", required=False),
    match=string("With already_seated, and with bad_signature from a rematch.", required=False),
    odds=string("With odds_changed.", required=False),
    dispute=string("With already_disputed.", required=False),
    balance=integer("With insufficient_funds: what the wallet holds.", required=False),
    version=integer("With stale_version.", required=False),
    retry_after=integer("Seconds, with rate_limited and not_witnessed.", required=False),
    projection=string("With a 503 that one projection is the cause of.", required=False),
)
_WitnessHealth = schema(
    "WitnessHealth",
    name=string("In the server's policy."),
    size=integer("Of the last checkpoint that it cosigned, or 0."),
    status=open_enum(witness_protocol.STATUSES),
)
Health = schema(
    "Health",
    status=string(),
    version=string(),
    signing=boolean("False while it is halted."),
    broken=list_of(string(), "The projections that cannot go on. Only their own routes fail."),
    clock_skew_seconds=number("How far the log's time is ahead of this machine's clock."),
    witnesses=list_of(_WitnessHealth, "None of their troubles stops play."),
)

# Players and payments.

_Named = schema("Named", id=string(attribute="player.id"), name=string())
_FORMER_NAMES = list_of(
    string(), f"For staff: the latest {limits.FORMER_NAMES_SHOWN}, newest first.", required=False
)
PlayerName = schema("PlayerName", _Named, former_names=_FORMER_NAMES)
Wallet = schema(
    "Wallet", _Named, balance=integer("Without what is at tables.", attribute="player.balance")
)
Registered = schema("Registered", Wallet, token=string("Shown once."))
Token = schema("Token", token=string("Shown once."))
StaffMember = schema("StaffMember", id=string(), name=string(), role=open_enum(staff.ROLES))
Figures = schema(
    "Figures",
    rank=integer("Equals share one.", nullable=True),
    matches=integer(),
    wins=integer(),
    score=integer(),
    net=integer("Cash won less lost in contests."),
)
Profile = schema(
    "Profile",
    PlayerName,
    Figures,
    suspended=boolean("For staff and that player.", required=False, attribute="own.suspended"),
    balance=integer("For staff and that player.", required=False, attribute="own.balance"),
    ranked=boolean("For staff and that player.", required=False, attribute="own.ranked"),
)
Suspended = schema("Suspended", _Named, suspended=boolean(attribute="player.suspended"))
Ranked = schema("Ranked", _Named, ranked=boolean(attribute="player.ranked"))
Standing = schema("Standing", Figures, player=string(), name=string())
Payment = schema(
    "Payment",
    id=string("Its ledger row's.", attribute="movement.id"),
    from_=string("A player's id, or house.", attribute="movement.payer"),
    to=string("A player's id, or house.", attribute="movement.payee"),
    amount=integer(attribute="movement.amount"),
    memo=string(nullable=True, attribute="movement.memo"),
    time=timestamp(attribute="event.time"),
)
Reversal = schema(
    "Reversal", Payment, reverses=string("The transfer's id.", attribute="event.data.transfer")
)
TopUp = schema("TopUp", Payment, balance=integer(attribute="player.balance"))

# Side bets, invites, replays and odds.

_BET_TERMS = {name: fields_of(structs.OpenSideBet)[name] for name in ("seat", "on", "odds")}
_BetTerms = schema("BetTerms", **_BET_TERMS)
Offer = schema(
    "Offer",
    _BetTerms,
    payout=integer("What a bet of `amount` would pay, the stake included.", required=False),
)
Offers = schema("Offers", offers=list_of(Offer))
SideBet = schema(
    "SideBet",
    _BetTerms,
    bet=string(),
    match=string(),
    round=integer(),
    amount=integer(),
    status=open_enum(side_bets.STATUSES),
    payout=integer("The stake included. Null while open.", nullable=True),
)
Invite = schema("Invite", invite=string("Null for a public match.", nullable=True), url=string())
Finding = schema("Finding", stream=string(), version=integer(), type=string(), detail=string())
SeatSeal = schema(
    "SeatSeal",
    seat=integer(),
    player=string(),
    key=string("It signed the sitting, and each of these bets and reveals."),
    signed_bets=integer("Posts and fades."),
    reveals=integer(),
    forfeits=integer(),
)
Verdict = schema(
    "Verdict",
    steps=list_of(Step),
    verified=boolean(
        "The rules give these events, the seeds these dice, and any signature is true."
    ),
    unchecked_throws=integer("Of a round still in play."),
    findings=list_of(Finding),
    seals=list_of(SeatSeal, "Only in a sealed match.", required=False),
)
Replay = schema("Replay", Verdict, match=nested(Match))
Chance = schema(
    "Chance",
    result=open_enum(rolls.RESULTS),
    ways=integer("Of 216."),
    percent=string(),
    odds=fraction("Of a side bet on it.", nullable=True),
    example=list_of(integer()),
)
Contest = schema(
    "Contest", banker=fraction(), challenger=fraction(), push=fraction(), edge=fraction()
)
Pot = schema("Pot", win=fraction("Of each seat."), shootout=fraction("Of a tie for best."))
Chances = schema(
    "Chances",
    rolls=list_of(Chance),
    contest=nested(Contest, "In a game with a bank.", nullable=True),
    pot=nested(Pot, "In pot.", nullable=True),
)

# Proofs and witnesses.

Proof = schema("Proof", proof=list_of(base64(), "Hashes."))
Witness = schema("Witness", _WitnessHealth, key=string("As a policy file has it."))
LogWitnesses = schema(
    "LogWitnesses",
    size=integer("Of the log."),
    witnessed_size=integer("Of the newest checkpoint that has its quorum.", nullable=True),
    witnesses=list_of(Witness),
)
MatchWitnesses = schema(
    "MatchWitnesses",
    witnessed=boolean("A checkpoint that covers the match has its quorum."),
    witnesses=list_of(
        schema("MatchWitness", Witness, cosigned=boolean("It has cosigned such a one."))
    ),
)
BundleEntry = schema("BundleEntry", PassThrough, **fields_of(formats.Entry))
Bundle = schema(
    "Bundle",
    format=integer(),
    match=string(),
    checkpoint=AsciiString(required=True),
    entries=list_of(BundleEntry),
)

# Audit reports. By default, the order of a row's fields is also the order of its CSV columns.

Settlement = schema(
    "Settlement",
    position=integer(),
    time=timestamp(),
    match=string(),
    version=integer(),
    round=integer(),
    rules=open_enum(registry.NEWEST),
    kind=open_enum(settlements.kinds()),
    **_party("banker", "A player's id; house in a side bet; with no bank, the winner."),
    **_party("challenger", "A player's id; the bettor in a side bet."),
    outcome=open_enum((rolls.BANKER, rolls.CHALLENGER, rolls.PUSH)),
    stake=integer(),
    amount=integer("What changed hands."),
    banker_dice=list_of(integer(), nullable=True),
    challenger_dice=list_of(
        integer(), "In a side bet, those of the seat that it was on.", nullable=True
    ),
    bet=string(required=False),
    seat=integer(required=False),
    on=open_enum(odds.SIDE_BETS, required=False),
    odds=string(required=False),
    winner=string("A player's id or house. Null on a push.", nullable=True),
    loser=string("A player's id or house. Null on a push.", nullable=True),
)
Movement = schema(
    "Movement",
    id=string(),
    position=integer(),
    time=timestamp(),
    actor=string(),
    actor_name=string(),
    **_party("from", "An account."),
    **_party("to", "An account."),
    amount=integer(),
    kind=open_enum(accounts.KINDS),
    match=string(nullable=True),
    version=integer("Of the match's event.", nullable=True),
    memo=string(nullable=True),
)
REVERSES = string("In a reversal, the transfer's id.", nullable=True)
LedgerRow = schema(
    "LedgerRow",
    Movement,
    from_balance=integer("After."),
    to_balance=integer("After."),
    reverses=REVERSES,
)
WalletRow = schema(
    "WalletRow", Movement, balance=integer("The wallet's, after."), reverses=REVERSES
)
Balance = schema(
    "Balance", account=string(), name=string("Its owner's."), bot=boolean(), balance=integer()
)
StatementRow = schema(
    "StatementRow",
    player=string("A player's id, or house."),
    name=string(),
    opening=integer(),
    by_kind=map_of(integer(), "The net amount of each kind."),
    closing=integer(),
)
PROVENANCE = {
    "size": integer("In the audit's reports: the events that the answer is of.", required=False),
    "root": string("The log's root at that size, in base64.", required=False),
}
PROVISIONAL = boolean("The period has not ended, so these figures may yet change.")
Flow = schema(
    "Flow",
    **_party("from", "A player's id."),
    **_party("to", "A player's id."),
    transfers=integer("The net cash by transfer, reversals included."),
    contests=integer("The net cash by contest."),
    net=integer(),
)
Pair = schema(
    "Pair",
    player=string("The one who won more of their matches."),
    name=string(),
    other=string(),
    other_name=string(),
    matches=integer("That they finished together."),
    player_wins=integer(),
    other_wins=integer(),
    left=integer("Those that either of them walked out of."),
    forfeits=integer("The rounds of those matches that either forfeited: the next two together."),
    player_forfeits=integer(),
    other_forfeits=integer(),
)
LoggedEvent = schema(
    "LoggedEvent",
    position=integer(),
    **fields_of(structs.Event),
    about=string("Whom it concerns, if one party: a player's id or staff:NAME.", nullable=True),
    match=string("Its stream, if that is a match.", nullable=True),
    actor_name=string(),
    about_name=string(nullable=True),
)
Mismatch = schema("Mismatch", account=string(), ledger=integer(), own=integer(), detail=string())
Reconciliation = schema("Reconciliation", ok=boolean(), size=integer(), findings=list_of(Mismatch))
Count = schema(
    "Count",
    face=integer(required=False),
    result=open_enum(rolls.RESULTS, required=False),
    count=integer(),
    expected=number(),
)
Fit = schema(
    "Fit",
    counts=list_of(Count),
    chi_square=number(nullable=True),
    p_value=number("Null when the sample is too small.", nullable=True),
)
DiceReport = schema(
    "DiceReport",
    throws=integer(),
    faces=nested(Fit),
    results=nested(Fit),
    verdict=open_enum(("fair", "suspicious", "too_few")),
    says=string(),
)
