"""The routes that describe the games: their moves, options and odds."""

from msgspec.structs import asdict

from api.http.routing import Call, Routes
from api.routes import matches
from api.schemas import queries, replies
from api.schemas.events import Options
from api.schemas.serializers import Json
from ceelo_es.domain.games import listing, odds, registry, rolls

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


# Generated clients group methods by blueprint, so the next two routes must stay in `matches`.


@matches.routes.read("/v1/options", Options, query=queries.NewTable)
def get_options(call: Call) -> Json:
    """Preview the options of a new match.

    The response has the options that such a match would have, including the defaults and the
    `buy_in`. No match is created.

    The parameters are the fields of `POST /v1/matches`, without `guests` and `seed`. Write a payout
    as `payouts.trips=3`.
    """
    options = dict(call.query)
    game = registry.newest(options.pop("rules"))
    return asdict(game.choose_options(options))


@matches.routes.read("/v1/odds", replies.Chances, query=queries.Odds)
def get_odds(call: Call) -> Json:
    """Get the exact odds of a game.

    The odds are computed for the given `preset` and house rules. Write a payout as
    `payouts.trips=3`.

    The field `rolls` has the probability of each result of one throw. For a game with a bank,
    `contest` has the probabilities of one contest between the banker and a challenger. For the game
    `pot`, the field `pot` has the probabilities of one round. The field that does not apply is
    null.
    """
    requested = dict(call.query)
    game, players = registry.newest(requested.pop("rules")), requested.pop("players", 2)
    # The options that a host must give, such as a buy-in, do not change the odds.
    required = {name: it.allowed[0] for name, it in game.all_options.items() if it.required}
    options = game.choose_options(required | requested)
    of_a_round = game.oddsmaker.round_odds(options, players)
    return {"rolls": [_chance_of(result) for result in rolls.RESULTS], **of_a_round}


def _chance_of(result: str) -> Json:
    examples = [dice for dice in rolls.THROWS if rolls.RESULT_OF[dice] == result]
    return {
        "result": result,
        "ways": len(examples),
        "percent": f"{100 * len(examples) / len(rolls.THROWS):.2f}",
        "odds": odds.odds_on_result(result) if result in rolls.DECISIVE else None,
        "example": sorted(examples[len(examples) // 2]),
    }
