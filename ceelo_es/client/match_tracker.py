"""Rebuilds sealed matches from their events, so that the client never signs unverified state."""

import threading
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import msgspec

from ceelo_es import limits
from ceelo_es.client import responses
from ceelo_es.domain.catalog import from_response
from ceelo_es.domain.match import sealed
from ceelo_es.domain.match.state import Match
from ceelo_es.errors import CeeloError, Damaged
from ceelo_es.proof.referee import Referee

_MAX_CACHED_MATCHES = 1_000

# This callback returns a match's events after a version, as the API serializes them.
ReadEvents = Callable[[int], Iterable[dict[str, Any]]]


class NotSigned(CeeloError):
    """The client refused to sign, and sent nothing. `code` says why."""


def false_table(reason: str) -> NotSigned:
    return NotSigned("false_table", f"Nothing was signed, since the server is at fault: {reason}")


class MatchTracker:
    """Runs the referee on each match's new events, which checks every signature and link."""

    def __init__(self) -> None:
        # This is an LRU cache, with the oldest entry first.
        self._referees: dict[str, Referee] = {}
        self._lock = threading.Lock()

    def verified_state(self, shown: responses.Match, read: ReadEvents) -> Match:
        """Returns the match's current state, which may be newer than the `shown` response."""
        with self._lock:
            referee = self._referees.pop(shown.id, None) or Referee()
        new_events = islice(
            read(referee.match.version if referee.match else 0), limits.COMMAND_EVENTS
        )
        try:
            referee.review(map(from_response, new_events))
        except Damaged as damage:
            raise false_table(damage.detail) from None
        if referee.findings:
            raise false_table(str(referee.findings[0]))
        match = referee.match
        if match is None or match.id != shown.id or not sealed.is_sealed(match):
            raise false_table("the events that it sent are not those of this sealed match.")
        if differences := _differences(shown, match):
            raise false_table(
                "the match state that it sent disagrees with the events about "
                f"{', '.join(differences)}."
            )
        with self._lock:
            self._referees[shown.id] = referee
            while len(self._referees) > _MAX_CACHED_MATCHES:
                del self._referees[next(iter(self._referees))]
        return match


def _has_same_options(shown: responses.Match, match: Match) -> bool:
    try:
        return msgspec.convert(shown.options, type(match.options)) == match.options
    except msgspec.ValidationError:
        return False


def _differences(shown: responses.Match, match: Match) -> list[str]:
    """Names the parts of the server's response that disagree with the events."""
    agreed = {
        "the digest": shown.digest == sealed.digest_of(match),
        "the commitment": shown.commitment == match.commitment,
        "the options": shown.rules == match.rules and _has_same_options(shown, match),
        "the version": shown.version <= match.version,
        "the round": shown.round <= match.round,
    }
    if shown.version == match.version:
        chains = [sitting and sitting.chain for sitting in sealed.sittings_of(match)]
        turn, expected_turn = shown.turn, match.turn
        agreed |= {
            "the round": (shown.round, shown.first) == (match.round, match.first),
            "the turn": (turn and (turn.seat, turn.action))
            == (expected_turn and (expected_turn.seat, expected_turn.action)),
            "the players": [seat.player for seat in shown.seats] == match.people(),
            "the chains": [seat.chain for seat in shown.seats] == chains,
            "the bank": shown.bank == match.game.figures(match).bank,
            "the bets": [seat.bet for seat in shown.seats] == [seat.bet for seat in match.seats],
        }
    return [what for what, agrees in agreed.items() if not agrees]
