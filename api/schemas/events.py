"""Events in replies. Each type's `data` is read off the struct that is stored."""

from marshmallow import Schema, fields

from api.schemas.shapes import Field, Hot, fields_of, how, shape, text, time, whole
from ceelo_es.domain.catalog import event_types
from ceelo_es.domain.games import options, registry
from ceelo_es.domain.games.table import MatchEventData
from ceelo_es.domain.tournament import events as of_tournaments
from ceelo_es.domain.tournament.events import TournamentEventData


def _options() -> type[Schema]:
    members: dict[str, Field] = fields_of(options.Options)
    for game in registry.GAMES.values():
        for name, field in fields_of(game.options_type, always=False).items():
            if name not in members:
                games = [it.name for it in registry.GAMES.values() if name in it.all_options]
                field.metadata = {"description": f"Only in {', '.join(dict.fromkeys(games))}."}
                members[name] = field
    return shape("Options", **members)


Options = _options()
TournamentOptions = shape("TournamentOptions", **fields_of(of_tournaments.TournamentOptions))
_NESTED: dict[type, type[Schema]] = {
    options.Options: Options,
    of_tournaments.TournamentOptions: TournamentOptions,
}

# By type, the schema of its `data`.
DATA: dict[str, type[Schema]] = {
    name: shape(name, **fields_of(fact, _NESTED)) for name, fact in event_types().items()
}
MATCH_TYPES = [name for name, fact in event_types().items() if issubclass(fact, MatchEventData)]
TOURNAMENT_TYPES = [
    name for name, it in event_types().items() if issubclass(it, TournamentEventData)
]


class Typed(Hot):
    """An event, whose `type` says which of DATA its `data` is."""

    types: list[str]


def event_shape(name: str, of_types: list[str], **members: Field) -> type[Schema]:
    class OfTypes(Typed):
        types = of_types

    return shape(
        name,
        OfTypes,
        stream=text(),
        version=whole(),
        type=text(),
        time=time(),
        command=text("Shared by all that one command caused."),
        actor=text("A player's id, bot, clock, system or staff:NAME."),
        data=fields.Dict(**how()),
        **members,
    )
