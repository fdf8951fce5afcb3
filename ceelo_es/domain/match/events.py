"""What can happen at any table. A game has events of its own too. See docs/events.md."""

from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.table import MatchEventData


class MatchCreated(MatchEventData, frozen=True):
    """Sealed matches sign its encoding. What is added must be left out of it at its default."""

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
    banker: int  # with no bank, the first to throw


class BetSigned(MatchEventData, frozen=True):
    """Follows the post or the fade that it signs."""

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
