"""The events that a match of any game can have. docs/events.md describes their fields."""

from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.table import MatchEventData


class MatchCreated(MatchEventData, frozen=True):
    """The first event of a match.

    The players of a sealed match sign this event's encoding. A new field must therefore be omitted
    from the encoding when it has its default value.
    """

    rules: str
    options: Options
    commitment: str
    revision: int
    dice_scheme: int
    dice_key: str
    rematch_of: str | None = None


class PlayerSeated(MatchEventData, frozen=True):
    seat: int
    player: str
    buy_in: int
    seed: str
    bot: bool


class SeatSealed(MatchEventData, frozen=True):
    seat: int
    key: str
    chain: str
    signature: str


class PlayerLeft(MatchEventData, frozen=True):
    seat: int
    player: str


class MatchStarted(MatchEventData, frozen=True):
    seeds: tuple[str, ...]


class RoundStarted(MatchEventData, frozen=True):
    round: int
    banker: int  # In a game with no bank, this is the first seat to throw.


class BetSigned(MatchEventData, frozen=True):
    """A player's signature of the post or fade that comes just before this event."""

    seat: int
    signature: str


class LinkRevealed(MatchEventData, frozen=True):
    seat: int
    link: str
    signature: str


class SideBetPlaced(MatchEventData, frozen=True):
    bet: str
    player: str
    seat: int
    on: str
    amount: int
    odds: str


class SideBetSettled(MatchEventData, frozen=True):
    bet: str
    outcome: str
    payout: int


class RoundEnded(MatchEventData, frozen=True):
    round: int
    server_seed: str


class CashedOut(MatchEventData, frozen=True):
    seat: int
    player: str
    amount: int


class MatchFinished(MatchEventData, frozen=True):
    winners: tuple[int, ...]


class MatchCancelled(MatchEventData, frozen=True):
    reason: str
    server_seed: str | None = None
