"""What can happen in a match. docs/events.md describes each field."""

from typing import Annotated

from msgspec import Meta, field

from ceelo_es.events import Fact
from ceelo_es.rules.options import Options

Die = Annotated[int, Meta(ge=1, le=6)]


class MatchCreated(Fact, frozen=True):
    rules: str
    options: Options
    commitment: str
    revision: int
    dice_scheme: int
    dice_key: str
    rematch_of: str | None = None


class PlayerSeated(Fact, frozen=True):
    seat: int
    player: str
    buy_in: int
    seed: str
    bot: bool


class PlayerLeft(Fact, frozen=True):
    seat: int
    player: str


class MatchStarted(Fact, frozen=True):
    seeds: tuple[str, ...]


class RoundStarted(Fact, frozen=True):
    round: int
    banker: int


class BankPosted(Fact, frozen=True):
    seat: int
    amount: int


class BetPlaced(Fact, frozen=True):
    seat: int
    amount: int


class DiceRolled(Fact, frozen=True):
    seat: int
    dice: tuple[Die, Die, Die]
    result: str


class ContestSettled(Fact, frozen=True):
    banker: int
    challenger: int
    outcome: str
    stake: int


class SideBetPlaced(Fact, frozen=True):
    bet: str
    player: str
    seat: int
    on: str
    amount: int
    odds: str


class SideBetSettled(Fact, frozen=True):
    bet: str
    outcome: str
    payout: int


class RoundEnded(Fact, frozen=True):
    round: int
    server_seed: str


class BankPassed(Fact, frozen=True):
    from_seat: int = field(name="from")
    to_seat: int = field(name="to")
    reason: str


class CashedOut(Fact, frozen=True):
    seat: int
    player: str
    amount: int


class MatchFinished(Fact, frozen=True):
    winners: tuple[int, ...]


class MatchCancelled(Fact, frozen=True):
    reason: str
    server_seed: str | None = None
