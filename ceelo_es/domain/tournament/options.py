"""The options that the host of a tournament may choose."""

from collections.abc import Mapping
from typing import Any

from ceelo_es import limits
from ceelo_es.domain.games.game import AnyGame
from ceelo_es.domain.games.options import (
    Option,
    PlayersOption,
    choose_all,
    whole_numbers,
    with_preset,
)
from ceelo_es.domain.match import pairing
from ceelo_es.domain.tournament.events import TournamentOptions
from ceelo_es.errors import Invalid

OPTIONS = (
    Option(
        "entry_fee",
        whole_numbers(0, limits.STAKE),
        0,
        "What each entrant pays into the prize pool.",
    ),
    Option("places", whole_numbers(2, limits.PLACES), 8, "The most entrants, including the host."),
    *pairing.SHARED_WITH_MATCHES,
    pairing.CHECK_IN,
    Option("runner_up_percent", whole_numbers(0, 50), 0, "The runner-up's share of the pool."),
    PlayersOption(
        "guests", whole_numbers(0, limits.PLACES), (), "A place is reserved for each guest."
    ),
)


def choose(requested: Mapping[str, Any], host: str, game: AnyGame) -> TournamentOptions:
    """Applies any preset and the defaults, and raises `Invalid` for what is not allowed."""
    offered = (it for it in OPTIONS if not it.is_house_rule or it.name in game.all_options)
    requested = with_preset(game.presets, requested, "a tournament")
    chosen = choose_all(offered, requested, "a tournament")
    if len(set(chosen["guests"]) - {host}) > (room := chosen["places"] - 1):
        raise Invalid("guests", f"Must list at most {room}, the number of places other than yours.")
    return TournamentOptions(**chosen)
