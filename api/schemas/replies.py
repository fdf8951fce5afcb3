"""The schemas of replies, except those whose subject has a `*_replies` module of its own.

The first argument of `schema` is the name in OpenAPI, which generated clients depend on.
"""

from api.schemas import structs
from api.schemas.builders import (
    AsciiString,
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
from api.schemas.error_codes import ERROR_CODES
from ceelo_es import limits
from ceelo_es.domain.admin import staff
from ceelo_es.domain.games import listing, rolls
from ceelo_es.domain.match import side_bets
from ceelo_es.proof import formats
from ceelo_es.store import webhooks
from ceelo_es.tlog import witness_protocol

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
    status=integer("The HTTP status code."),
    title=string("The standard name of the HTTP status."),
    code=open_enum(
        (code for codes in ERROR_CODES.values() for code in codes),
        "A stable identifier of the error, for programs to act on. See docs/reference/errors.md "
        "for the meaning of each.",
    ),
    detail=string("An explanation of the error, to show to a person."),
    errors=map_of(
        list_of(string()),
        "The error messages for each invalid field or parameter, by its name.",
        required=False,
    ),
    match=string(
        "The id of a match. With `already_seated`, it is the match in which you have a seat. With "
        "`bad_signature` from a rematch, it is the match to make a seal for.",
        required=False,
    ),
    odds=string("The current odds. This field comes with `odds_changed`.", required=False),
    dispute=string(
        "The id of the existing dispute. This field comes with `already_disputed`.", required=False
    ),
    closing=string(
        "The id of the existing closing. This field comes with `already_closed`.", required=False
    ),
    balance=integer(
        "The cash in the wallet. This field comes with `insufficient_funds`.", required=False
    ),
    paid=integer(
        "The cash that has been repaid for a transfer. This field comes with "
        "`already_compensated`, and with `already_reversed` from a ruling.",
        required=False,
    ),
    version=integer(
        "The current version of the match. This field comes with `stale_version`.", required=False
    ),
    retry_after=integer(
        "The number of seconds to wait before a retry. This field comes with `rate_limited` and "
        "`not_witnessed`.",
        required=False,
    ),
    projection=string(
        "The name of the projection (read model) that caused a 503. Routes that do not use it "
        "still work.",
        required=False,
    ),
)
_WitnessHealth = schema(
    "WitnessHealth",
    name=string("The name of the witness in the server's policy file."),
    size=integer(
        "The size of the last checkpoint that the witness cosigned, or 0 if it has cosigned none."
    ),
    status=open_enum(
        witness_protocol.STATUSES,
        "The result of this server process's last request to the witness. See "
        "docs/guides/witnesses.md.",
    ),
)
_WebhookHealth = schema(
    "WebhookHealth",
    id=string("The id of the webhook. `ceelo webhook list` shows its URL and its problem."),
    status=open_enum(webhooks.STATUSES, attribute="health.status"),
)
Health = schema(
    "Health",
    status=string("The value is `ok`."),
    version=string("The version of Ceelo that the server runs."),
    signing=boolean(
        "Whether the server signs new checkpoints. It is false while signing is halted, for "
        "example after a failed audit."
    ),
    broken=list_of(
        string(),
        "The names of the projections (read models) that have stopped because of an error. Only "
        "the routes that use them fail.",
    ),
    clock_skew_seconds=number(
        "The number of seconds between the log's time and this machine's clock."
    ),
    witnesses=list_of(
        _WitnessHealth, "The status of each witness. A problem with a witness never stops play."
    ),
    webhooks=list_of(_WebhookHealth, "The status of each webhook."),
)

# Players and payments.

_Named = schema("Named", id=string(attribute="player.id"), name=string())
_FORMER_NAMES = list_of(
    string(),
    f"The player's former names, newest first, up to {limits.FORMER_NAMES_SHOWN}. Only staff get "
    "this field.",
    required=False,
)
PlayerName = schema("PlayerName", _Named, former_names=_FORMER_NAMES)
Wallet = schema(
    "Wallet",
    _Named,
    balance=integer(
        "The cash in the wallet. It does not include cash that is in matches.",
        attribute="player.balance",
    ),
)
Registered = schema(
    "Registered",
    Wallet,
    token=string("The player's bearer token. It is shown only once, so store it."),
)
Token = schema(
    "Token", token=string("The player's bearer token. It is shown only once, so store it.")
)
StaffMember = schema("StaffMember", id=string(), name=string(), role=open_enum(staff.ROLES))
StaffListing = schema(
    "StaffListing",
    StaffMember,
    appointed=timestamp(),
    revoked=timestamp("The time at which the token was revoked, if it was.", nullable=True),
)
Figures = schema(
    "Figures",
    rank=integer(
        "The player's place on the scoreboard, counted from 1. Tied players share a rank. In a "
        "profile, the rank is by `wins`, and is null if the player is not on the scoreboard that "
        "you can see.",
        nullable=True,
    ),
    matches=integer("The number of matches without bots that the player finished."),
    wins=integer("The number of those matches that the player won, alone or in a tie."),
    score=integer("The number of contests and pots that the player won in those matches."),
    net=integer(
        "The cash that the player won in those matches, minus the cash that they lost. Side bets "
        "are not included."
    ),
)
_PRIVATE = "Only the player and staff get this field."
Sanction = schema(
    "Sanction",
    time=timestamp("The time of the operator's decision."),
    memo=string("The operator's reason."),
)
Profile = schema(
    "Profile",
    PlayerName,
    Figures,
    deleted=boolean("Whether the player's account is deleted.", attribute="player.is_deleted"),
    suspended=boolean(
        f"Whether the player is suspended. {_PRIVATE}", required=False, attribute="own.suspended"
    ),
    balance=integer(
        f"The cash in the player's wallet. {_PRIVATE}", required=False, attribute="own.balance"
    ),
    ranked=boolean(
        f"Whether the player can appear on scoreboards. {_PRIVATE}",
        required=False,
        attribute="own.ranked",
    ),
    suspension=nested(
        Sanction, f"Why the player is suspended, while they are. {_PRIVATE}", required=False
    ),
    unranking=nested(
        Sanction, f"Why the player is not ranked, while they are not. {_PRIVATE}", required=False
    ),
)
Suspended = schema("Suspended", _Named, suspended=boolean(attribute="player.suspended"))
Ranked = schema(
    "Ranked",
    _Named,
    ranked=boolean("Whether the player can appear on scoreboards.", attribute="player.ranked"),
)
Block = schema(
    "Block",
    player=string("The other player's id."),
    blocked=boolean("Whether you block them."),
)
BlockedPlayer = schema("BlockedPlayer", Block, name=string())
Standing = schema("Standing", Figures, player=string("The player's id."), name=string())
Payment = schema(
    "Payment",
    id=string("The id of the payment's row in the ledger.", attribute="movement.id"),
    from_=string("The id of the player who paid, or `house`.", attribute="movement.payer"),
    to=string("The id of the player who was paid, or `house`.", attribute="movement.payee"),
    amount=integer(attribute="movement.amount"),
    memo=string(nullable=True, attribute="movement.memo"),
    time=timestamp(attribute="event.time"),
)
Reversal = schema(
    "Reversal",
    Payment,
    reverses=string("The id of the transfer that was reversed.", attribute="event.data.transfer"),
)
TopUp = schema(
    "TopUp",
    Payment,
    balance=integer("The cash in your wallet after the top-up.", attribute="player.balance"),
)

# Side bets, invites, replays and odds.

_BET_TERMS = {name: fields_of(structs.OpenSideBet)[name] for name in ("seat", "on", "odds")}
_BetTerms = schema("BetTerms", **_BET_TERMS)
Offer = schema(
    "Offer",
    _BetTerms,
    payout=integer(
        "The cash that a winning bet would pay, including the stake. This field appears only if "
        "you give `amount`.",
        required=False,
    ),
)
Offers = schema("Offers", offers=list_of(Offer))
SideBet = schema(
    "SideBet",
    _BetTerms,
    bet=string("The id of the side bet."),
    match=string("The id of the match."),
    round=integer(),
    amount=integer("The stake."),
    status=open_enum(side_bets.STATUSES),
    payout=integer(
        "The cash that the bet paid, including the stake. It is null while the bet is open.",
        nullable=True,
    ),
)
Invite = schema(
    "Invite",
    invite=string(
        "The invite that lets others see and join a private match. It is null for a public match.",
        nullable=True,
    ),
    url=string("The link to the match's web page, with the invite if there is one."),
)
Finding = schema(
    "Finding",
    stream=string("The id of the match."),
    version=integer("The version of the event that failed a check."),
    type=string("The type of that event."),
    detail=string("A sentence that says what is wrong."),
)
SeatSeal = schema(
    "SeatSeal",
    seat=integer(),
    player=string("The player's id."),
    key=string("The public key that signed the player's seal, and each of their bets and reveals."),
    signed_bets=integer("The number of `bank` and `fade` moves that the player signed."),
    reveals=integer("The number of links that the player revealed."),
    forfeits=integer("The number of rounds that the player forfeited."),
)
Verdict = schema(
    "Verdict",
    steps=list_of(Step, "The events in order, each with a sentence that describes it."),
    verified=boolean(
        "Whether the whole match passed every check. The rules must produce its events, and the "
        "revealed seeds must produce its dice. In a sealed match, every signature and link must "
        "also be valid."
    ),
    unchecked_throws=integer(
        "The number of throws that cannot be checked yet. Their round has not ended, so its seed "
        "is still secret."
    ),
    findings=list_of(
        Finding, "The events that failed a check. The list is empty if `verified` is true."
    ),
    caveats=list_of(
        string(),
        "A sentence for each thing that the match does not prove, even if `verified` is true. For "
        "example, the server could have chosen the dice if no player gave a seed after its "
        "commitment.",
    ),
    seals=list_of(
        SeatSeal,
        "The key of each seat, and what it signed. Only a sealed match has this field.",
        required=False,
    ),
)
Replay = schema(
    "Replay", Verdict, match=nested(Match, "The state of the match at the requested version.")
)
Games = schema("Games", items=list_of(schema_of(listing.Game)))
Chance = schema(
    "Chance",
    result=open_enum(rolls.RESULTS),
    ways=integer("The number of throws that have this result, out of the 216 possible throws."),
    percent=string("The probability of the result in percent, with two decimals."),
    odds=fraction("The odds of a side bet on this result, or null for `no_point`.", nullable=True),
    example=list_of(integer(), "Three dice that have this result."),
)
Contest = schema(
    "Contest",
    banker=fraction("The probability that the banker wins."),
    challenger=fraction("The probability that the challenger wins."),
    push=fraction("The probability of a tie, in which the stake is returned."),
    edge=fraction("The banker's expected gain for each unit staked, with any `payouts`."),
)
Pot = schema(
    "Pot",
    win=fraction("The probability that a given seat wins the pot, before the order is drawn."),
    by_place=list_of(
        fraction(),
        "The probability of winning the pot for each place in the throwing order. The places "
        "differ only with `head_crack_wins`.",
    ),
    shootout=fraction(
        "The probability of a tie for the best throw, after which the tied seats throw again."
    ),
)
Chances = schema(
    "Chances",
    rolls=list_of(Chance, "The probability of each result of one throw."),
    contest=nested(
        Contest,
        "The probabilities of one contest. It is null for a game with no bank.",
        nullable=True,
    ),
    pot=nested(
        Pot,
        "The probabilities of one round of the game `pot`. It is null for other games.",
        nullable=True,
    ),
)

# Proofs and witnesses.

Proof = schema(
    "Proof", proof=list_of(base64(), "The hashes that make up the proof, in the order of RFC 9162.")
)
Witness = schema(
    "Witness",
    _WitnessHealth,
    key=string("The witness's public key, in the form that a policy file uses."),
)
LogWitnesses = schema(
    "LogWitnesses",
    size=integer("The number of events in the log."),
    witnessed_size=integer(
        "The size of the newest checkpoint that a quorum of witnesses has cosigned. It is null if "
        "there is none.",
        nullable=True,
    ),
    witnesses=list_of(Witness),
)
MatchWitnesses = schema(
    "MatchWitnesses",
    witnessed=boolean(
        "Whether a quorum of witnesses has cosigned a checkpoint that covers the match. The "
        "server's policy defines the quorum."
    ),
    witnesses=list_of(
        schema(
            "MatchWitness",
            Witness,
            cosigned=boolean(
                "Whether this witness has cosigned a checkpoint that covers the match."
            ),
        )
    ),
)
_ABOUT_HANDOVERS = "A signed note for each rotation of the log's key, oldest first."
BundleEntry = schema("BundleEntry", PassThrough, **fields_of(formats.Entry))
Bundle = schema(
    "Bundle",
    format=integer("The version of the bundle format."),
    match=string("The id of the match."),
    checkpoint=AsciiString(
        required=True, metadata={"description": "The signed checkpoint that the proofs lead to."}
    ),
    entries=list_of(
        BundleEntry,
        "The match's events in order. In each entry, `index` is the event's position in the log, "
        "`leaf` is the event as stored, and `proof` is its RFC 9162 inclusion proof.",
    ),
    handovers=list_of(AsciiString(), _ABOUT_HANDOVERS),
)
Handovers = schema("Handovers", handovers=list_of(string(), _ABOUT_HANDOVERS))
