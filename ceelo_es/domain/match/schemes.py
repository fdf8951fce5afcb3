"""The registry of dice schemes, by number. A match keeps the scheme that it was created with."""

from ceelo_es.domain.games.options import Options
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


def for_new_match(options: Options) -> DiceScheme:
    """Returns the newest scheme that supports the options."""
    return next(scheme for scheme in reversed(SCHEMES.values()) if scheme.supports(options))


register(DiceScheme())
register(SealedDice())
