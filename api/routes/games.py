"""The route that lists the games, with their moves, options and presets."""

from api.http.routing import Call, Routes
from api.schemas import replies
from api.schemas.serializers import Json
from ceelo_es.domain.games import listing, registry

routes = Routes(
    "games",
    "This route describes the games, so that a client can offer them without knowing their rules. "
    "`GET /v1/options` and `GET /v1/odds` give the buy-in and the odds of a choice.",
)


@routes.read("/v1/games", replies.Games)
def list_games(call: Call) -> Json:
    """List the games.

    Each game comes with its moves, its options and its presets, and with help for each of them. A
    *preset* is a named set of options. The list is not paginated. Its first game is the default.
    """
    return {"items": [listing.describe(game) for game in registry.NEWEST.values()]}
