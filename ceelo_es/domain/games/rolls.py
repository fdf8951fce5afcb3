"""The result and the rank of a throw of three dice."""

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
# The index of each throw in THROWS.
NUMBER_OF: dict[Dice | None, int] = {dice: number for number, dice in enumerate(THROWS)}


class Rank:
    """The ranks that the rules name. A pair's rank is its odd die, and trips are 7 to 12."""

    ONE_TWO_THREE = -1
    NO_POINT = 0  # A turn that ends with this rank is a bust.
    PAIR_ONE = 1
    PAIR_SIX = 6
    TRIPLE_ACES = 7
    FOUR_FIVE_SIX = 13


def _rank_of(dice: Dice) -> int:
    result = RESULT_OF[dice]
    if result == TRIPS:
        return Rank.PAIR_SIX + dice[0]
    without_a_pair = {
        ONE_TWO_THREE: Rank.ONE_TWO_THREE,
        NO_POINT: Rank.NO_POINT,
        FOUR_FIVE_SIX: Rank.FOUR_FIVE_SIX,
    }
    return without_a_pair.get(result, odd_die(dice))


# A higher rank is a better throw.
RANK_OF: dict[Dice, int] = {dice: _rank_of(dice) for dice in THROWS}
