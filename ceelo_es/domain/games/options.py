"""The match options that all games share, and the types that a game uses to declare its own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

from ceelo_es import limits
from ceelo_es.domain.games.phrases import listed
from ceelo_es.errors import Invalid

YES_OR_NO = (False, True)
PRESET = "preset"


class Options(Struct, frozen=True, gc=False, kw_only=True, omit_defaults=True):
    """The options chosen for a match. A game with more options subclasses this and adds fields.

    A field that has its default value is omitted from the stored event.
    """

    seats: int
    bots: int
    turn_seconds: int
    private: bool
    rounds: int
    buy_in: int
    guests: tuple[str, ...] = ()
    auto_start: bool = False
    sealed: bool = False
    # A host cannot choose these two options. Only a tournament's match has them.
    tournament: str | None = None
    check_in_seconds: int | None = None


@dataclass(frozen=True)
class Option:
    """The declaration of an option that a host may choose."""

    name: str
    allowed: Sequence[Any]
    default: Any = None
    description: str = ""
    _: KW_ONLY
    required: bool = False
    label: str = ""  # The option's name in a form, if `name` with spaces would not do.
    suggested: Any = None  # The value that forms and `ceelo play` offer, if not the default.
    # An option that changes the odds has this function, which describes a value in a short phrase.
    house_rule: Callable[[Any], str] | None = None
    excludes: tuple[str, ...] = ()  # These must be left out unless this option has its default.
    defaults_to: str | None = None  # An earlier option whose value is this one's default.

    @property
    def is_choice(self) -> bool:
        """Whether there is anything to choose. One allowed value marks a feature as missing."""
        return len(self.allowed) != 1

    @property
    def is_house_rule(self) -> bool:
        return self.house_rule is not None

    @property
    def suggestion(self) -> Any:
        return self.default if self.suggested is None else self.suggested

    def describe_allowed(self) -> str:
        if isinstance(self.allowed, range):
            return f"a whole number from {self.allowed[0]:,} to {self.allowed[-1]:,}"
        values = [f"{it:,}" if type(it) is int else str(it).lower() for it in self.allowed]
        return listed(values, "or")

    def allows(self, value: Any) -> bool:
        return value is not None and value in self.allowed

    def check(self, value: object, game: str) -> None:
        if not self.allows(value):
            where = "" if isinstance(self.allowed, range) else f" in {game}"
            raise Invalid(self.name, f"Must be {self.describe_allowed()}{where}.")

    def choose(self, requested: Any, game: str) -> Any:
        """Returns the value to store. `requested` is None if the host left the option out."""
        if requested is None and not self.required:
            return self.default
        self.check(requested, game)
        # msgspec omits a field from an event only if its value is the very object of its default.
        return self.default if requested == self.default else requested


class PlayersOption(Option):
    """An option whose value is a list of player ids. `allowed` holds the allowed lengths."""

    def describe_allowed(self) -> str:
        return f"the ids of at most {self.allowed[-1]} different players"

    def allows(self, value: Any) -> bool:
        return len(value) in self.allowed and len(set(value)) == len(value)


@dataclass(frozen=True)
class GroupOption(Option):
    """An option whose value is an object, with a field for each of its `members`.

    `default` is an instance of the struct that stores the value, and `allowed` is not used.
    """

    members: tuple[Option, ...] = field(kw_only=True)

    @property
    def is_house_rule(self) -> bool:
        return any(member.is_house_rule for member in self.members)

    def describe_allowed(self) -> str:
        return f"an object with any of {listed([member.name for member in self.members])}"

    def choose(self, requested: Any, game: str) -> Any:
        if requested is None:
            return self.default
        try:
            chosen = type(self.default)(**choose_all(self.members, requested, game))
        except Invalid as invalid:
            raise Invalid(self.name, invalid.detail) from None
        return self.default if chosen == self.default else chosen


class Preset(NamedTuple):
    """A named set of a game's house rules."""

    name: str
    title: str
    help: str
    options: Mapping[str, Any]


def choose_all(
    declared: Iterable[Option], requested: Mapping[str, Any], owner: str
) -> dict[str, Any]:
    """Returns a value for every declared option, or raises `Invalid` for the first bad one."""
    options = {option.name: option for option in declared}
    for name in requested:
        if name not in options:
            raise Invalid(
                name, f"Not an option of {owner}, whose options are {', '.join(options)}."
            )
    chosen: dict[str, Any] = {}
    for name, option in options.items():
        fallback = chosen[option.defaults_to] if option.defaults_to else None
        chosen[name] = option.choose(requested.get(name, fallback), owner)
        for other in option.excludes:
            if other in requested and chosen[name] != option.default:
                raise Invalid(other, f"Must be left out, because it has no meaning with {name}.")
    return chosen


def as_request(declared: Iterable[Option], chosen: object) -> dict[str, Any]:
    """Returns the request that gives the chosen options. It has no house rule that is not set."""
    return {
        option.name: asdict(value) if isinstance(value, Struct) else value
        for option in declared
        if (value := getattr(chosen, option.name)) != option.default or not option.is_house_rule
    }


def with_preset(
    presets: Iterable[Preset], requested: Mapping[str, Any], owner: str
) -> dict[str, Any]:
    """Replaces a request's `preset` with its options. The request's own options override those."""
    own = dict(requested)
    if (name := own.pop(PRESET, None)) is None:
        return own
    by_name = {preset.name: preset.options for preset in presets}
    if name not in by_name:
        raise Invalid(PRESET, f"Not a preset of {owner}, which has {listed([*by_name]) or 'none'}.")
    for key, value in by_name[name].items():
        own[key] = {**value, **own.get(key, {})} if isinstance(value, dict) else own.get(key, value)
    return own


def whole_numbers(minimum: int, maximum: int) -> range:
    """Returns the integers from `minimum` to `maximum`, including both."""
    return range(minimum, maximum + 1)


SHARED = (
    Option("seats", whole_numbers(2, limits.SEATS), 2, "The number of seats, including bots."),
    Option(
        "bots",
        whole_numbers(0, limits.SEATS - 1),
        0,
        "The seats reserved for bots. A match with one is practice.",
    ),
    Option(
        "turn_seconds",
        whole_numbers(1, limits.TURN_SECONDS),
        60,
        "The time for each turn. After it, the clock plays the turn.",
        label="Seconds a turn",
    ),
    Option(
        "private",
        YES_OR_NO,
        False,
        "Only its players, guests, side bettors, staff and holders of its invite can see it.",
    ),
    PlayersOption(
        "guests",
        whole_numbers(0, limits.SEATS),
        (),
        "A seat is reserved for each guest. A guest needs no invite.",
    ),
    # A game enables auto_start by listing AUTO_START among its own options.
    Option("auto_start", (False,), False),
    # A game enables sealed by listing SEALED and setting `Game.sealing`.
    Option("sealed", (False,), False),
)
AUTO_START = Option(
    "auto_start", YES_OR_NO, False, "The match starts by itself when the last player sits down."
)
SEALED = Option(
    "sealed",
    YES_OR_NO,
    False,
    "The players sign their bets, and nobody can know the dice before the bets are placed.",
)
