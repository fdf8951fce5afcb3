"""The interface through which a game describes its events and turns in English."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic

from ceelo_es.domain.games import phrases, rolls
from ceelo_es.domain.games.table import DiceRolled, MatchEventData, OptionsT, RoundT, Table, Turn


class Narrator(ABC, Generic[OptionsT, RoundT]):
    """Puts a game into words. Each method for an event gets the table as it was just before it."""

    first_role: ClassVar[str] = "first to throw"
    # What a player is told when play skips their seat. See `Game.seats_out`.
    out_of_play: ClassVar[str] = "You are out of this round."
    # What a player is told while their seat is one of those in a `Tiebreak`.
    in_tiebreak: ClassVar[str] = "You tied, so you play on."

    @abstractmethod
    def narrate(
        self, table: Table[OptionsT, RoundT], data: MatchEventData, names: phrases.Names
    ) -> str:
        """Returns the sentence that describes one of the game's own events."""

    def round_start(self, first: str) -> str:
        return f"{first} throws first"

    def throw(self, table: Table[OptionsT, RoundT], throw: DiceRolled) -> str:
        """Returns the text that follows "Ada rolls 2-2-5"."""
        return f": {self.describe_dice(table, throw.dice)}."

    def describe_dice(self, table: Table[OptionsT, RoundT], dice: rolls.Dice) -> str:
        """Returns the game's name for a throw, such as "trips"."""
        return phrases.ROLLS.get(rolls.RESULT_OF[dice], "no point")

    def prompt(self, table: Table[OptionsT, RoundT], turn: Turn) -> str:
        """Returns what the player whose turn it is should be told."""
        return f"Your turn to {turn.action}."

    def why_idle(self, table: Table[OptionsT, RoundT], seat: int) -> str:
        """Tells a seat's player why they have no move to come in this round.

        Returns "" if they have one. The table may be in the middle of a command. A seat in
        `Game.seats_out` is told `out_of_play` instead.
        """
        return ""

    def slang(
        self, table: Table[OptionsT, RoundT], data: MatchEventData, names: phrases.Names
    ) -> str:
        """Returns a remark in slang, such as "Head crack!", to follow any event's sentence.

        Only live views show it. Replays and evidence have the plain sentence alone.
        """
        return ""


def no_point(max_throws: int | None, used: int) -> str:
    """Returns the text that follows a throw with no point. `used` does not count that throw."""
    if max_throws is None:
        return ": no point, roll again."
    if left := max_throws - used - 1:
        return f": no point, {phrases.counted(left, 'throw')} left."
    return f": no point after {phrases.counted(max_throws, 'throw')}, which is a bust."


def roll_prompt(undecided: rolls.Dice | None, max_throws: int | None, used: int) -> str:
    """Asks for a throw. `undecided` is the seat's previous throw in this turn, if it has one."""
    ask = "Your roll"
    if undecided:
        why = "No point" if rolls.RESULT_OF[undecided] == rolls.NO_POINT else "That does not count"
        ask = f"{why}. Roll again"
    has_count = max_throws and max_throws > 1
    return f"{ask}: throw {used + 1} of {max_throws}." if has_count else f"{ask}."
