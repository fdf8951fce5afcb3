"""The house rules: options that change how a round is decided or paid.

docs/reference/rules.md specifies them. A match that sets none stores none.
"""

from msgspec import Struct

from ceelo_es import limits
from ceelo_es.domain.games import rolls
from ceelo_es.domain.games.options import YES_OR_NO, GroupOption, Option, whole_numbers
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.games.table import DiceRolled


class Payouts(Struct, frozen=True, gc=False):
    """The multiple of the stake that a contest pays, by the result that decides it."""

    four_five_six: int
    trips: int
    triple_aces: int
    one_two_three: int

    @property
    def largest(self) -> int:
        return max(self.four_five_six, self.trips, self.triple_aces, self.one_two_three)


EVEN_MONEY = Payouts(1, 1, 1, 1)
_MULTIPLES = whole_numbers(1, limits.PAYOUT_MULTIPLE)

MAX_THROWS = Option(
    "max_throws",
    whole_numbers(1, limits.MAX_THROWS),
    description="A seat with no result after this many throws is bust. By default there is no "
    "limit.",
    label="Throws a turn",
    house_rule=lambda throws: f"bust after {counted(throws, 'throw')} with no result",
)
RANKED = Option(
    "ranked",
    YES_OR_NO,
    False,
    "Nothing wins or loses outright. Everyone throws, and the higher rank wins.",
    house_rule=lambda _: "the higher rank wins, nothing wins outright",
)
TIES = Option(
    "ties",
    (rolls.PUSH, rolls.BANKER),
    rolls.PUSH,
    "Whether equal points or ranks push, or the banker wins.",
    house_rule=lambda _: "the banker wins ties",
)
PAYOUTS = GroupOption(
    "payouts",
    (),
    EVEN_MONEY,
    "A contest pays the stake times the multiple of the winner's result or of the loser's 1-2-3, "
    "whichever is larger. The buy-in is multiplied by the largest multiple.",
    members=(
        Option(
            "four_five_six",
            _MULTIPLES,
            1,
            "The multiple for winning with 4-5-6.",
            label="4-5-6 pays",
            house_rule="4-5-6 pays x{}".format,
        ),
        Option(
            "trips",
            _MULTIPLES,
            1,
            "The multiple for winning with three alike.",
            label="Trips pay",
            house_rule="trips pay x{}".format,
        ),
        Option(
            "triple_aces",
            _MULTIPLES,
            description="The multiple for winning with 1-1-1. By default it is that of trips.",
            label="1-1-1 pays",
            defaults_to="trips",
            house_rule="1-1-1 pays x{}".format,
        ),
        Option(
            "one_two_three",
            _MULTIPLES,
            1,
            "The multiple for losing with 1-2-3.",
            label="1-2-3 costs",
            house_rule="1-2-3 costs x{}".format,
        ),
    ),
)
HEAD_CRACK_WINS = Option(
    "head_crack_wins",
    YES_OR_NO,
    False,
    "A 4-5-6 takes the pot at once, and later seats do not throw.",
    house_rule=lambda _: "4-5-6 takes the pot at once",
)


def read_throw(seat: int, dice: rolls.Dice, max_throws: int | None, used: int) -> DiceRolled:
    """Reads the dice of a seat that has already thrown `used` times in this turn."""
    result = rolls.RESULT_OF[dice]
    is_bust = used + 1 == max_throws and result == rolls.NO_POINT
    return DiceRolled(seat, dice, result, is_bust)
