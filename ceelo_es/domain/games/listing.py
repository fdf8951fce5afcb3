"""What a client needs to know about a game. The server sends it, and the Python client reads it.

The names, the descriptions and the order of the fields are public, in `GET /v1/games`.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ceelo_es.domain.games.game import AnyGame, MoveType
from ceelo_es.domain.games.options import GroupOption, Option, PlayersOption
from ceelo_es.domain.games.table import ROLL, DiceRolled, Settling, Tiebreak


def _doc(description: str) -> Meta:
    return Meta(description=description)


class HouseRule(Struct):
    value: Annotated[Any, _doc("A value of the option.")]
    says: Annotated[str, _doc("A phrase that tells a player what this value does.")]


class GameSetting(Struct):
    name: str
    type: Annotated[
        str, _doc("`integer`, `boolean`, `string`, `players` (a list of ids) or `object`.")
    ]
    label: Annotated[str, _doc("The option's name for a form.")]
    help: str
    range: Annotated[
        list[int] | None,
        _doc("The smallest and the largest integer, or number of players. Otherwise it is null."),
    ]
    values: Annotated[
        list[Any] | None, _doc("Every allowed value. It is null if `range` says them all.")
    ]
    required: bool
    default: Annotated[Any, _doc("It is null if there is none, or if it is another's value.")]
    defaults_to: Annotated[
        str | None, _doc("The member of the same object whose value is the default.")
    ]
    suggested: Annotated[Any, _doc("A good value to offer a new player.")]
    house_rules: Annotated[
        list[HouseRule],
        _doc(
            "The values that are house rules, which change the odds. A guest should see them "
            "before paying. A value is no house rule while it equals that of `defaults_to`."
        ),
    ]


class GameOption(GameSetting):
    excludes: Annotated[
        list[str], _doc("The options that must be left out when this one is not at its default.")
    ]
    members: Annotated[
        list[GameSetting],
        _doc("The fields of an `object`. In a query, write one as `payouts.trips=3`."),
    ]


class GameMove(Struct):
    name: Annotated[str, _doc("The value of `turn.action`, and the last part of the route.")]
    takes_amount: bool
    is_cash: Annotated[bool, _doc("Whether the amount is cash.")]
    event: Annotated[str, _doc("The type of the event that records the move.")]
    help: str
    label: Annotated[str, _doc("The text for the move's button.")]
    optional_label: Annotated[str, _doc("The text for that button when `turn.min` is 0.")]
    zero_label: Annotated[str, _doc("The text for a button that sends the amount 0.")]


class GamePreset(Struct):
    name: str
    title: str
    help: str
    options: Annotated[dict[str, Any], _doc("The options that the preset sets.")]


class Game(Struct):
    name: Annotated[str, _doc("The value of `rules` that chooses the game.")]
    title: str
    help: Annotated[str, _doc("The game in one sentence.")]
    steps: Annotated[list[str], _doc("How a round is played.")]
    moves: list[GameMove]
    options: list[GameOption]
    presets: list[GamePreset]
    cash_option: Annotated[str, _doc("The option that determines the buy-in.")]
    has_bank: bool
    has_side_bets: bool
    plays_for_leavers_until: Annotated[
        str, _doc("The clock plays a leaver's seat to the end of the `round` or the `match`.")
    ]
    out_of_play: Annotated[str, _doc("What to tell a player whose seat is in `out`.")]
    in_tiebreak: Annotated[str, _doc("What to tell a player whose seat is in a tiebreak.")]
    settlement_kind: Annotated[str, _doc("The `kind` of the game's settlements.")]
    settling_events: Annotated[list[str], _doc("The types of the events that settle stakes.")]
    tiebreak_events: Annotated[
        list[str], _doc("The types of the events whose `seats` have tied, and play on.")
    ]

    def narrate_house_rules(self, chosen: object) -> str:
        """Returns a space and a sentence with the house rules among the chosen options, if any."""
        values = msgspec.to_builtins(chosen)
        phrases = list(_phrases(self.options, values))
        for option in self.options:
            phrases += _phrases(option.members, values.get(option.name, {}))
        return f" House rules: {'; '.join(phrases)}." if phrases else ""


def _phrases(
    settings: list[GameOption] | list[GameSetting], chosen: Mapping[str, Any]
) -> Iterator[str]:
    for setting in settings:
        value = chosen.get(setting.name)
        if not (setting.defaults_to and value == chosen.get(setting.defaults_to)):
            yield from (rule.says for rule in setting.house_rules if rule.value == value)


_ROLL = GameMove(
    ROLL, False, False, DiceRolled.__name__, "Throw the three dice.", "Roll", "Roll", ""
)


@cache
def describe(game: AnyGame) -> Game:
    return Game(
        name=game.name,
        title=game.title,
        help=game.help,
        steps=list(game.steps),
        moves=[_ROLL, *map(_describe_move, game.moves)],
        options=[_describe_option(it) for it in game.all_options.values() if it.is_choice],
        presets=[GamePreset(it.name, it.title, it.help, dict(it.options)) for it in game.presets],
        cash_option=game.cash_option,
        has_bank=game.has_bank,
        has_side_bets=game.has_side_bets,
        plays_for_leavers_until=game.plays_for_leavers_until,
        out_of_play=game.narrator.out_of_play,
        in_tiebreak=game.narrator.in_tiebreak,
        settlement_kind=game.settlement_kind,
        settling_events=[it.__name__ for it in game.events if issubclass(it, Settling)],
        tiebreak_events=[it.__name__ for it in game.events if issubclass(it, Tiebreak)],
    )


def _describe_move(move: MoveType) -> GameMove:
    labels = move.label, move.label_for(0), move.zero_label
    return GameMove(
        move.name, True, move.is_cash, move.event.__name__, " ".join(move.help), *labels
    )


def _describe_option(option: Option) -> GameOption:
    members = option.members if isinstance(option, GroupOption) else ()
    return GameOption(
        **_setting_fields(option),
        excludes=list(option.excludes),
        members=[GameSetting(**_setting_fields(member)) for member in members],
    )


def _setting_fields(option: Option) -> dict[str, Any]:
    allowed, says, kind = option.allowed, option.house_rule, _type_of(option)
    return {
        "name": option.name,
        "type": kind,
        "label": option.label or option.name.replace("_", " ").capitalize(),
        "help": option.description,
        "range": [allowed[0], allowed[-1]] if kind in ("integer", "players") else None,
        "values": None if isinstance(allowed, range) or kind == "object" else list(allowed),
        "required": option.required,
        "default": msgspec.to_builtins(option.default),
        "defaults_to": option.defaults_to,
        "suggested": msgspec.to_builtins(option.suggestion),
        "house_rules": (
            [HouseRule(it, says(it)) for it in allowed if it != option.default] if says else []
        ),
    }


def _type_of(option: Option) -> str:
    if isinstance(option, GroupOption):
        return "object"
    if isinstance(option, PlayersOption):
        return "players"
    return {bool: "boolean", int: "integer", str: "string"}[type(option.allowed[0])]
