"""Opens a table or seats a player at one, within the limits that span several matches."""

from collections.abc import Mapping
from typing import Any

from ceelo_es import limits
from ceelo_es.application.handlers.invitations import check_guests, check_host_allows
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.games import registry
from ceelo_es.domain.games.game import AnyGame
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.match import decide, schemes
from ceelo_es.domain.match.commands import Join
from ceelo_es.domain.match.events import MatchCreated
from ceelo_es.domain.match.state import Match
from ceelo_es.errors import Invalid, Refusal


def open_table(
    work: UnitOfWork,
    id: str,
    host: Join,
    rules: str,
    requested: Mapping[str, Any],
    rematch_of: str | None = None,
) -> None:
    if work.house.hosting:
        work.house.hosting.check(host.player)
    game = registry.newest(rules)
    options = game.choose_options(requested)
    _check_room_for_guests(options, host.player)
    check_guests(work, options.guests, for_rematch=rematch_of is not None)
    created = build_match_created(work, id, game, options, rematch_of)
    work.add_decision(decide.create(id, created, host, work.new_dice, work.metadata))
    _limit_long_matches(work, work.load(Match, id))


def join_table(work: UnitOfWork, match: Match, join: Join) -> None:
    check_host_allows(work, match, "sit")
    work.play(match, join)
    if has_used_seatings(match, join.player):
        raise Refusal(
            "limit_reached", f"You may join one match at most {limits.SEATINGS_PER_PLAYER} times."
        )
    _limit_long_matches(work, match)


def has_used_seatings(match: Match, player: str) -> bool:
    return match.unseated.count(player) >= limits.SEATINGS_PER_PLAYER


def build_match_created(
    work: UnitOfWork, id: str, game: AnyGame, options: Options, rematch_of: str | None = None
) -> MatchCreated:
    return MatchCreated(
        rules=game.name,
        options=options,
        commitment=work.new_dice.commitment(id, options.rounds),
        revision=game.revision,
        dice_scheme=schemes.for_new_match(options).number,
        dice_key=work.keys.ids.dice,
        rematch_of=rematch_of,
    )


def _check_room_for_guests(options: Options, host: str) -> None:
    room = options.seats - options.bots - 1
    if len(set(options.guests) - {host}) > room:
        raise Invalid(
            "guests",
            f"Must list at most {room}, the number of seats other than yours and the bots'.",
        )


def _limit_long_matches(work: UnitOfWork, joined: Match) -> None:
    """Limits the total length of a player's unfinished long matches.

    Suspending a player plays out all their seats in one commit, so that work must be bounded.
    """
    if not _length_if_long(joined):
        return
    unfinished = work.unfinished_matches(work.caller.id)
    if sum(map(_length_if_long, unfinished)) > limits.LONG_MATCHES_TOGETHER:
        raise Refusal(
            "limit_reached",
            "You are in too many long matches. A match's length is its seats times its rounds, "
            f"and your unfinished matches longer than {limits.SHORT_MATCH} may add up to "
            f"{limits.LONG_MATCHES_TOGETHER:,}. Finish one, or choose fewer rounds.",
        )


def _length_if_long(match: Match) -> int:
    length = match.options.seats * match.options.rounds
    played_out = match.game.plays_for_leavers_until == "match"
    return length if played_out and length > limits.SHORT_MATCH else 0
