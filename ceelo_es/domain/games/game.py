"""What a game is. The table deals the dice and keeps the seats; the game owns each round."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar, Generic, NamedTuple

from ceelo_es import limits
from ceelo_es.domain.games import options, phrases, rolls
from ceelo_es.domain.games.odds import Chances
from ceelo_es.domain.games.options import Option
from ceelo_es.domain.games.table import (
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

# For each action but a roll, the event that records it, made from a seat and an amount.
Moves = Mapping[str, Callable[[int, int], MatchEventData]]


class Settlement(NamedTuple):
    """Two seats' stakes, settled. The ledger's rows and the auditor's follow from these."""

    banker: int
    challenger: int
    outcome: str
    stake: int


class Figures(NamedTuple):
    """What a match's state shows of the round."""

    pot: int
    bank: int = 0
    banker: int | None = None
    point: int | None = None


class Trial(NamedTuple):
    """One outcome, with the exact chance of each that could have come."""

    question: str
    outcome: str
    chances: Mapping[str, Fraction]


class Game(ABC, Generic[OptionsT, RoundT]):
    """Once a revision is released, all that it decides is frozen: a change is a new revision."""

    name: ClassVar[str]
    revision: ClassVar[int] = 1
    title: ClassVar[str]
    options_type: type[OptionsT]
    round_type: type[RoundT]  # with no arguments, the round before the first
    options: ClassVar[Sequence[Option]]  # beside the shared ones, or in place of one
    cash_option: ClassVar[str]  # the one that sets the buy-in
    events: ClassVar[Sequence[type[MatchEventData]]]  # those that `evolve` takes
    moves: ClassVar[Moves] = {}
    settlement_kind: ClassVar[str] = "contest"
    first_role: ClassVar[str] = "first to throw"
    plays_for_leavers_until: ClassVar[str] = "match"

    # Before play.

    @abstractmethod
    def buy_in(self, chosen: Mapping[str, Any]) -> int: ...

    @property
    def all_options(self) -> dict[str, Option]:
        return {option.name: option for option in (*options.SHARED, *self.options)}

    def choose_options(self, asked: Mapping[str, Any]) -> OptionsT:
        """Fills in the defaults, and refuses what the game does not allow."""
        self.refuse_foreign_options(asked)
        chosen: dict[str, Any] = {}
        for name, option in self.all_options.items():
            if name == "bots":
                option = option._replace(allowed=range(chosen["seats"]))
            elif name == "guests":
                option = option._replace(allowed=range(chosen["seats"] - chosen["bots"] + 1))
            chosen[name] = asked.get(name, option.default)
            option.check(chosen[name], self.name)
        chosen["buy_in"] = self.buy_in(chosen)
        if chosen["sealed"]:
            _check_sealable(chosen)
        if chosen["bots"] and chosen["buy_in"] > limits.PRACTICE_BUY_IN:
            raise Invalid(
                self.cash_option,
                f"A match with a bot is practice, so its buy-in must be at most "
                f"{limits.PRACTICE_BUY_IN}; this one's would be {chosen['buy_in']}.",
            )
        return self.options_type(**chosen)

    def refuse_foreign_options(self, asked: Iterable[str]) -> None:
        known = self.all_options
        for name in asked:
            if name not in known:
                own = ", ".join(known)
                raise Invalid(name, f"Not an option of {self.name}, whose options are {own}.")

    def options_as_request(self, chosen: OptionsT) -> dict[str, Any]:
        """What a host would send to get these options."""
        return {name: getattr(chosen, name) for name in self.all_options}

    # Deciding. The table asks in this order, and records each fact before it asks again.

    def opening_bets(self, table: Table[OptionsT, RoundT]) -> Iterable[MatchEventData]:
        """The bets that the rules place as a round begins."""
        return ()

    @abstractmethod
    def turn(self, table: Table[OptionsT, RoundT]) -> Turn | None:
        """Who acts next. None ends the round."""

    @abstractmethod
    def after_throw(
        self, table: Table[OptionsT, RoundT], throw: DiceRolled
    ) -> Sequence[MatchEventData]:
        """What a throw with a result causes. The table already shows the throw."""

    def leaving_seats(self, table: Table[OptionsT, RoundT]) -> Iterable[int]:
        """The seats that are cashed out as a round ends."""
        return ()

    def ends_early(self, table: Table[OptionsT, RoundT]) -> bool:
        return False

    def between_rounds(self, table: Table[OptionsT, RoundT]) -> Iterable[MatchEventData]:
        return ()

    @abstractmethod
    def next_first(self, table: Table[OptionsT, RoundT]) -> int:
        """The seat that begins the next round. The first round's is drawn by lot."""

    def winners(self, table: Table[OptionsT, RoundT]) -> tuple[int, ...]:
        return leaders({number: seat.score for number, seat in enumerate(table.seats)})

    def bot_amount(self, table: Table[OptionsT, RoundT], turn: Turn) -> int:
        return turn.min_amount or 0

    # Sealed play, for a game that has SEALED among its options.

    def to_reveal(self, table: Table[OptionsT, RoundT]) -> Sequence[int]:
        """The seats with something at stake once the bets are down, in the order of revealing."""
        raise NotImplementedError

    def forfeited(self, table: Table[OptionsT, RoundT], seat: int) -> RoundT:
        return table.play

    def after_forfeit(self, table: Table[OptionsT, RoundT], seat: int) -> Sequence[MatchEventData]:
        """What a forfeit causes. The table already shows it."""
        raise NotImplementedError

    # Evolving. Each is given the table just before the event, and none may refuse.

    @abstractmethod
    def round_started(self, table: Table[OptionsT, RoundT], first: int) -> RoundT: ...

    @abstractmethod
    def thrown(self, table: Table[OptionsT, RoundT], throw: DiceRolled) -> RoundT: ...

    @abstractmethod
    def evolve(self, table: Table[OptionsT, RoundT], fact: MatchEventData) -> tuple[Seats, RoundT]:
        """Applies one of the game's own events."""

    def round_ended(self, table: Table[OptionsT, RoundT]) -> RoundT:
        return table.play

    def cashed_out(self, table: Table[OptionsT, RoundT], seat: int) -> RoundT:
        return table.play

    # Reading.

    @abstractmethod
    def settlements(self, table: Table[OptionsT, RoundT], fact: Settling) -> list[Settlement]:
        """`table` is as it was just before the event."""

    def cash_of(self, table: Table[OptionsT, RoundT], seat: int) -> int:
        """All that the seat would take away if the match were cancelled now."""
        return table.seats[seat].stack + table.seats[seat].bet

    def figures(self, table: Table[OptionsT, RoundT]) -> Figures:
        return Figures(pot=sum(seat.bet for seat in table.seats))

    def seats_out(self, table: Table[OptionsT, RoundT]) -> list[int]:
        """Those that the play now passes over."""
        return []

    def takes_bets_on(self, table: Table[OptionsT, RoundT], seat: int) -> bool:
        """Whether a side bet may be placed on the seat's next result."""
        return False

    def contest_chances(self, table: Table[OptionsT, RoundT], seat: int) -> Chances | None:
        """How the seat's open contest will end, if it has one. It prices `wins` and `loses`."""
        return None

    def odds(self, asked: Mapping[str, Any], players: int) -> dict[str, dict[str, Fraction]]:
        """The game's own part of `GET /v1/odds`."""
        return {}

    def trials(self, table: Table[OptionsT, RoundT], fact: MatchEventData) -> Iterable[Trial]:
        """What `ceelo simulate` counts of an event, to set beside the exact chances."""
        return ()

    # Telling.

    @abstractmethod
    def narrate(
        self, table: Table[OptionsT, RoundT], fact: MatchEventData, names: phrases.Names
    ) -> str:
        """The sentence of one of the game's own events."""

    def verb(self, table: Table[OptionsT, RoundT], turn: Turn) -> str:
        """As in "You may fade from 0 to 50"."""
        return turn.action

    def narrate_round_start(self, first: str) -> str:
        return f"{first} throws first"

    def narrate_throw(self, table: Table[OptionsT, RoundT], throw: DiceRolled) -> str:
        """What follows "Ada rolls 2-2-5", for a throw with a result."""
        return f": {self.reading(throw.dice)}."

    def reading(self, dice: rolls.Dice) -> str:
        return phrases.ROLLS.get(rolls.RESULT_OF[dice], "no point")


AnyGame = Game[Any, Any]


def leaders(figures: Mapping[int, int]) -> tuple[int, ...]:
    """The seats with the highest figure."""
    best = max(figures.values(), default=0)
    return tuple(seat for seat, figure in figures.items() if figure == best)


def _check_sealable(chosen: Mapping[str, Any]) -> None:
    if chosen["bots"]:
        raise Invalid("sealed", "Not with bots: the server would know their secrets.")
    if chosen["auto_start"]:
        raise Invalid("sealed", "Not with auto_start: the host seals their seat by starting.")
