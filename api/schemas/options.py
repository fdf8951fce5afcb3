"""Derives request fields from the options that each game, or a tournament, declares."""

from collections import defaultdict
from collections.abc import Callable

from api.schemas.builders import Field
from api.schemas.fields import Boolean, Choice, IdList, Integer, QueryBoolean, QueryInteger
from ceelo_es.domain.games.options import Option, PlayersOption
from ceelo_es.domain.games.phrases import listed
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.tournament.options import OPTIONS


def option_fields(include: Callable[[Option], bool], in_query: bool = False) -> dict[str, Field]:
    """Returns a field for each option of any game.

    A field accepts every value that some game allows. The chosen game then checks the value again.
    """
    by_name: dict[str, dict[str, Option]] = defaultdict(dict)
    for rules, game in NEWEST.items():
        for option in game.all_options.values():
            if include(option):
                by_name[option.name][rules] = option
    return {name: _field_for(by_game, in_query) for name, by_game in by_name.items()}


def tournament_fields() -> dict[str, Field]:
    return {option.name: _field_for({"a tournament": option}, in_query=False) for option in OPTIONS}


def _field_for(by_game: dict[str, Option], in_query: bool) -> Field:
    description, options = _describe(by_game), list(by_game.values())
    if isinstance(options[0], PlayersOption):
        return IdList(options[0].allowed[-1], description)
    sample = options[0].allowed[0]
    if isinstance(sample, bool):
        return (QueryBoolean if in_query else Boolean)(description)
    if isinstance(sample, str):
        choices = dict.fromkeys(value for option in options for value in option.allowed)
        return Choice(choices, description)
    minimum = min(option.allowed[0] for option in options)
    maximum = max(option.allowed[-1] for option in options)
    return (QueryInteger if in_query else Integer)(minimum, maximum, description)


def _describe(by_game: dict[str, Option]) -> str:
    """Describes an option. Games that define it in the same way share one sentence."""
    games_by_text: dict[str, list[str]] = defaultdict(list)
    for rules, option in by_game.items():
        value = "none" if option.default == () else option.default
        default = "required" if value is None else f"default {value}".lower()
        text = f"{option.description} Must be {option.describe_allowed()}; {default}."
        games_by_text[text.strip()].append(rules)
    return " ".join(f"In {listed(games)}: {text}" for text, games in games_by_text.items())
