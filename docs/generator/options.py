"""The options of each game and of a tournament, from their declarations."""

from collections.abc import Iterable, Iterator

from ceelo_es.domain.games.options import Option, PlayersOption
from ceelo_es.domain.games.phrases import listed
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.tournament.options import OPTIONS as TOURNAMENT_OPTIONS
from docs.generator.markdown import json_value, table


def generate() -> Iterator[str]:
    # An option with only one allowed value is one that the game does not support.
    options_by_game = {
        name: [option for option in game.all_options.values() if len(option.allowed) > 1]
        for name, game in NEWEST.items()
    }
    first, *others = options_by_game.values()
    shared = [option for option in first if all(option in options for options in others)]
    yield "## Every game"
    yield _table(shared)
    for name, options in options_by_game.items():
        yield f"## `{name}`"
        yield _table(option for option in options if option not in shared)
    yield "## Tournaments"
    yield _table(TOURNAMENT_OPTIONS)


def _table(options: Iterable[Option]) -> str:
    rows = [
        (f"`{option.name}`", _allowed(option), _default(option), option.description)
        for option in options
    ]
    return table(("Option", "Values", "Default", "Meaning"), rows)


def _allowed(option: Option) -> str:
    if isinstance(option, PlayersOption):
        return f"up to {option.allowed[-1]} player ids"
    if isinstance(option.allowed, range):
        return f"{option.allowed[0]:,} to {option.allowed[-1]:,}"
    return listed([json_value(value) for value in option.allowed], "or")


def _default(option: Option) -> str:
    return "required" if option.default is None else json_value(option.default)
