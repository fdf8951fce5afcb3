"""A tournament's match between two players: its options, and which player advances."""

from msgspec import Struct
from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.games.options import Option, Options, whole_numbers
from ceelo_es.domain.games.registry import GAMES
from ceelo_es.domain.match.state import FINISHED, Match
from ceelo_es.errors import Invalid

# The game of a tournament's matches, by the revision of the tournament's rules.
GAME_BY_REVISION = {1: GAMES["ny", 2], 2: GAMES["ny", 3]}
GAME = GAME_BY_REVISION[max(GAME_BY_REVISION)]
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


class Outcome(Struct, frozen=True, gc=False):
    winner: str | None  # The winner is None in a tie.
    reason: str


def options_of(
    tournament: str, players: tuple[str, ...], rounds: int, turn_seconds: int, check_in: int | None
) -> Options:
    """Returns the options of a tournament's match, which no host can request.

    `players` must be in the order of the draw.
    """
    CHECK_IN.check(check_in, GAME.name)
    if len(players) != 2:
        raise Invalid("guests", "Must be the two players of the pairing.")
    requested = {
        "rounds": rounds,
        "turn_seconds": turn_seconds,
        "guests": players,
        "auto_start": True,
    }
    chosen: Options = GAME.choose_options(requested)
    return replace(chosen, tournament=tournament, check_in_seconds=check_in)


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
