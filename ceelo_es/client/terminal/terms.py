"""Describes a table's terms, which a player sees before they pay its buy-in."""

from collections.abc import Mapping
from typing import Any

from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.games.registry import NEWEST


def describe_terms(rules: str, options: Mapping[str, Any]) -> str:
    game = NEWEST.get(rules)
    terms = [counted(options["seats"], "seat"), counted(options["rounds"], "round")]
    if "stake" in options:
        terms.append(f"a stake of {options['stake']:,}")
    terms.append(f"a buy-in of {options['buy_in']:,}")
    terms.append(f"{counted(options['turn_seconds'], 'second')} a turn")
    terms += [
        f"{option.name} set to {str(options[option.name]).lower()}"
        for option in (game.options if game else ())
        if option.changes_odds and options[option.name] != option.default
    ]
    return f"The terms of {game.title if game else rules}: {', '.join(terms)}."
