"""The registry of dice schemes, by number. A match keeps the scheme that it was created with."""

from ceelo_es.domain.games.game import AnyGame, MoveType
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.registry import GAMES
from ceelo_es.domain.match.dice_scheme import DiceScheme
from ceelo_es.domain.match.sealed import SealedDice
from ceelo_es.errors import TooNew

SCHEMES: dict[int, DiceScheme] = {}


def register(scheme: DiceScheme) -> None:
    if scheme.number in SCHEMES:
        raise ValueError(f"dice scheme {scheme.number} is already registered")
    SCHEMES[scheme.number] = scheme


def get_scheme(number: int) -> DiceScheme:
    """Returns the scheme that a stored match names, or raises `TooNew` if it is unknown."""
    if number not in SCHEMES:
        raise TooNew(f"dice scheme {number}")
    return SCHEMES[number]


def all_moves() -> list[MoveType]:
    """Returns the moves of every game and scheme. Those that share a name count as one."""
    owners: list[AnyGame | DiceScheme] = [*GAMES.values(), *SCHEMES.values()]
    return list({move.name: move for owner in owners for move in owner.moves}.values())


def for_new_match(options: Options) -> DiceScheme:
    """Returns the newest scheme that supports the options."""
    return next(scheme for scheme in reversed(SCHEMES.values()) if scheme.supports(options))


register(DiceScheme())
register(SealedDice())
