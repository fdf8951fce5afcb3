"""The replies that are too frequent or too long for marshmallow to serialize, as msgspec structs.

`serializers.py` constructs these structs, and `derived.py` derives their OpenAPI schemas. A
class's name, its descriptions and the order of its fields are therefore all public. A field that
is UNSET is left out of the JSON, and a `Raw` is a struct that has already been encoded.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from api.schemas.builders import TIMESTAMP_DESCRIPTION, describe_values
from api.schemas.derived import described_by
from api.schemas.events import Options
from ceelo_es.domain.games import registry, rolls
from ceelo_es.domain.games.odds import SIDE_BETS
from ceelo_es.domain.games.table import READY, REVEAL, ROLL
from ceelo_es.domain.match import schemes
from ceelo_es.domain.match.state import STATUSES


def _doc(description: str) -> Meta:
    return Meta(description=description)


_Timestamp = Annotated[str, _doc(TIMESTAMP_DESCRIPTION)]
_SeatNumber = Annotated[int, _doc("The number of the seat. Seats are numbered from 0.")]
_Says = Annotated[
    str,
    _doc(
        "A sentence in English that describes the event. It never includes a memo or a note. A "
        "name with right-to-left letters is enclosed in the invisible characters U+2068 and "
        "U+2069, so that it does not reorder the sentence."
    ),
]

# Seat and SceneSeat share these fields.
_Stack = Annotated[
    int,
    _doc(
        "The seat's cash that is not in a bet or in the bank. After the seat is cashed out, this "
        "is the amount that it took away."
    ),
]
_Bet = Annotated[
    int,
    _doc("The cash that the seat has at stake: its bet against the banker or, in `pot`, its ante."),
]
_Score = Annotated[int, _doc("The number of contests or pots that the seat has won in this match.")]
_Dice = Annotated[
    Sequence[int] | None,
    _doc("The seat's latest throw in this round. It is null if the seat has not thrown."),
]

# Match and Scene share these fields.
_Round = Annotated[int, _doc("The number of the current round. It is 0 before the first.")]
_First = Annotated[
    int | None,
    _doc("The seat that throws first in this round. In a game with a bank, that is the banker."),
]
_Banker = Annotated[
    int | None, _doc("The banker's seat. It is null before the start, and in a game with no bank.")
]
_Point = Annotated[
    int | None,
    _doc(
        "The banker's point, which the challengers must beat. It is null until the banker has "
        "thrown one, and in a game with no bank. With `ranked`, any pair's odd die is a point."
    ),
]
_Bank = Annotated[
    int,
    _doc(
        "The cash in the bank. In `ny`, it is the banker's side of the open contests. It is 0 in a "
        "game with no bank."
    ),
]
_Pot = Annotated[
    int,
    _doc(
        "All the cash at stake in this round: both sides of each contest or, in the game `pot`, "
        "all the antes."
    ),
]
_Out = Annotated[
    Sequence[int],
    _doc(
        "The seats that get no turn. In `street`, these are the seats with no cash. In `pot`, "
        "they are the seats that are not in the current shootout. In a sealed match, they also "
        "include the seats that missed a reveal, or left and are cashed out."
    ),
]
_Forfeited = Annotated[
    Sequence[int] | UnsetType,
    _doc("The seats that have forfeited this round. Only a sealed match has this field."),
]


class _Reply(Struct, gc=False, omit_defaults=True):
    """A reply holds no reference cycle, so the garbage collector does not need to track it."""


class Seat(_Reply):
    seat: _SeatNumber
    player: Annotated[str, _doc("The id of the player or bot in the seat.")]
    name: str
    bot: bool
    left: Annotated[bool, _doc("Whether the player has left the match.")]
    cashed_out: Annotated[
        bool, _doc("Whether the seat's cash has been returned to the player's wallet.")
    ]
    buy_in: Annotated[int, _doc("The cash that the player brought to the match.")]
    stack: _Stack
    bet: _Bet
    score: _Score
    dice: _Dice
    key: Annotated[
        str | UnsetType | None,
        _doc(
            "The player's Ed25519 public key, in hex. Only a sealed match has this field. The "
            "host's key is null until the start."
        ),
    ] = UNSET
    chain: Annotated[
        str | UnsetType | None,
        _doc(
            "The last hash of the player's hash chain, in hex. Only a sealed match has this "
            "field. The host's chain is null until the start."
        ),
    ] = UNSET
    seed: Annotated[
        str | UnsetType,
        _doc("The seed that the player's seal signs. Only a sealed match has this field."),
    ] = UNSET


class IdleSeat(_Reply):
    seat: _SeatNumber
    reason: Annotated[str, _doc("What to tell the seat's player, in English.")]


_Idle = Annotated[
    Sequence[IdleSeat] | UnsetType,
    _doc(
        "The players who are present but have no move to come in this round, and why. This field "
        "appears only if there are any."
    ),
]


class Turn(_Reply):
    seat: _SeatNumber
    action: Annotated[
        str,
        _doc(
            describe_values(
                (ROLL, *(move.name for move in schemes.all_moves()), READY, REVEAL),
                "The move to make, which is also the last part of its route.",
            )
        ),
    ]
    min: Annotated[
        int | None, _doc("The smallest bet allowed. It is null unless the move is a bet.")
    ]
    max: Annotated[
        int | None, _doc("The largest bet allowed. It is null unless the move is a bet.")
    ]
    deadline: Annotated[
        str,
        _doc(
            "The time after which the server plays the turn for the player. Compare it with the "
            f"response header `Ceelo-Time`, which is the time of the log. {TIMESTAMP_DESCRIPTION}"
        ),
    ]
    prompt: Annotated[
        str,
        _doc(
            "What to tell the player whose turn it is, in English, such as the throw to beat and "
            "the throws that are left."
        ),
    ]
    idle: _Idle = UNSET


class Throw(_Reply):
    seat: _SeatNumber
    dice: Sequence[int]
    result: Annotated[str, _doc(describe_values(rolls.RESULTS))]
    bust: Annotated[bool, _doc("This field appears, as true, only if the seat is bust.")] = False


class OpenSideBet(_Reply):
    bet: Annotated[str, _doc("The id of the side bet.")]
    player: Annotated[str, _doc("The id of the player who placed the bet.")]
    seat: _SeatNumber
    on: Annotated[str, _doc(describe_values(SIDE_BETS, "The outcome that the bet is on."))]
    amount: Annotated[int, _doc("The stake.")]
    odds: Annotated[str, _doc("The odds against the outcome. At `31/5`, a stake of 5 wins 31.")]


class Match(_Reply, kw_only=True):
    id: str
    rules: Annotated[str, _doc(describe_values(registry.NEWEST, "The game."))]
    revision: Annotated[
        int, _doc("The version of the game's rules that the match is played under.")
    ]
    status: Annotated[str, _doc(describe_values(STATUSES))]
    version: Annotated[int, _doc("The number of events in the match. It is also the match's ETag.")]
    options: Annotated[dict[str, Any], described_by(Options)]
    created: _Timestamp
    ended: _Timestamp | None
    commitment: Annotated[
        str, _doc("The hash that commits the server to its secret seed for every round, in hex.")
    ]
    rematch_of: Annotated[str | None, _doc("In a rematch, this is the id of the earlier match.")]
    round: _Round
    first: _First
    banker: _Banker
    point: _Point
    bank: _Bank
    pot: _Pot
    out: _Out
    forfeited: _Forfeited = UNSET
    last_roll: Annotated[Throw | None, _doc("The latest throw by any seat, or null if none.")]
    side_bets: Annotated[list[OpenSideBet], _doc("The side bets that are not settled yet.")]
    turn: Annotated[
        Turn | None,
        _doc(
            "The seat that must move next, and its move. It is null before the start and after "
            "the end."
        ),
    ]
    seats: list[Seat]
    winners: Annotated[
        Sequence[int],
        _doc("The numbers of the seats that won the match. Several seats can share a win."),
    ]
    free_seats: Annotated[
        int,
        _doc(
            "The number of seats that anyone may take. Seats reserved for bots or guests are not "
            "counted."
        ),
    ]
    awaited: Annotated[
        list[str], _doc("The ids of the guests who have neither taken nor declined their seats.")
    ]
    digest: Annotated[
        str | UnsetType,
        _doc(
            "The SHA-256 hash of the match's `MatchCreated` event as the log stores it. Each "
            "player's seal signs this hash. Only a sealed match has this field."
        ),
    ] = UNSET


class SceneSeat(_Reply):
    stack: _Stack
    bet: _Bet
    score: _Score
    dice: _Dice
    cash: Annotated[int, _doc("The sum of the seat's stack, its bet and any bank that it holds.")]


class Scene(_Reply, kw_only=True):
    """The parts of a match's state that a page needs to animate one event."""

    round: _Round
    first: _First
    banker: _Banker
    point: _Point
    bank: _Bank
    pot: _Pot
    out: _Out
    forfeited: _Forfeited = UNSET
    idle: _Idle = UNSET
    seats: list[SceneSeat]


class Event(_Reply):
    """An event. `events.EVENT_UNIONS` lists the types of `data` that each subclass can hold."""

    stream: Annotated[
        str,
        _doc("The id of the match, tournament, player or other thing that the event belongs to."),
    ]
    version: Annotated[int, _doc("The number of the event in its stream, counted from 1.")]
    type: str
    time: _Timestamp
    command: Annotated[
        str,
        _doc(
            "The id of the command that caused the event. All events of one command have the same "
            "id."
        ),
    ]
    actor: Annotated[
        str,
        _doc(
            "The actor who caused the event: a player's id, `bot`, `clock`, `system` or "
            "`staff:NAME`."
        ),
    ]
    data: Any


class Played(_Reply):
    """The reply to a command on a match."""

    match: Match
    events: Annotated[
        list[Event],
        _doc("The events that the command caused in this match, including any turns of bots."),
    ]
    invite: Annotated[
        str | UnsetType,
        _doc(
            "The invite that lets others see and join the match. This field appears only when the "
            "command created a private match."
        ),
    ] = UNSET
    invite_url: Annotated[
        str | UnsetType,
        _doc("The link to share, which includes the invite. It comes together with `invite`."),
    ] = UNSET


class Frame(Event):
    """One message of a match's stream."""

    says: _Says
    scene: Annotated[
        Scene | UnsetType,
        _doc(
            "The state of the round and each seat's cash just after this event. This field "
            "appears from the first round on."
        ),
    ] = UNSET
    match: Annotated[
        Match | UnsetType,
        _doc(
            "The full state of the match after this event. Only the last event of each command "
            "has this field."
        ),
    ] = UNSET


class Frames(_Reply):
    items: Sequence[Frame | Raw]


class FeedEvent(Event):
    """An event in a feed, which also has events about players, disputes and tournaments."""


class FeedItem(_Reply):
    position: Annotated[int, _doc("The position of the event in the log, counted from 0.")]
    event: FeedEvent
    says: _Says


class TurnBegan(FeedItem):
    """The `data` of the webhook message `TurnBegan`. Its event is the last one before the turn."""

    match: Annotated[str, _doc("The id of the match.")]
    player: Annotated[str, _doc("The id of the player who must move.")]
    action: Annotated[str, _doc("The move to make, as in the match's `turn`.")]
    deadline: Annotated[
        str,
        _doc(f"The time after which the server plays the turn. {TIMESTAMP_DESCRIPTION}"),
    ]
    rethrow: Annotated[
        bool, _doc("Whether the player has just thrown, and must throw again in the same turn.")
    ]


TURN_BEGAN = "TurnBegan"


class EventMessage(_Reply):
    """The body of a webhook's request."""

    type: Annotated[str, _doc("The type of the event.")]
    timestamp: Annotated[str, _doc(f"The time of the event. {TIMESTAMP_DESCRIPTION}")]
    data: FeedItem


class TurnMessage(EventMessage):
    type: Annotated[str, _doc(f"The value is `{TURN_BEGAN}`.")]
    data: TurnBegan


class FeedPage(_Reply):
    items: Sequence[FeedItem | Raw]
    matches: Annotated[
        Mapping[str, Match | Raw],
        _doc(
            "The current state of each match that appears in `items`, by match id. A state can be "
            "newer than the events in `items`, so base your next move on the state. A private "
            "match is left out unless you are its player or guest."
        ),
    ]
    after: Annotated[int, _doc("Pass this value as the parameter `after` to get the next events.")]
    log: Annotated[
        str,
        _doc(
            "The id of this history of the log, which changes at a restore after a loss. Keep it "
            "with `after`, and pass it as the parameter `log`."
        ),
    ]


class Step(_Reply):
    """One event of a replay."""

    event: Event
    says: _Says
    round: Annotated[int, _doc("The round of the event. It is 0 before the first round.")]
    cash: Annotated[
        list[int],
        _doc(
            "The cash of each seat after the event, in seat order. It is the sum of the seat's "
            "stack, its bet and any bank that it holds."
        ),
    ]
    deadline: Annotated[
        str | UnsetType | None,
        _doc(
            "The deadline that the player missed. This field appears only in a dispute's "
            "evidence, on the steps that the server's clock played. It is null if the clock "
            "played for a seat that had left, or was continuing from the previous round."
        ),
    ] = UNSET
    key: Annotated[
        str | UnsetType,
        _doc(
            "The public key that signed the move. Only a signed move in a sealed match has this "
            "field."
        ),
    ] = UNSET
