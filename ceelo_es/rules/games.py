"""Everything on which the two games differ, their options aside."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ceelo_es.rules.rolls import CHALLENGER, FOUR_FIVE_SIX, PAIR_SIX, PUSH

REVISION = 1


class Standing(NamedTuple):
    score: int
    cash: int
    left: bool


class NewYork:
    """Fixed rounds and a fixed stake, played for score."""

    title = "Ceelo NY"
    head_crack = FOUR_FIVE_SIX
    fades = False  # everyone is staked, and the banker matches each stake from his stack
    seats_drop_out = False  # the clock plays a leaver's seat to the end

    def ace_rerolled(self, banker_ace: str | None, players: int) -> bool:
        return False

    def why_bank_passes(self, outcomes: Sequence[str], taken: bool, left: bool) -> str | None:
        return None if PUSH in outcomes else "rotation"

    def winners(self, seats: Sequence[Standing]) -> tuple[int, ...]:
        return _leaders({number: seat.score for number, seat in enumerate(seats)})


class Street:
    """A bank that the players fade, played for cash."""

    title = "street Cee-lo"
    head_crack = PAIR_SIX
    fades = True  # the banker posts a bank, which takes his winnings and pays his losses
    seats_drop_out = True  # as a round ends, for leavers and for those with no cash

    def ace_rerolled(self, banker_ace: str | None, players: int) -> bool:
        return banker_ace != "loses" and players > 2

    def why_bank_passes(self, outcomes: Sequence[str], taken: bool, left: bool) -> str | None:
        if not outcomes:
            return "unfaded"
        if all(outcome == CHALLENGER for outcome in outcomes):
            return "broken"
        if taken:
            return "taken"
        return "left" if left else None

    def winners(self, seats: Sequence[Standing]) -> tuple[int, ...]:
        if not any(seat.score for seat in seats):
            return ()
        return _leaders({number: seat.cash for number, seat in enumerate(seats) if not seat.left})


Game = NewYork | Street
GAMES: dict[str, Game] = {"ny": NewYork(), "street": Street()}


def _leaders(figures: Mapping[int, int]) -> tuple[int, ...]:
    best = max(figures.values(), default=0)
    return tuple(seat for seat, figure in figures.items() if figure == best)
