"""The registry of games, by name and revision.

A new match gets its game's newest revision, and keeps it. Older revisions stay registered so that
stored matches can still be loaded, played and verified.
"""

from ceelo_es.domain.games.game import AnyGame
from ceelo_es.domain.games.ny import NewYork, NewYorkRevision2, NewYorkRevision3
from ceelo_es.domain.games.pot import Pot, PotRevision2, PotRevision3
from ceelo_es.domain.games.street import Street, StreetRevision2, StreetRevision3
from ceelo_es.errors import Invalid, TooNew

GAMES: dict[tuple[str, int], AnyGame] = {}
# The newest revision of each game, by name.
NEWEST: dict[str, AnyGame] = {}


def register(game: AnyGame) -> None:
    """Adds a revision of a game. A game's revisions must be registered oldest first."""
    if game.name in NEWEST and game.revision <= NEWEST[game.name].revision:
        raise ValueError(f"revision {game.revision} of {game.name} is not its newest")
    # A table is named after a preset if it has the same house rules, so nothing else may differ.
    for preset in game.presets:
        if not all(game.all_options[name].is_house_rule for name in preset.options):
            raise ValueError(f"the preset {preset.name} sets an option that is not a house rule")
    GAMES[game.name, game.revision] = NEWEST[game.name] = game


def get_game(name: str, revision: int) -> AnyGame:
    """Returns the revision that a stored match names, or raises `TooNew` if it is unknown."""
    if name not in NEWEST:
        raise TooNew(f"the game {name!r}")
    if (name, revision) not in GAMES:
        raise TooNew(f"revision {revision} of the rules of {name}")
    return GAMES[name, revision]


def newest(name: str) -> AnyGame:
    """Returns the revision that a new match gets, or raises `Invalid` for an unknown game."""
    if name not in NEWEST:
        raise Invalid("rules", f"Must be one of: {', '.join(NEWEST)}.")
    return NEWEST[name]


register(NewYork())
register(Street())
register(Pot())
register(NewYorkRevision2())
register(StreetRevision2())
register(PotRevision2())
register(NewYorkRevision3())
register(StreetRevision3())
register(PotRevision3())
