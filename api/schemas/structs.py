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
from ceelo_es.domain.games import odds, registry, rolls
from ceelo_es.domain.games.table import REVEAL, ROLL
from ceelo_es.domain.match.state import STATUSES


def _doc(description: str) -> Meta:
    return Meta(description=description)


_BETS = dict.fromkeys(action for game in registry.GAMES.values() for action in game.moves)

_Timestamp = Annotated[str, _doc(TIMESTAMP_DESCRIPTION)]

# Seat and SceneSeat share these fields.
_Stack = Annotated[int, _doc("Once cashed out, what was taken away.")]
_Bet = Annotated[int, _doc("Its open stake: a challenger's bet, or an ante.")]
_Dice = Annotated[Sequence[int] | None, _doc("Its latest throw of this round.")]

# Match and Scene share these fields.
_Round = Annotated[int, _doc("0 before the start.")]
_First = Annotated[int | None, _doc("The round's banker, or its first to throw.")]
_Banker = Annotated[int | None, _doc("Null before the start, and in a game with no bank.")]
_Pot = Annotated[
    int, _doc("All that is at stake in the round: both sides of each contest, or the antes.")
]
_Out = Annotated[
    Sequence[int], _doc("The seats that play passes over: with no cash, or not in the shootout.")
]
_Forfeited = Annotated[
    Sequence[int] | UnsetType, _doc("Only in a sealed match: the seats that forfeited the round.")
]


class _Reply(Struct, gc=False, omit_defaults=True):
    """A reply holds no reference cycle, so the garbage collector does not need to track it."""


class Seat(_Reply):
    seat: int
    player: str
    name: str
    bot: bool
    left: bool
    cashed_out: Annotated[bool, _doc("Its cash has gone back to the wallet.")]
    buy_in: int
    stack: _Stack
    bet: _Bet
    score: int
    dice: _Dice
    key: Annotated[
        str | UnsetType | None,
        _doc("Only in a sealed match, as are the next two. The host's is null until the start."),
    ] = UNSET
    chain: str | UnsetType | None = UNSET
    seed: Annotated[str | UnsetType, _doc("The one that its seal signs.")] = UNSET


class Turn(_Reply):
    seat: int
    action: Annotated[str, _doc(describe_values((ROLL, *_BETS, REVEAL)))]
    min: Annotated[int | None, _doc("Null but for a bet.")]
    max: Annotated[int | None, _doc("Null but for a bet.")]
    deadline: _Timestamp


class Throw(_Reply):
    seat: int
    dice: Sequence[int]
    result: Annotated[str, _doc(describe_values(rolls.RESULTS))]


class OpenSideBet(_Reply):
    bet: str
    player: str
    seat: int
    on: Annotated[str, _doc(describe_values(odds.SIDE_BETS))]
    amount: int
    odds: Annotated[str, _doc("Against, like 31/5.")]


class Match(_Reply, kw_only=True):
    id: str
    rules: Annotated[str, _doc(describe_values(registry.NEWEST))]
    status: Annotated[str, _doc(describe_values(STATUSES))]
    version: int
    options: Annotated[dict[str, Any], described_by(Options)]
    created: _Timestamp
    ended: _Timestamp | None
    commitment: Annotated[str, _doc("The head of the seed chain, in hex.")]
    rematch_of: str | None
    round: _Round
    first: _First
    banker: _Banker
    point: int | None
    bank: int
    pot: _Pot
    out: _Out
    forfeited: _Forfeited = UNSET
    last_roll: Throw | None
    side_bets: list[OpenSideBet]
    turn: Turn | None
    seats: list[Seat]
    winners: Annotated[Sequence[int], _doc("Seats.")]
    free_seats: Annotated[int, _doc("Those that anyone may take: not kept for a bot or a guest.")]
    awaited: Annotated[
        list[str], _doc("The guests who have not yet taken the seats kept for them.")
    ]
    digest: Annotated[
        str | UnsetType, _doc("Only in a sealed match: the SHA-256 of its MatchCreated leaf.")
    ] = UNSET


class SceneSeat(_Reply):
    stack: _Stack
    bet: _Bet
    score: int
    dice: _Dice
    cash: Annotated[int, _doc("Its stack, bet and bank together.")]


class Scene(_Reply, kw_only=True):
    """The parts of a match's state that a page needs to animate one event."""

    round: _Round
    first: _First
    banker: _Banker
    point: int | None
    bank: int
    pot: _Pot
    out: _Out
    forfeited: _Forfeited = UNSET
    seats: list[SceneSeat]


class Event(_Reply):
    """An event. `events.EVENT_UNIONS` lists the types of `data` that each subclass can hold."""

    stream: str
    version: int
    type: str
    time: _Timestamp
    command: Annotated[str, _doc("Shared by all that one command caused.")]
    actor: Annotated[str, _doc("A player's id, bot, clock, system or staff:NAME.")]
    data: Any


class Played(_Reply):
    """The reply to a command on a match."""

    match: Match
    events: list[Event]
    invite: Annotated[str | UnsetType, _doc("When a private match is created.")] = UNSET
    invite_url: str | UnsetType = UNSET


class Frame(Event):
    """One message of a match's stream."""

    says: str
    scene: Annotated[
        Scene | UnsetType, _doc("From the first round on, the table just after this event.")
    ] = UNSET
    match: Annotated[
        Match | UnsetType, _doc("On the last event of a command, the state after it.")
    ] = UNSET


class Frames(_Reply):
    items: Sequence[Frame | Raw]


class FeedEvent(Event):
    """An event in a feed, which also has events about players, disputes and tournaments."""


class FeedItem(_Reply):
    position: Annotated[int, _doc("In the log.")]
    event: FeedEvent
    says: str


class FeedPage(_Reply):
    items: Sequence[FeedItem | Raw]
    matches: Annotated[
        Mapping[str, Match | Raw],
        _doc("By id, the present state of each match in `items` that you may still read."),
    ]
    after: Annotated[int, _doc("Pass it back to go on.")]


class Step(_Reply):
    """One event of a replay."""

    event: Event
    says: str
    round: int
    cash: Annotated[list[int], _doc("Each seat's stack, bet and bank together, after the event.")]
    deadline: Annotated[
        str | UnsetType | None,
        _doc(
            "In evidence, on each step that the clock took: the deadline that had passed. "
            "Null where it played for a seat that had left, or went on from the round before."
        ),
    ] = UNSET
    key: Annotated[
        str | UnsetType, _doc("In a sealed match, on each move that a player signed: the key.")
    ] = UNSET
