"""The part of a match's state that a dice scheme can read."""

from typing import Any

from ceelo_es.domain.games.game import AnyGame
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.registry import GAMES
from ceelo_es.domain.games.table import DiceRolled, Table


class MatchCore(Table[Options, Any], frozen=True, gc=False, kw_only=True):
    """The base class of `Match`, without the side bets or anything that asks the dice scheme.

    `Match` imports the dice schemes, so they depend on this class to avoid an import cycle.
    """

    rules: str
    revision: int
    dice_scheme: int
    commitment: str
    dice_key: str
    rematch_of: str | None
    created: str
    moved_at: str  # The next deadline is counted from this time.
    status: str
    ended: str | None = None
    winners: tuple[int, ...] = ()
    seatings: int = 0  # This counts every seat ever taken, including those given up since.
    unseated: tuple[str, ...] = ()  # The players who left before the start.
    declined: tuple[str, ...] = ()  # The guests who gave up their seats.

    seeds: tuple[str, ...] = ()
    scheme_state: Any = None  # Each dice scheme defines its own type for this.
    throws: int = 0  # The number of throws in this round.
    last_roll: DiceRolled | None = None

    @property
    def game(self) -> AnyGame:
        return GAMES[self.rules, self.revision]
