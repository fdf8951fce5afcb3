"""The interface that every game implements.

The match package throws the dice and manages the seats. A game decides what happens in a round.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar, Generic, NamedTuple

from ceelo_es import limits
from ceelo_es.domain.games import options, phrases, rolls
from ceelo_es.domain.games.odds import Chances
from ceelo_es.domain.games.options import Option
from ceelo_es.domain.games.table import (
    BetReturned,
    DiceRolled,
    MatchEventData,
    OptionsT,
    RoundT,
    Seats,
    Settling,
    Table,
    Turn,
)
from ceelo_es.errors import Invalid

# Maps each action other than a roll to the event that records it. The event is built from a seat
# and an amount.
Moves = Mapping[str, Callable[[int, int], MatchEventData]]


class Settlement(NamedTuple):
    """The outcome of a stake between two seats. Ledger and audit rows are derived from it."""

    banker: int
    challenger: int
    outcome: str
    stake: int


class Figures(NamedTuple):
    """The values of the current round that the API shows in a match's state."""

    pot: int
    bank: int = 0
    banker: int | None = None
    point: int | None = None


class Trial(NamedTuple):
    """An observed outcome, with the exact probabilities that `ceelo simulate` compares it to."""

    question: str
    outcome: str
    chances: Mapping[str, Fraction]


class Game(ABC, Generic[OptionsT, RoundT]):
    """The rules of one revision of a game.

    Stored matches are verified against these rules, so a released revision must never change what
    it decides. To change the rules, register a subclass with the next revision.
    """

    name: ClassVar[str]
    revision: ClassVar[int] = 1
    title: ClassVar[str]
    options_type: type[OptionsT]
    round_type: type[RoundT]  # Called with no arguments, this gives the state before round 1.
    options: ClassVar[Sequence[Option]]  # These add to the shared options, or override them.
    cash_option: ClassVar[str]  # The name of the option that determines the buy-in.
    events: ClassVar[Sequence[type[MatchEventData]]]  # The event types that `evolve` applies.
    moves: ClassVar[Moves] = {}
    settlement_kind: ClassVar[str] = "contest"
    first_role: ClassVar[str] = "first to throw"
    plays_for_leavers_until: ClassVar[str] = "match"
    # With this set, a sealed match has a ready check, and a seat can forfeit only one round. A
    # tournament's match is played for whoever is absent. See docs/reference/rules.md.
    forgives_absence: ClassVar[bool] = False

    # Choosing the options.

    @abstractmethod
    def buy_in(self, chosen: Mapping[str, Any]) -> int:
        """Returns the cash that each seat must bring to a match with these options."""

    @property
    def all_options(self) -> dict[str, Option]:
        return {option.name: option for option in (*options.SHARED, *self.options)}

    def choose_options(self, requested: Mapping[str, Any]) -> OptionsT:
        """Fills in the defaults, and raises `Invalid` for anything that the game does not allow."""
        self.check_option_names(requested)
        chosen: dict[str, Any] = {}
        for name, option in self.all_options.items():
            if name == "bots":
                option = option._replace(allowed=range(chosen["seats"]))
            elif name == "guests":
                option = option._replace(allowed=range(chosen["seats"] - chosen["bots"] + 1))
            chosen[name] = requested.get(name, option.default)
            option.check(chosen[name], self.name)
        chosen["buy_in"] = self.buy_in(chosen)
        if chosen["sealed"]:
            _check_sealed_options(chosen)
        if chosen["bots"] and chosen["buy_in"] > limits.PRACTICE_BUY_IN:
            raise Invalid(
                self.cash_option,
                f"A match with a bot is practice, so its buy-in must be at most "
                f"{limits.PRACTICE_BUY_IN:,}; this one's would be {chosen['buy_in']:,}.",
            )
        return self.options_type(**chosen)

    def check_option_names(self, requested: Iterable[str]) -> None:
        known = self.all_options
        for name in requested:
            if name not in known:
                names = ", ".join(known)
                raise Invalid(name, f"Not an option of {self.name}, whose options are {names}.")

    def options_as_request(self, chosen: OptionsT) -> dict[str, Any]:
        """Returns the request that a host would send to get these options."""
        return {name: getattr(chosen, name) for name in self.all_options}

    # Deciding. The dealer calls these methods in this order, and applies the events that one
    # returns before it calls the next.

    def opening_bets(self, table: Table[OptionsT, RoundT]) -> Iterable[MatchEventData]:
        """Returns the bets that the rules place automatically at the start of a round."""
        return ()

    @abstractmethod
    def turn(self, table: Table[OptionsT, RoundT]) -> Turn | None:
        """Returns the next turn, or None to end the round."""

    @abstractmethod
    def after_throw(
        self, table: Table[OptionsT, RoundT], throw: DiceRolled
    ) -> Sequence[MatchEventData]:
        """Returns the events caused by a throw that has a result. `table` includes the throw."""

    def leaving_seats(self, table: Table[OptionsT, RoundT]) -> Iterable[int]:
        """Returns the seats to cash out at the end of the round."""
        return table.absent_seats() if self.drops_absent_seats(table) else ()

    def ends_early(self, table: Table[OptionsT, RoundT]) -> bool:
        """Returns whether the match ends now, although it has rounds left."""
        return self.drops_absent_seats(table) and len(table.seated_from(0)) < 2

    def between_rounds(self, table: Table[OptionsT, RoundT]) -> Iterable[MatchEventData]:
        """Returns the events to record after one round ends and before the next starts."""
        return ()

    @abstractmethod
    def next_first(self, table: Table[OptionsT, RoundT]) -> int:
        """Returns the seat that begins the next round. In round 1, that seat is drawn by lot."""

    def winners(self, table: Table[OptionsT, RoundT]) -> tuple[int, ...]:
        scores = {number: seat.score for number, seat in enumerate(table.seats)}
        if not self.drops_absent_seats(table):
            return leaders(scores)
        if not any(scores.values()):
            return ()
        return leaders({seat: scores[seat] for seat in scores if not table.seats[seat].is_absent})

    def bot_amount(self, table: Table[OptionsT, RoundT], turn: Turn) -> int:
        """Returns the amount that a bot bets on this turn."""
        return turn.min_amount or 0

    # Sealed play. Only a game that has SEALED among its options needs these methods.

    def drops_absent_seats(self, table: Table[OptionsT, RoundT]) -> bool:
        """Returns whether a seat that misses a reveal or leaves is out when the round ends."""
        return self.forgives_absence and table.options.sealed

    def to_reveal(self, table: Table[OptionsT, RoundT]) -> Sequence[int]:
        """Returns the seats that have something at stake, in the order in which they reveal."""
        raise NotImplementedError

    def forfeited(self, table: Table[OptionsT, RoundT], seat: int) -> RoundT:
        """Returns the state of the round after the seat forfeits."""
        return table.play

    def after_forfeit(self, table: Table[OptionsT, RoundT], seat: int) -> Sequence[MatchEventData]:
        """Returns the events caused by a forfeit. `table` includes the forfeit."""
        raise NotImplementedError

    def after_excuse(self, table: Table[OptionsT, RoundT], seat: int) -> Sequence[MatchEventData]:
        """Returns the events that give an excused seat its bet back. See `forgives_absence`."""
        return [BetReturned(seat, table.seats[seat].bet)]

    # Evolving. Each method gets the table as it was just before the event, and returns the new
    # state of the round. None of them may refuse an event, because stored events must always load.

    @abstractmethod
    def round_started(self, table: Table[OptionsT, RoundT], first: int) -> RoundT: ...

    @abstractmethod
    def thrown(self, table: Table[OptionsT, RoundT], throw: DiceRolled) -> RoundT: ...

    @abstractmethod
    def evolve(self, table: Table[OptionsT, RoundT], data: MatchEventData) -> tuple[Seats, RoundT]:
        """Applies one of the game's own events, and returns the new seats and round."""

    def round_ended(self, table: Table[OptionsT, RoundT]) -> RoundT:
        return table.play

    def cashed_out(self, table: Table[OptionsT, RoundT], seat: int) -> RoundT:
        return table.play

    # Queries.

    @abstractmethod
    def settlements(self, table: Table[OptionsT, RoundT], data: Settling) -> list[Settlement]:
        """Returns what the event settles. `table` is the state just before the event."""

    def cash_of(self, table: Table[OptionsT, RoundT], seat: int) -> int:
        """Returns all the cash that the seat would get back if the match were cancelled now."""
        return table.seats[seat].stack + table.seats[seat].bet

    def figures(self, table: Table[OptionsT, RoundT]) -> Figures:
        return Figures(pot=sum(seat.bet for seat in table.seats))

    def seats_out(self, table: Table[OptionsT, RoundT]) -> list[int]:
        """Returns the seats that play currently skips."""
        return []

    def takes_bets_on(self, table: Table[OptionsT, RoundT], seat: int) -> bool:
        """Returns whether a side bet may be placed on the seat's next result."""
        return False

    def contest_chances(self, table: Table[OptionsT, RoundT], seat: int) -> Chances | None:
        """Returns the probabilities of the seat's open contest, or None if it has none.

        The side bets `wins` and `loses` are priced from these.
        """
        return None

    def odds(self, requested: Mapping[str, Any], players: int) -> dict[str, dict[str, Fraction]]:
        """Returns the game's own part of the response to `GET /v1/odds`."""
        return {}

    def trials(self, table: Table[OptionsT, RoundT], data: MatchEventData) -> Iterable[Trial]:
        """Returns the outcomes in an event that `ceelo simulate` compares with the exact odds."""
        return ()

    # Narration.

    @abstractmethod
    def narrate(
        self, table: Table[OptionsT, RoundT], data: MatchEventData, names: phrases.Names
    ) -> str:
        """Returns the sentence that describes one of the game's own events."""

    def verb(self, table: Table[OptionsT, RoundT], turn: Turn) -> str:
        """Returns the verb for a turn, such as "fade" in "You may fade from 0 to 50"."""
        return turn.action

    def narrate_round_start(self, first: str) -> str:
        return f"{first} throws first"

    def narrate_throw(self, table: Table[OptionsT, RoundT], throw: DiceRolled) -> str:
        """Returns the text that follows "Ada rolls 2-2-5", for a throw that has a result."""
        return f": {self.describe_dice(throw.dice)}."

    def slang(
        self, table: Table[OptionsT, RoundT], data: MatchEventData, names: phrases.Names
    ) -> str:
        """Returns a remark in slang, such as "Head crack!", to follow any event's sentence.

        Only live views show it. Replays and evidence have the plain sentence alone.
        """
        return ""

    def describe_dice(self, dice: rolls.Dice) -> str:
        """Returns the game's name for a throw, such as "trips"."""
        return phrases.ROLLS.get(rolls.RESULT_OF[dice], "no point")


AnyGame = Game[Any, Any]


def leaders(values: Mapping[int, int]) -> tuple[int, ...]:
    """Returns the seats that have the highest value. `values` is keyed by seat."""
    best = max(values.values(), default=0)
    return tuple(seat for seat, value in values.items() if value == best)


def _check_sealed_options(chosen: Mapping[str, Any]) -> None:
    if chosen["bots"]:
        raise Invalid(
            "sealed",
            "A sealed match cannot have bots, because the server would know their secrets.",
        )
    if chosen["auto_start"]:
        raise Invalid(
            "sealed",
            "A sealed match cannot have auto_start, because the host seals their seat in the "
            "start request.",
        )
