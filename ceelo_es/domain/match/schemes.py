"""Every dice scheme, by number. A match keeps the one that it was created under."""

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
    """The scheme that a log names."""
    if number not in SCHEMES:
        raise TooNew(f"dice scheme {number}")
    return SCHEMES[number]


def for_new_match(options: Options) -> DiceScheme:
    """The latest that suits the options."""
    return next(scheme for scheme in reversed(SCHEMES.values()) if scheme.supports(options))


register(DiceScheme())
register(SealedDice())
