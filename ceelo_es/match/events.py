"""What can happen at any table. A game has events of its own too. See docs/events.md."""

from ceelo_es.games.options import Options
from ceelo_es.games.table import MatchFact


class MatchCreated(MatchFact, frozen=True):
    """Sealed matches sign its encoding. What is added must be left out of it at its default."""

    rules: str
    options: Options
    commitment: str
    revision: int
    dice_scheme: int
    dice_key: str
    rematch_of: str | None = None


class PlayerSeated(MatchFact, frozen=True):
    seat: int
    player: str
    buy_in: int
    seed: str
    bot: bool


class SeatSealed(MatchFact, frozen=True):
    seat: int
    key: str
    chain: str
    signature: str


class PlayerLeft(MatchFact, frozen=True):
    seat: int
    player: str


class MatchStarted(MatchFact, frozen=True):
    seeds: tuple[str, ...]


class RoundStarted(MatchFact, frozen=True):
    round: int
    banker: int  # with no bank, the first to throw


class BetSigned(MatchFact, frozen=True):
    """Follows the post or the fade that it signs."""

    seat: int
    signature: str


class LinkRevealed(MatchFact, frozen=True):
    seat: int
    link: str
    signature: str


class SideBetPlaced(MatchFact, frozen=True):
    bet: str
    player: str
    seat: int
    on: str
    amount: int
    odds: str


class SideBetSettled(MatchFact, frozen=True):
    bet: str
    outcome: str
    payout: int


class RoundEnded(MatchFact, frozen=True):
    round: int
    server_seed: str


class CashedOut(MatchFact, frozen=True):
    seat: int
    player: str
    amount: int


class MatchFinished(MatchFact, frozen=True):
    winners: tuple[int, ...]


class MatchCancelled(MatchFact, frozen=True):
    reason: str
    server_seed: str | None = None
