"""A table's terms: choosing them from the server's games, and showing them before a player pays."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ceelo_es.client import Client, Game
from ceelo_es.domain.games.phrases import counted, listed
from ceelo_es.errors import Unusable

_SET_BY_THE_COMMAND = ("bots", "sealed", "auto_start", "guests")


class RequestedTerms(NamedTuple):
    """What a player asks for."""

    rules: str | None
    preset: str | None
    # The values may be text, and a name may be dotted, as in a query of `GET /v1/options`.
    options: Mapping[str, object]


def choose_game(games: Mapping[str, Game], terms: RequestedTerms) -> Game:
    """Returns the game that is named, or that has the preset, or else the server's first."""
    if terms.rules:
        if terms.rules not in games:
            raise Unusable(f"This server has no game {terms.rules}. It has {listed([*games])}.")
        return games[terms.rules]
    for game in games.values():
        if any(preset.name == terms.preset for preset in game.presets):
            return game
    return next(iter(games.values()))


def check_names(game: Game, terms: RequestedTerms) -> None:
    """Refuses an option that the game lacks, or that the command must set itself."""
    known = [
        f"{option.name}.{setting.name}" if option.members else option.name
        for option in game.options
        if option.name not in _SET_BY_THE_COMMAND
        for setting in option.members or [option]
    ]
    for name in terms.options:
        if name not in known:
            raise Unusable(f"You cannot set {name} in {game.name}. You can set {listed(known)}.")


def resolve(
    client: Client, game: Game, terms: RequestedTerms
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the request for a match on these terms, and the options that the match would have.

    The server reads the text of each value, and refuses what the game does not allow.
    """
    suggested = {it.name: it.suggested for it in game.options if it.suggested != it.default}
    query = {**suggested, **terms.options}
    options = client.get("/v1/options", rules=game.name, preset=terms.preset, **query)
    names = (name.partition(".")[0] for name in query)
    preset = {"preset": terms.preset} if terms.preset else {}
    return {name: options[name] for name in names} | preset, options


def describe_terms(game: Game, options: Mapping[str, Any]) -> str:
    terms = [counted(options["seats"], "seat"), counted(options["rounds"], "round")]
    if game.cash_option != "buy_in":
        terms.append(f"a {game.cash_option} of {options[game.cash_option]:,}")
    terms.append(f"a buy-in of {options['buy_in']:,}")
    terms.append(f"{counted(options['turn_seconds'], 'second')} a turn")
    return f"The terms of {game.title}: {', '.join(terms)}.{game.narrate_house_rules(options)}"
