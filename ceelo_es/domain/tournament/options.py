"""The options that the host of a tournament may choose."""

from collections.abc import Mapping
from typing import Any

from ceelo_es import limits
from ceelo_es.domain.games.options import Option, PlayersOption, whole_numbers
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
    pairing.GAME.all_options["rounds"]._replace(description="The rounds in each match."),
    pairing.GAME.all_options["turn_seconds"],
    pairing.CHECK_IN,
    Option("runner_up_percent", whole_numbers(0, 50), 0, "The runner-up's share of the pool."),
    PlayersOption(
        "guests", whole_numbers(0, limits.PLACES), (), "A place is reserved for each guest."
    ),
)


def choose(requested: Mapping[str, Any], host: str) -> TournamentOptions:
    """Fills in the defaults, and raises `Invalid` for anything that is not allowed."""
    chosen = {option.name: requested.get(option.name, option.default) for option in OPTIONS}
    for name in requested.keys() - chosen.keys():
        raise Invalid(name, "Not an option of a tournament.")
    for option in OPTIONS:
        option.check(chosen[option.name], "a tournament")
    if len(set(chosen["guests"]) - {host}) > (room := chosen["places"] - 1):
        raise Invalid("guests", f"Must list at most {room}, the number of places other than yours.")
    return TournamentOptions(**chosen)
