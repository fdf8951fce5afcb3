"""The options of a match or a tournament as fields of a request, read off their rules."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from marshmallow import fields

from api.schemas.fields import Choice, Digits, Flag, Ids, Whole
from ceelo_es.domain.games.options import Option, PlayersOption
from ceelo_es.domain.games.phrases import listed
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.tournament.options import OPTIONS


def option_fields(
    wanted: Callable[[Option], bool], in_query: bool = False
) -> dict[str, fields.Field[Any]]:
    """Each takes whatever some game allows. The game that is asked for has the last word."""
    by_name: dict[str, dict[str, Option]] = defaultdict(dict)
    for rules, game in NEWEST.items():
        for option in game.all_options.values():
            if wanted(option):
                by_name[option.name][rules] = option
    return {name: _field(by_game, in_query) for name, by_game in by_name.items()}


def tournament_fields() -> dict[str, fields.Field[Any]]:
    return {option.name: _field({"a tournament": option}, in_query=False) for option in OPTIONS}


def _field(by_game: dict[str, Option], in_query: bool) -> fields.Field[Any]:
    about, options = _about(by_game), list(by_game.values())
    if isinstance(options[0], PlayersOption):
        return Ids(options[0].allowed[-1], about)
    sample = options[0].allowed[0]
    if isinstance(sample, bool):
        return Flag(about, in_query=in_query)
    if isinstance(sample, str):
        return Choice(dict.fromkeys(value for it in options for value in it.allowed), about)
    least, most = min(it.allowed[0] for it in options), max(it.allowed[-1] for it in options)
    return (Digits if in_query else Whole)(least, most, about)


def _about(by_game: dict[str, Option]) -> str:
    games_by_words: dict[str, list[str]] = defaultdict(list)
    for rules, option in by_game.items():
        usual = "none" if option.default == () else option.default
        default = "required" if usual is None else f"default {usual}".lower()
        games_by_words[f"{option.describe_allowed()}; {default}. {option.description}"].append(
            rules
        )
    return " ".join(
        f"In {listed(games)}: {words}".strip() for words, games in games_by_words.items()
    )
