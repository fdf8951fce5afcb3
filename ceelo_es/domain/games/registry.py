"""Every game, by name and revision. A match keeps the revision that it was created under."""

from collections.abc import Mapping
from typing import Any

from ceelo_es.domain.games.game import AnyGame
from ceelo_es.domain.games.ny import NewYork, NewYorkRevision2
from ceelo_es.domain.games.pot import Pot, PotRevision2
from ceelo_es.domain.games.street import Street, StreetRevision2
from ceelo_es.errors import Invalid, TooNew

GAMES: dict[tuple[str, int], AnyGame] = {}
# By name, the revisions under which a new match can be created, oldest first.
OFFERED: dict[str, list[AnyGame]] = {}


def register(game: AnyGame, *, replaces: bool = False) -> None:
    """With `replaces`, no new match gets an earlier revision, though those in play go on."""
    if (game.name, game.revision) in GAMES:
        raise ValueError(f"revision {game.revision} of {game.name} is already registered")
    GAMES[game.name, game.revision] = game
    OFFERED[game.name] = [game] if replaces else [*OFFERED.get(game.name, ()), game]


def recorded(name: str, revision: int) -> AnyGame:
    """The game that a log names."""
    if name not in OFFERED:
        raise TooNew(f"the game {name!r}")
    if (name, revision) not in GAMES:
        raise TooNew(f"revision {revision} of the rules of {name}")
    return GAMES[name, revision]


def for_new_match(name: str, asked: Mapping[str, Any]) -> AnyGame:
    """The oldest revision on offer that allows all that is asked for: most verifiers know it."""
    if name not in OFFERED:
        raise Invalid("rules", f"Must be one of: {', '.join(OFFERED)}.")
    fitting = (game for game in OFFERED[name] if game.allows(asked))
    game = next(fitting, OFFERED[name][-1])
    game.refuse_foreign_options(asked)
    return game


register(NewYork())
register(Street())
register(Pot())
register(NewYorkRevision2())
register(StreetRevision2())
register(PotRevision2())
