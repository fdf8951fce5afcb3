"""What each throw decides in a contest with the banker, and what the contest pays.

Play and the exact odds both use these functions. A throw is given as its `rolls.RANK_OF`.
"""

from msgspec import Struct

from ceelo_es.domain.games.house_rules import EVEN_MONEY, Payouts
from ceelo_es.domain.games.rolls import BANKER, CHALLENGER, PUSH, Rank

# The banker's throw settles nothing, and the challengers must beat it.
TO_BEAT = "to_beat"


class Terms(Struct, frozen=True, gc=False):
    """The house rules that apply to the contests of one round."""

    max_throws: int | None = None
    ranked: bool = False
    ties: str = PUSH
    payouts: Payouts = EVEN_MONEY
    ace_rerolled: bool = False
    triple_aces_push: bool = False


def after_banker(rank: int, terms: Terms, is_last_throw: bool) -> str | None:
    """Returns the outcome of every contest, TO_BEAT, or None if the banker throws again."""
    is_thrown_again = rank == Rank.NO_POINT or (rank == Rank.PAIR_ONE and terms.ace_rerolled)
    if is_thrown_again and not is_last_throw:
        return None
    if terms.ranked or Rank.PAIR_ONE < rank < Rank.PAIR_SIX:
        return TO_BEAT
    if rank == Rank.TRIPLE_ACES and terms.triple_aces_push:
        return PUSH
    return BANKER if rank >= Rank.PAIR_SIX else CHALLENGER


def after_challenger(rank: int, to_beat: int, terms: Terms, is_last_throw: bool) -> str | None:
    """Returns the outcome of the contest, or None if the challenger throws again.

    A result that wins outright outranks every point, and one that loses outright is below them all.
    """
    if rank == Rank.NO_POINT and not is_last_throw:
        return None
    if rank == to_beat:
        return terms.ties
    return CHALLENGER if rank > to_beat else BANKER


def multiple(payouts: Payouts, outcome: str, banker: int | None, challenger: int | None) -> int:
    """Returns the multiple of the stake that the loser pays. A side with no throw has no rank."""
    if outcome == PUSH:
        return 1
    winner, loser = (banker, challenger) if outcome == BANKER else (challenger, banker)
    penalty = payouts.one_two_three if loser == Rank.ONE_TWO_THREE else 1
    return max(winners_multiple(payouts, winner), penalty)


def winners_multiple(payouts: Payouts, rank: int | None) -> int:
    if rank is None or rank < Rank.TRIPLE_ACES:
        return 1
    if rank == Rank.FOUR_FIVE_SIX:
        return payouts.four_five_six
    return payouts.triple_aces if rank == Rank.TRIPLE_ACES else payouts.trips


def point_of(rank: int | None) -> int | None:
    """Returns the odd die of a pair, or None for any other rank."""
    return rank if rank is not None and Rank.PAIR_ONE <= rank <= Rank.PAIR_SIX else None
