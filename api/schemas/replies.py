"""The shapes of replies. They make the OpenAPI document, and the tests hold replies to them.

Every set of values is open, so values are named in words: no enum, and no ban on other fields.
"""

from collections.abc import Iterable
from typing import Any

from marshmallow import INCLUDE, Schema, fields

from ceelo_es.cash import accounts
from ceelo_es.catalog import TYPES
from ceelo_es.desk import dispute
from ceelo_es.match import side_bets
from ceelo_es.match.state import STATUSES
from ceelo_es.rules import odds, rolls
from ceelo_es.rules.games import GAMES

Field = fields.Field[Any]


def shape(name: str, /, *bases: type[Schema], **members: Field) -> type[Schema]:
    """A trailing underscore keeps a field's name from being a Python keyword."""
    named = {member.rstrip("_"): field for member, field in members.items()}
    meta = type("Meta", (), {"unknown": INCLUDE, "register": False})
    return type(name, bases or (Schema,), {**named, "Meta": meta})


def _options(about: str, null: bool = False, always: bool = True) -> dict[str, Any]:
    metadata = {"description": about} if about else {}
    return {"required": always, "allow_none": null, "metadata": metadata}


def text(about: str = "", **how: bool) -> Field:
    return fields.String(**_options(about, **how))


def whole(about: str = "", **how: bool) -> Field:
    return fields.Integer(**_options(about, **how))


def number(about: str = "", **how: bool) -> Field:
    return fields.Float(**_options(about, **how))


def flag(about: str = "", **how: bool) -> Field:
    return fields.Boolean(**_options(about, **how))


def word(values: Iterable[str], **how: bool) -> Field:
    return text(f"Today one of: {', '.join(values)}.", **how)


def time(**how: bool) -> Field:
    return text("RFC 3339, in UTC.", **how)


def one(schema: type[Schema], **how: bool) -> Field:
    return fields.Nested(schema, **_options("", **how))


def many(item: type[Schema] | Field, about: str = "", **how: bool) -> Field:
    inner = item if isinstance(item, fields.Field) else fields.Nested(item)
    return fields.List(inner, **_options(about, **how))


def page(item: type[Schema]) -> type[Schema]:
    cursor = text("The cursor of the next page.", null=True)
    return shape(f"{item.__name__}Page", items=many(item), next=cursor)


def party(side: str, about: str) -> dict[str, Field]:
    return {side: text(about), f"{side}_name": text(), f"{side}_bot": flag()}


Problem = shape(
    "Problem",
    status=whole(),
    title=text(),
    code=text("Stable. docs/api.md lists today's."),
    detail=text("A sentence for people."),
    errors=fields.Dict(values=fields.List(fields.String()), **_options("By field.", always=False)),
)
Health = shape("Health", status=text(), version=text(), signing=flag("False while it is halted."))

PlayerName = shape("PlayerName", id=text(), name=text())
Wallet = shape("Wallet", PlayerName, balance=whole("Without what is at tables."))
Registered = shape("Registered", Wallet, token=text("Shown once."))
Token = shape("Token", token=text("Shown once."))
StaffMember = shape("StaffMember", name=text(), role=word(("auditor", "operator")))
Figures = shape(
    "Figures",
    rank=whole("Equals share one.", null=True),
    matches=whole(),
    wins=whole(),
    score=whole(),
    net=whole("Cash won less lost in contests."),
)
Profile = shape(
    "Profile",
    PlayerName,
    Figures,
    suspended=flag("For staff and himself.", always=False),
    balance=whole("For staff and himself.", always=False),
)
Suspended = shape("Suspended", PlayerName, suspended=flag())
Standing = shape("Standing", Figures, player=text(), name=text())
Payment = shape(
    "Payment",
    id=text("Its ledger row's."),
    from_=text("A player's id, or house."),
    to=text("A player's id, or house."),
    amount=whole(),
    memo=text(null=True),
    time=time(),
)
TopUp = shape("TopUp", Payment, balance=whole())

Options = shape(
    "Options",
    seats=whole(),
    bots=whole(),
    turn_seconds=whole(),
    private=flag(),
    rounds=whole(),
    buy_in=whole(),
    stake=whole("ny only.", always=False),
    banker_ace=word(("reroll", "loses"), always=False),
    triple_aces_push=flag("street only.", always=False),
)
Seat = shape(
    "Seat",
    seat=whole(),
    player=text(),
    name=text(),
    bot=flag(),
    left=flag(),
    buy_in=whole(),
    stack=whole("Once cashed out, what he took away."),
    bet=whole("A challenger's open stake."),
    score=whole(),
    dice=many(whole(), "His latest throw of this round.", null=True),
)
Turn = shape(
    "Turn",
    seat=whole(),
    action=word(("roll", "bank", "fade")),
    min=whole("Null for a roll.", null=True),
    max=whole("Null for a roll.", null=True),
    deadline=time(),
)
Throw = shape("Throw", seat=whole(), dice=many(whole()), result=word(rolls.RESULTS))
Offer = shape("Offer", seat=whole(), on=word(odds.SIDE_BETS), odds=text("Against, like 31/5."))
Offers = shape("Offers", offers=many(Offer))
OpenSideBet = shape("OpenSideBet", Offer, bet=text(), player=text(), amount=whole())
SideBet = shape(
    "SideBet",
    Offer,
    bet=text(),
    match=text(),
    round=whole(),
    amount=whole(),
    status=word(side_bets.STATUSES),
    payout=whole("The stake included. Null while open.", null=True),
)
Match = shape(
    "Match",
    id=text(),
    rules=word(GAMES),
    status=word(STATUSES),
    version=whole(),
    options=one(Options),
    created=time(),
    ended=time(null=True),
    commitment=text("The head of the seed chain, in hex."),
    rematch_of=text(null=True),
    round=whole("0 before the start."),
    banker=whole(null=True),
    point=whole(null=True),
    bank=whole(),
    pot=whole("All that is at stake in the open contests, both sides counted."),
    last_roll=one(Throw, null=True),
    side_bets=many(OpenSideBet),
    turn=one(Turn, null=True),
    seats=many(Seat),
    winners=many(whole(), "Seats."),
)
Event = shape(
    "Event",
    stream=text(),
    version=whole(),
    type=word(TYPES),
    time=time(),
    command=text("Shared by all that one command caused."),
    actor=text("A player's id, bot, clock, system or staff:NAME."),
    data=fields.Dict(**_options("By type: see docs/events.md.")),
)
Invite = shape("Invite", invite=text("Null for a public match.", null=True), url=text())
Played = shape(
    "Played",
    match=one(Match),
    events=many(Event),
    invite=text("When a private match is created.", always=False),
    invite_url=text(always=False),
)
Step = shape(
    "Step",
    event=one(Event),
    says=text(),
    round=whole(),
    cash=many(whole(), "Each seat's stack, bet and bank together, after the event."),
)
Finding = shape("Finding", stream=text(), version=whole(), type=text(), detail=text())
Verdict = shape(
    "Verdict",
    steps=many(Step),
    verified=flag("The rules give these events, and the revealed seeds these dice."),
    unchecked_throws=whole("Of a round still in play."),
    findings=many(Finding),
)
Replay = shape("Replay", Verdict, match=one(Match))
Chance = shape(
    "Chance",
    result=word(rolls.RESULTS),
    ways=whole("Of 216."),
    percent=text(),
    odds=text("Of a side bet on it.", null=True),
    example=many(whole()),
)
Contest = shape("Contest", banker=text(), challenger=text(), push=text(), edge=text())
Chances = shape("Chances", rolls=many(Chance), contest=one(Contest))

Proof = shape("Proof", proof=many(text(), "Hashes in base64."))
BundleEntry = shape("BundleEntry", Proof, index=whole(), leaf=text("Base64."))
Bundle = shape("Bundle", format=whole(), match=text(), checkpoint=text(), entries=many(BundleEntry))

Dispute = shape(
    "Dispute",
    id=text(),
    status=word(dispute.STATUSES),
    match=text(),
    round=whole(),
    claimant=text(),
    claimant_name=text(),
    reason=text(),
    opened=time(),
    opened_by=text(),
    decision=text(null=True),
    note=text(null=True),
    compensation=whole(null=True),
    ruled=time(null=True),
    ruled_by=text(null=True),
)
Evidence = shape("Evidence", Verdict, text=text("The same, ready to paste into a reply."))
Case = shape("Case", Dispute, evidence=one(Evidence))

Settlement = shape(
    "Settlement",
    position=whole(),
    time=time(),
    match=text(),
    version=whole(),
    round=whole(),
    rules=word(GAMES),
    kind=word((accounts.CONTEST, accounts.SIDE_BET)),
    **party("banker", "A player's id; house in a side bet."),
    **party("challenger", "A player's id; the bettor in a side bet."),
    outcome=word((rolls.BANKER, rolls.CHALLENGER, rolls.PUSH)),
    stake=whole(),
    amount=whole("What changed hands."),
    banker_dice=many(whole(), null=True),
    challenger_dice=many(whole(), "In a side bet, those of the seat that it was on.", null=True),
    bet=text(always=False),
    seat=whole(always=False),
    on=word(odds.SIDE_BETS, always=False),
    odds=text(always=False),
)
Movement = shape(
    "Movement",
    id=text(),
    position=whole(),
    time=time(),
    actor=text(),
    actor_name=text(),
    **party("from", "An account."),
    **party("to", "An account."),
    amount=whole(),
    kind=word(accounts.KINDS),
    match=text(null=True),
    version=whole("Of the match's event.", null=True),
    memo=text(null=True),
)
LedgerRow = shape("LedgerRow", Movement, from_balance=whole("After."), to_balance=whole("After."))
WalletRow = shape("WalletRow", Movement, balance=whole("The wallet's, after."))
Balance = shape("Balance", account=text(), name=text("Its owner's."), bot=flag(), balance=whole())
StatementRow = shape(
    "StatementRow",
    player=text("A player's id, or house."),
    name=text(),
    opening=whole(),
    by_kind=fields.Dict(values=fields.Integer(), **_options("The net amount of each kind.")),
    closing=whole(),
)
Flow = shape(
    "Flow",
    **party("from", "A player's id."),
    **party("to", "A player's id."),
    transfers=whole("The net cash by transfer."),
    contests=whole("The net cash by contest."),
    net=whole(),
)
LoggedEvent = shape("LoggedEvent", Event, position=whole(), actor_name=text())
Mismatch = shape("Mismatch", account=text(), ledger=whole(), own=whole(), detail=text())
Reconciliation = shape("Reconciliation", ok=flag(), size=whole(), findings=many(Mismatch))
Count = shape(
    "Count",
    face=whole(always=False),
    result=word(rolls.RESULTS, always=False),
    count=whole(),
    expected=number(),
)
Fit = shape(
    "Fit",
    counts=many(Count),
    chi_square=number(null=True),
    p_value=number("Null when the sample is too small.", null=True),
)
DiceReport = shape(
    "DiceReport",
    throws=whole(),
    faces=one(Fit),
    results=one(Fit),
    verdict=word(("fair", "suspicious", "too_few")),
    says=text(),
)
