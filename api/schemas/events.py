"""The schemas of each event type's `data`, which are derived from the structs that are stored."""

from marshmallow import Schema

from api.schemas.builders import schema
from api.schemas.derived import Overrides, fields_of
from ceelo_es.domain.catalog import event_types
from ceelo_es.domain.games import options, registry
from ceelo_es.domain.games.table import MatchEventData
from ceelo_es.domain.tournament import events as tournament_events
from projections import feed


def _options_schema() -> type[Schema]:
    """Returns one schema for all games. An option that only some games have is not required."""
    members = fields_of(options.Options)
    for game in registry.GAMES.values():
        for name, field in fields_of(game.options_type).items():
            if name not in members:
                games = [it.name for it in registry.GAMES.values() if name in it.all_options]
                field.metadata = {"description": f"Only in {', '.join(dict.fromkeys(games))}."}
                field.required = False
                members[name] = field
    return schema("Options", **members)


def _types_under(base: type) -> list[str]:
    return [name for name, data in event_types().items() if issubclass(data, base)]


Options = _options_schema()
TournamentOptions = schema("TournamentOptions", **fields_of(tournament_events.TournamentOptions))
_OPTION_SCHEMAS: Overrides = {
    options.Options: Options,
    tournament_events.TournamentOptions: TournamentOptions,
}

# The schema of `data`, by event type.
DATA_SCHEMAS = {
    name: schema(name, **fields_of(data, _OPTION_SCHEMAS)) for name, data in event_types().items()
}

_MATCH_TYPES = _types_under(MatchEventData)
# The event types that each event schema can hold, by the name of the schema.
EVENT_UNIONS = {
    "Event": _MATCH_TYPES,
    "Frame": _MATCH_TYPES,
    "LoggedEvent": list(DATA_SCHEMAS),
    "FeedEvent": [*_MATCH_TYPES, *(data.__name__ for data in feed.PERSONAL)],
    "TournamentEvent": _types_under(tournament_events.TournamentEventData),
}
