"""The one definition of each reply. `shapes.py` has the words."""

from marshmallow import fields

from api.schemas.events import DATA, MATCH_TYPES, Options, event_shape
from api.schemas.shapes import (
    Field,
    Hot,
    base64,
    flag,
    fraction,
    how,
    many,
    number,
    one,
    shape,
    text,
    time,
    whole,
    word,
)
from ceelo_es import limits
from ceelo_es.domain.admin import staff
from ceelo_es.domain.games import odds, registry, rolls
from ceelo_es.domain.games.table import REVEAL, ROLL
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.match import side_bets
from ceelo_es.domain.match.state import STATUSES
from ceelo_es.tlog import witness_protocol
from projections import feed, settlements

_GAMES = registry.NEWEST
_BETS = dict.fromkeys(action for game in registry.GAMES.values() for action in game.moves)


def party(side: str, about: str) -> dict[str, Field]:
    return {side: text(about), f"{side}_name": text(), f"{side}_bot": flag()}


Problem = shape(
    "Problem",
    status=whole(),
    title=text(),
    code=text("Stable. docs/api.md lists today's."),
    detail=text("A sentence for people."),
    errors=fields.Dict(values=fields.List(fields.String()), **how("By field.", always=False)),
    match=text("With already_seated, and with bad_signature from a rematch.", always=False),
    odds=text("With odds_changed.", always=False),
    dispute=text("With already_disputed.", always=False),
    balance=whole("With insufficient_funds: what the wallet holds.", always=False),
    version=whole("With stale_version.", always=False),
    retry_after=whole("Seconds, with rate_limited and not_witnessed.", always=False),
    projection=text("With a 503 that one projection is the cause of.", always=False),
)
_WitnessHealth = shape(
    "WitnessHealth",
    name=text("In the server's policy."),
    size=whole("Of the last checkpoint that it cosigned, or 0."),
    status=word(witness_protocol.STATUSES),
)
Health = shape(
    "Health",
    status=text(),
    version=text(),
    signing=flag("False while it is halted."),
    broken=many(text(), "The projections that cannot go on. Only their own routes fail."),
    clock_skew_seconds=number("How far the log's time is ahead of this machine's clock."),
    witnesses=many(_WitnessHealth, "None of their troubles stops play."),
)

_Named = shape("Named", id=text(at="player.id"), name=text())
_FORMER_NAMES = many(
    text(), f"For staff: the latest {limits.FORMER_NAMES_SHOWN}, newest first.", always=False
)
PlayerName = shape("PlayerName", _Named, former_names=_FORMER_NAMES)
Wallet = shape("Wallet", _Named, balance=whole("Without what is at tables.", at="player.balance"))
Registered = shape("Registered", Wallet, token=text("Shown once."))
Token = shape("Token", token=text("Shown once."))
StaffMember = shape("StaffMember", id=text(), name=text(), role=word(staff.ROLES))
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
    suspended=flag("For staff and that player.", always=False, at="own.suspended"),
    balance=whole("For staff and that player.", always=False, at="own.balance"),
    ranked=flag("For staff and that player.", always=False, at="own.ranked"),
)
Suspended = shape("Suspended", _Named, suspended=flag(at="player.suspended"))
Ranked = shape("Ranked", _Named, ranked=flag(at="player.ranked"))
Standing = shape("Standing", Figures, player=text(), name=text())
Payment = shape(
    "Payment",
    id=text("Its ledger row's.", at="movement.id"),
    from_=text("A player's id, or house.", at="movement.payer"),
    to=text("A player's id, or house.", at="movement.payee"),
    amount=whole(at="movement.amount"),
    memo=text(null=True, at="movement.memo"),
    time=time(at="event.time"),
)
Reversal = shape("Reversal", Payment, reverses=text("The transfer's id.", at="event.data.transfer"))
TopUp = shape("TopUp", Payment, balance=whole(at="player.balance"))

_HOLDING = {
    "stack": whole("Once cashed out, what was taken away."),
    "bet": whole("Its open stake: a challenger's bet, or an ante."),
    "score": whole(),
    "dice": many(whole(), "Its latest throw of this round.", null=True),
}
Seat = shape(
    "Seat",
    seat=whole(),
    player=text(),
    name=text(),
    bot=flag(),
    left=flag(),
    cashed_out=flag("Its cash has gone back to the wallet."),
    buy_in=whole(),
    **_HOLDING,
    key=text(
        "Only in a sealed match, as are the next two. The host's is null until the start.",
        null=True,
        always=False,
    ),
    chain=text(null=True, always=False),
    seed=text("The one that its seal signs.", always=False),
)
Turn = shape(
    "Turn",
    seat=whole(),
    action=word((ROLL, *_BETS, REVEAL)),
    min=whole("Null but for a bet.", null=True),
    max=whole("Null but for a bet.", null=True),
    deadline=time(),
)
Throw = shape("Throw", seat=whole(), dice=many(whole()), result=word(rolls.RESULTS))
_BetTerms = shape(
    "BetTerms", seat=whole(), on=word(odds.SIDE_BETS), odds=text("Against, like 31/5.")
)
Offer = shape(
    "Offer",
    _BetTerms,
    payout=whole("What a bet of `amount` would pay, the stake included.", always=False),
)
Offers = shape("Offers", offers=many(Offer))
OpenSideBet = shape("OpenSideBet", _BetTerms, bet=text(), player=text(), amount=whole())
SideBet = shape(
    "SideBet",
    _BetTerms,
    bet=text(),
    match=text(),
    round=whole(),
    amount=whole(),
    status=word(side_bets.STATUSES),
    payout=whole("The stake included. Null while open.", null=True),
)
_ROUND = {
    "round": whole("0 before the start."),
    "first": whole("The round's banker, or its first to throw.", null=True),
    "banker": whole("Null before the start, and in a game with no bank.", null=True),
    "point": whole(null=True),
    "bank": whole(),
    "pot": whole("All that is at stake in the round: both sides of each contest, or the antes."),
    "out": many(whole(), "The seats that play passes over: with no cash, or not in the shootout."),
    "forfeited": many(
        whole(), "Only in a sealed match: the seats that forfeited the round.", always=False
    ),
}
Match = shape(
    "Match",
    Hot,
    id=text(),
    rules=word(_GAMES),
    status=word(STATUSES),
    version=whole(),
    options=one(Options),
    created=time(),
    ended=time(null=True),
    commitment=text("The head of the seed chain, in hex."),
    digest=text("Only in a sealed match: the SHA-256 of its MatchCreated leaf.", always=False),
    rematch_of=text(null=True),
    **_ROUND,
    last_roll=one(Throw, null=True),
    side_bets=many(OpenSideBet),
    turn=one(Turn, null=True),
    seats=many(Seat),
    winners=many(whole(), "Seats."),
    free_seats=whole("Those that anyone may take: not kept for a bot or a guest."),
    awaited=many(text(), "The guests who have not yet taken the seats kept for them."),
)
SceneSeat = shape("SceneSeat", **_HOLDING, cash=whole("Its stack, bet and bank together."))
Scene = shape("Scene", **_ROUND, seats=many(SceneSeat))
Event = event_shape("Event", MATCH_TYPES)
Frame = event_shape(
    "Frame",
    MATCH_TYPES,
    says=text(),
    match=one(Match, "On the last event of a command, the state after it.", always=False),
    scene=one(Scene, "From the first round on, the table just after this event.", always=False),
)
Frames = shape("Frames", Hot, items=many(Frame))
Invite = shape("Invite", invite=text("Null for a public match.", null=True), url=text())
Played = shape(
    "Played",
    Hot,
    match=one(Match),
    events=many(Event),
    invite=text("When a private match is created.", always=False),
    invite_url=text(always=False),
)
FeedEvent = event_shape("FeedEvent", [*MATCH_TYPES, *(it.__name__ for it in feed.PERSONAL)])
FeedItem = shape("FeedItem", Hot, position=whole("In the log."), event=one(FeedEvent), says=text())
FeedPage = shape(
    "FeedPage",
    Hot,
    items=many(FeedItem),
    matches=fields.Dict(
        values=fields.Nested(Match),
        **how("By id, the present state of each match in `items` that you may still read."),
    ),
    after=whole("Pass it back to go on."),
)
Step = shape(
    "Step",
    Hot,
    event=one(Event),
    says=text(),
    round=whole(),
    cash=many(whole(), "Each seat's stack, bet and bank together, after the event."),
    key=text("In a sealed match, on each move that a player signed: the key.", always=False),
    deadline=text(
        "In evidence, on each step that the clock took: the deadline that had passed. "
        "Null where it played for a seat that had left, or went on from the round before.",
        null=True,
        always=False,
    ),
)
Finding = shape("Finding", stream=text(), version=whole(), type=text(), detail=text())
SeatSeal = shape(
    "SeatSeal",
    seat=whole(),
    player=text(),
    key=text("It signed the sitting, and each of these bets and reveals."),
    signed_bets=whole("Posts and fades."),
    reveals=whole(),
    forfeits=whole(),
)
Verdict = shape(
    "Verdict",
    steps=many(Step),
    verified=flag("The rules give these events, the seeds these dice, and any signature is true."),
    unchecked_throws=whole("Of a round still in play."),
    findings=many(Finding),
    seals=many(SeatSeal, "Only in a sealed match.", always=False),
)
Replay = shape("Replay", Verdict, match=one(Match))
Chance = shape(
    "Chance",
    result=word(rolls.RESULTS),
    ways=whole("Of 216."),
    percent=text(),
    odds=fraction("Of a side bet on it.", null=True),
    example=many(whole()),
)
Contest = shape(
    "Contest", banker=fraction(), challenger=fraction(), push=fraction(), edge=fraction()
)
Pot = shape("Pot", win=fraction("Of each seat."), shootout=fraction("Of a tie for best."))
Chances = shape(
    "Chances",
    rolls=many(Chance),
    contest=one(Contest, "In a game with a bank.", null=True),
    pot=one(Pot, "In pot.", null=True),
)

Proof = shape("Proof", proof=many(base64(), "Hashes."))
Witness = shape("Witness", _WitnessHealth, key=text("As a policy file has it."))
LogWitnesses = shape(
    "LogWitnesses",
    size=whole("Of the log."),
    witnessed_size=whole("Of the newest checkpoint that has its quorum.", null=True),
    witnesses=many(Witness),
)
MatchWitnesses = shape(
    "MatchWitnesses",
    witnessed=flag("A checkpoint that covers the match has its quorum."),
    witnesses=many(shape("MatchWitness", Witness, cosigned=flag("It has cosigned such a one."))),
)
BundleEntry = shape(
    "BundleEntry", Hot, index=whole(), leaf=base64(), proof=many(base64(), "Hashes.")
)
Bundle = shape("Bundle", format=whole(), match=text(), checkpoint=text(), entries=many(BundleEntry))

Settlement = shape(
    "Settlement",
    position=whole(),
    time=time(),
    match=text(),
    version=whole(),
    round=whole(),
    rules=word(_GAMES),
    kind=word(settlements.kinds()),
    **party("banker", "A player's id; house in a side bet; with no bank, the winner."),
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
    winner=text("A player's id or house. Null on a push.", null=True),
    loser=text("A player's id or house. Null on a push.", null=True),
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
REVERSES = text("In a reversal, the transfer's id.", null=True)
LedgerRow = shape(
    "LedgerRow",
    Movement,
    from_balance=whole("After."),
    to_balance=whole("After."),
    reverses=REVERSES,
)
WalletRow = shape("WalletRow", Movement, balance=whole("The wallet's, after."), reverses=REVERSES)
Balance = shape("Balance", account=text(), name=text("Its owner's."), bot=flag(), balance=whole())
StatementRow = shape(
    "StatementRow",
    player=text("A player's id, or house."),
    name=text(),
    opening=whole(),
    by_kind=fields.Dict(values=fields.Integer(), **how("The net amount of each kind.")),
    closing=whole(),
)
STAMP = {
    "size": whole("In the audit's reports: the events that the answer is of.", always=False),
    "root": text("The log's root at that size, in base64.", always=False),
}
PROVISIONAL = flag("The period has not ended, so these figures may yet change.")
Flow = shape(
    "Flow",
    **party("from", "A player's id."),
    **party("to", "A player's id."),
    transfers=whole("The net cash by transfer, reversals included."),
    contests=whole("The net cash by contest."),
    net=whole(),
)
Pair = shape(
    "Pair",
    player=text("The one who won more of their matches."),
    name=text(),
    other=text(),
    other_name=text(),
    matches=whole("That they finished together."),
    player_wins=whole(),
    other_wins=whole(),
    left=whole("Those that either of them walked out of."),
    forfeits=whole("The rounds of those matches that either forfeited: the next two together."),
    player_forfeits=whole(),
    other_forfeits=whole(),
)
LoggedEvent = event_shape(
    "LoggedEvent",
    list(DATA),
    position=whole(),
    actor_name=text(),
    about=text("Whom it concerns, if one party: a player's id or staff:NAME.", null=True),
    about_name=text(null=True),
    match=text("Its stream, if that is a match.", null=True),
)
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
