"""The interface that every game implements.

The match package throws the dice and manages the seats. A game decides what happens in a round.
Its words, odds and sealed play are in three helpers: a `Narrator`, an `Oddsmaker` and a `Sealing`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple

from ceelo_es import limits
from ceelo_es.domain.games import options, rolls
from ceelo_es.domain.games.narrator import Narrator
from ceelo_es.domain.games.odds import Oddsmaker
from ceelo_es.domain.games.options import Option, Preset
from ceelo_es.domain.games.sealing import Sealing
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

_NO_ODDS: Oddsmaker[Any, Any] = Oddsmaker()


class MoveType(NamedTuple):
    """A move other than a roll, in which a player chooses an amount. Each gets its own route."""

    name: str
    event: Callable[[int, int], MatchEventData]  # An event type whose fields are seat and amount.
    label: str  # The text of the move's button.
    help: Sequence[str]  # A summary, and then any further paragraphs.
    optional_label: str = ""  # The button's text on a turn that allows 0, if that differs.
    zero_label: str = "Pass"
    is_cash: bool = True  # Whether the amount is cash.

    def label_for(self, min_amount: int) -> str:
        return self.label if min_amount else self.optional_label or self.label


class Settlement(NamedTuple):
    """The outcome of a stake between two seats. Ledger and audit rows are derived from it."""

    banker: int
    challenger: int
    outcome: str
    stake: int
    multiple: int = 1

    @property
    def amount(self) -> int:
        """The cash that the loser pays to the winner."""
        return 0 if self.outcome == rolls.PUSH else self.stake * self.multiple


class Figures(NamedTuple):
    """The values of the current round that the API shows in a match's state."""

    pot: int
    bank: int = 0
    banker: int | None = None
    point: int | None = None


class Game(ABC, Generic[OptionsT, RoundT]):
    """The rules of one revision of a game.

    Stored matches are verified against these rules, so a released revision must never change what
    it decides. To change the rules, register a subclass with the next revision.
    """

    name: ClassVar[str]
    revision: ClassVar[int] = 1
    title: ClassVar[str]
    help: ClassVar[str] = ""  # The game in one sentence.
    steps: ClassVar[Sequence[str]] = ()  # How a round is played, for the rules page.
    options_type: type[OptionsT]
    round_type: type[RoundT]  # Called with no arguments, this gives the state before round 1.
    options: ClassVar[Sequence[Option]]  # These add to the shared options, or override them.
    presets: ClassVar[Sequence[Preset]] = ()
    cash_option: ClassVar[str]  # The name of the option that determines the buy-in.
    events: ClassVar[Sequence[type[MatchEventData]]]  # The event types that `evolve` applies.
    moves: ClassVar[Sequence[MoveType]] = ()
    narrator: ClassVar[Narrator[Any, Any]]
    oddsmaker: ClassVar[Oddsmaker[Any, Any]] = _NO_ODDS
    sealing: ClassVar[Sealing[Any, Any]]  # Only a game that has the option SEALED needs this.
    has_bank: ClassVar[bool] = False
    settlement_kind: ClassVar[str] = "contest"
    # The clock plays a leaver's seat to the end of the "round" or of the "match".
    plays_for_leavers_until: ClassVar[str] = "match"
    # With this set, a sealed match has a ready check, and a seat can forfeit only one round. The
    # clock plays for whoever is absent from a tournament's match, and a rematch is only for its
    # guests. See docs/reference/rules.md.
    forgives_absence: ClassVar[bool] = False

    # Choosing the options.

    @abstractmethod
    def buy_in(self, chosen: Mapping[str, Any]) -> int:
        """Returns the cash that each seat must bring to a match with these options."""

    @cached_property
    def all_options(self) -> dict[str, Option]:
        return {option.name: option for option in (*options.SHARED, *self.options)}

    def choose_options(self, requested: Mapping[str, Any]) -> OptionsT:
        """Applies any preset and the defaults, and raises `Invalid` for what is not allowed."""
        requested = options.with_preset(self.presets, requested, self.name)
        chosen = options.choose_all(self.all_options.values(), requested, self.name)
        seats, bots = chosen["seats"], chosen["bots"]
        for name, room in (("bots", seats - 1), ("guests", seats - bots)):
            replace(self.all_options[name], allowed=range(room + 1)).check(chosen[name], self.name)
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

    def options_as_request(self, chosen: OptionsT) -> dict[str, Any]:
        """Returns the request that a host would send to get these options."""
        return options.as_request(self.all_options.values(), chosen)

    # Deciding. The dealer calls these methods in this order, and applies the events that one
    # returns before it calls the next.

    def opening_bets(self, table: Table[OptionsT, RoundT]) -> Iterable[MatchEventData]:
        """Returns the bets that the rules place automatically at the start of a round."""
        return ()

    @abstractmethod
    def turn(self, table: Table[OptionsT, RoundT]) -> Turn | None:
        """Returns the next turn, or None to end the round."""

    def read_throw(self, table: Table[OptionsT, RoundT], seat: int, dice: rolls.Dice) -> DiceRolled:
        """Returns the event that records a throw, with what the dice count as in this game."""
        return DiceRolled(seat, dice, rolls.RESULT_OF[dice])

    @abstractmethod
    def after_throw(
        self, table: Table[OptionsT, RoundT], throw: DiceRolled
    ) -> Sequence[MatchEventData]:
        """Returns the events caused by a throw, with a result or not. `table` includes it."""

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

    def drops_absent_seats(self, table: Table[OptionsT, RoundT]) -> bool:
        """Returns whether a seat that misses a reveal or leaves is out when the round ends."""
        return self.forgives_absence and table.options.sealed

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

    @property
    def has_side_bets(self) -> bool:
        return self.oddsmaker is not _NO_ODDS

    def cash_of(self, table: Table[OptionsT, RoundT], seat: int) -> int:
        """Returns all the cash that the seat would get back if the match were cancelled now."""
        return table.seats[seat].stack + table.seats[seat].bet

    def figures(self, table: Table[OptionsT, RoundT]) -> Figures:
        return Figures(pot=sum(seat.bet for seat in table.seats))

    def seats_out(self, table: Table[OptionsT, RoundT]) -> list[int]:
        """Returns the seats that play currently skips."""
        return []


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
