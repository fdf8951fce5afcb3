"""A sealed match as its events give it. Nothing is signed on the server's word alone."""

import threading
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from ceelo_es import limits
from ceelo_es.client import replies
from ceelo_es.domain.catalog import from_response
from ceelo_es.domain.match import sealed
from ceelo_es.domain.match.state import Match
from ceelo_es.errors import CeeloError, Damaged
from ceelo_es.proof.referee import Referee

_MOST_MATCHES_KEPT = 1_000

# Gives a match's events after a version, as the API shows them.
ReadEvents = Callable[[int], Iterable[dict[str, Any]]]


class NotSigned(CeeloError):
    """The client would not sign, and sent nothing. Act on `code`."""


def false_table(why: str) -> NotSigned:
    return NotSigned("false_table", f"Nothing was signed, since the server is at fault: {why}")


class Following:
    """Runs the referee on each match's new events, so every signature and link is checked."""

    def __init__(self) -> None:
        self._referees: dict[str, Referee] = {}  # the least recently used first
        self._lock = threading.Lock()

    def match(self, shown: replies.Match, read: ReadEvents) -> Match:
        """The match now, which may be later than the state that the caller saw."""
        with self._lock:
            referee = self._referees.pop(shown.id, None) or Referee()
        news = islice(read(referee.match.version if referee.match else 0), limits.COMMAND_EVENTS)
        try:
            referee.review(map(from_response, news))
        except Damaged as damage:
            raise false_table(damage.detail) from None
        if referee.findings:
            raise false_table(str(referee.findings[0]))
        match = referee.match
        if match is None or match.id != shown.id or not sealed.is_sealed(match):
            raise false_table("its events are not those of this sealed match.")
        if wrong := _differences(shown, match):
            raise false_table(f"its state and its events differ in {', '.join(wrong)}.")
        with self._lock:
            self._referees[shown.id] = referee
            while len(self._referees) > _MOST_MATCHES_KEPT:
                del self._referees[next(iter(self._referees))]
        return match


def _differences(shown: replies.Match, match: Match) -> list[str]:
    options = match.game.options_as_request(match.options) | {"guests": list(match.options.guests)}
    agreed = {
        "the digest": shown.digest == sealed.digest_of(match),
        "the commitment": shown.commitment == match.commitment,
        "the options": shown.rules == match.rules
        and all(shown.options.get(name) == value for name, value in options.items()),
        "the version": shown.version <= match.version,
        "the round": shown.round <= match.round,
    }
    if shown.version == match.version:
        chains = [it and it.chain for it in sealed.sittings_of(match)]
        turn, due = shown.turn, match.turn
        agreed |= {
            "the round": (shown.round, shown.first) == (match.round, match.first),
            "the turn": (turn and (turn.seat, turn.action)) == (due and (due.seat, due.action)),
            "the players": [seat.player for seat in shown.seats] == match.people(),
            "the chains": [seat.chain for seat in shown.seats] == chains,
            "the bank": shown.bank == match.game.figures(match).bank,
            "the bets": [seat.bet for seat in shown.seats] == [seat.bet for seat in match.seats],
        }
    return [what for what, agrees in agreed.items() if not agrees]
