"""A tournament's match between two players: its options, and which player advances."""

import dataclasses
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.games import house_rules
from ceelo_es.domain.games.game import AnyGame
from ceelo_es.domain.games.options import Option, Options, as_request, whole_numbers
from ceelo_es.domain.games.registry import GAMES
from ceelo_es.domain.match.state import FINISHED, Match
from ceelo_es.errors import Invalid

# The game of a tournament's matches, by the revision of the tournament's rules.
GAME_BY_REVISION = {1: GAMES["ny", 2], 2: GAMES["ny", 3]}
GAME = GAME_BY_REVISION[max(GAME_BY_REVISION)]
# The options of a tournament that each of its matches gets.
SHARED_WITH_MATCHES = (
    dataclasses.replace(GAME.all_options["rounds"], description="The rounds in each match."),
    GAME.all_options["turn_seconds"],
    house_rules.MAX_THROWS,
    house_rules.RANKED,
    house_rules.TIES,
    dataclasses.replace(house_rules.PAYOUTS, description="With no stake, these change nothing."),
)
CHECK_IN = Option(
    "check_in_seconds",
    whole_numbers(1, limits.CHECK_IN_SECONDS),
    300,
    "The time to sit down at each match. After it, the clock throws for whoever is absent.",
)

# The reasons why a player advances. NO_SHOW is also the reason in the MatchCancelled event.
BYE = "bye"
SCORE = "score"
SUSPENDED = "suspended"
BOTH_OUT = "both_out"
# Only revision 1 puts a player out for these two reasons.
NO_SHOW = "no_show"
LEFT = "left"
REASONS = (BYE, SCORE, SUSPENDED, BOTH_OUT, NO_SHOW, LEFT)


class SharedOptions(Protocol):
    """The options of a tournament, or of one of its matches."""

    @property
    def check_in_seconds(self) -> int | None: ...


class Outcome(Struct, frozen=True, gc=False):
    winner: str | None  # The winner is None in a tie.
    reason: str


def options_of(
    game: AnyGame, tournament: str, players: tuple[str, ...], shared: SharedOptions
) -> Options:
    """Returns the options of a tournament's match, which no host can request.

    `players` must be in the order of the draw.
    """
    CHECK_IN.check(shared.check_in_seconds, game.name)
    if len(players) != 2:
        raise Invalid("guests", "Must be the two players of the pairing.")
    requested = as_request(SHARED_WITH_MATCHES, shared) | {"guests": players, "auto_start": True}
    chosen: Options = game.choose_options(requested)
    return replace(chosen, tournament=tournament, check_in_seconds=shared.check_in_seconds)


def outcome_of(ended: Match) -> Outcome:
    """Returns who advances.

    Unless the game forgives absence, a player who left or never sat down is out. If both are, the
    earlier one in the draw advances.
    """
    if not ended.game.forgives_absence:
        still_in = [seat.player for seat in ended.seats if not seat.left]
        if not still_in:
            return Outcome(ended.options.guests[0], BOTH_OUT)
        if len(still_in) == 1:
            return Outcome(still_in[0], LEFT if ended.status == FINISHED else NO_SHOW)
    is_won = len(ended.winners) == 1
    return Outcome(ended.seats[ended.winners[0]].player if is_won else None, SCORE)
