"""The exact odds of one round of `pot`, and the two rules that they share with play."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from math import comb

from ceelo_es.domain.games import odds
from ceelo_es.domain.games.rolls import Rank


def ends_turn(rank: int, is_last_throw: bool) -> bool:
    return rank != Rank.NO_POINT or is_last_throw


def takes_pot_at_once(rank: int, head_crack_wins: bool) -> bool:
    return head_crack_wins and rank == Rank.FOUR_FIVE_SIX


@cache
def chance_of_a_shootout(seats: int, max_throws: int | None, head_crack_wins: bool) -> Fraction:
    """Returns the probability that two or more seats tie for best on their first results."""
    ranks = _ranks_compared(max_throws, head_crack_wins)
    ties = (
        comb(seats, tied) * _chance_of_being_best(tied, seats, ranks)
        for tied in range(2, seats + 1)
    )
    return sum(ties, Fraction(0))


@cache
def chances_by_place(
    seats: int, max_throws: int | None, head_crack_wins: bool
) -> tuple[Fraction, ...]:
    """Returns the probability of winning the pot, for each place in the throwing order."""
    if seats == 1:
        return (Fraction(1),)
    ranks = _ranks_compared(max_throws, head_crack_wins)
    chance_play_goes_on = sum(ranks.values(), Fraction(0))
    # If every seat ties, the round starts again with the same chances.
    chance_of_no_repeat = 1 - _chance_of_being_best(seats, seats, ranks)
    chances = [chance_play_goes_on**place * (1 - chance_play_goes_on) for place in range(seats)]
    for tied in range(1, seats):
        chance_best = _chance_of_being_best(tied, seats, ranks)
        for earlier, wins in enumerate(chances_by_place(tied, max_throws, head_crack_wins)):
            for place in range(seats):
                # The seats that tie keep their order, and `earlier` of them come before this one.
                groups = comb(place, earlier) * comb(seats - 1 - place, tied - 1 - earlier)
                chances[place] += groups * chance_best * wins
    return tuple(chance / chance_of_no_repeat for chance in chances)


def _ranks_compared(max_throws: int | None, head_crack_wins: bool) -> dict[int, Fraction]:
    """Returns the probability that a turn ends in each rank, except one that wins at once."""
    chances: dict[int, Fraction] = defaultdict(Fraction)
    for chance, rank, _ in odds.final_throws(lambda *throw: ends_turn(*throw) or None, max_throws):
        if not takes_pot_at_once(rank, head_crack_wins):
            chances[rank] += chance
    return chances


def _chance_of_being_best(tied: int, seats: int, ranks: dict[int, Fraction]) -> Fraction:
    """Returns the probability that a given group of `tied` seats, and no other, has the best."""
    total = worse = Fraction(0)
    for _, chance in sorted(ranks.items()):
        total += chance**tied * worse ** (seats - tied)
        worse += chance
    return total
