"""The result of a throw of three dice, and what that result decides in a contest."""

from itertools import product

Dice = tuple[int, int, int]

FOUR_FIVE_SIX = "four_five_six"
TRIPS = "trips"
PAIR_SIX = "pair_six"
POINT = "point"
PAIR_ONE = "pair_one"
ONE_TWO_THREE = "one_two_three"
NO_POINT = "no_point"
DECISIVE = (FOUR_FIVE_SIX, TRIPS, PAIR_SIX, POINT, PAIR_ONE, ONE_TWO_THREE)
RESULTS = (*DECISIVE, NO_POINT)
WINNING = (FOUR_FIVE_SIX, TRIPS, PAIR_SIX)
ACES = (PAIR_ONE, ONE_TWO_THREE)

# The outcomes of a contest.
BANKER = "banker"
CHALLENGER = "challenger"
PUSH = "push"

THROWS: tuple[Dice, ...] = tuple((a, b, c) for a, b, c in product(range(1, 7), repeat=3))


def odd_die(dice: Dice) -> int:
    """Returns the die that is not part of the pair. XOR cancels the two equal dice."""
    return dice[0] ^ dice[1] ^ dice[2]


def _result_of(dice: Dice) -> str:
    faces = set(dice)
    if len(faces) == 1:
        return TRIPS
    if len(faces) == 2:
        return {6: PAIR_SIX, 1: PAIR_ONE}.get(odd_die(dice), POINT)
    if faces == {4, 5, 6}:
        return FOUR_FIVE_SIX
    return ONE_TWO_THREE if faces == {1, 2, 3} else NO_POINT


RESULT_OF: dict[Dice, str] = {dice: _result_of(dice) for dice in THROWS}
NUMBER_OF: dict[Dice | None, int] = {dice: number for number, dice in enumerate(THROWS)}


def bankers_roll(dice: Dice, ace_rerolled: bool, triple_aces_push: bool) -> str | None:
    """Returns what the banker's throw decides.

    That is the outcome of every contest, POINT if the throw sets a point, or None if the banker
    must throw again.
    """
    result = RESULT_OF[dice]
    if result == NO_POINT or (result == PAIR_ONE and ace_rerolled):
        return None
    if triple_aces_push and dice == (1, 1, 1):
        return PUSH
    if result == POINT:
        return POINT
    return BANKER if result in WINNING else CHALLENGER


def challengers_roll(dice: Dice, point: int) -> str | None:
    """Returns the outcome of a contest against `point`, or None if the throw has no result."""
    result = RESULT_OF[dice]
    if result == NO_POINT:
        return None
    if result != POINT:
        return CHALLENGER if result in WINNING else BANKER
    if odd_die(dice) == point:
        return PUSH
    return CHALLENGER if odd_die(dice) > point else BANKER
