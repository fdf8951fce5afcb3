"""The commands on a match. Each returns the match as it left it, and generates any seed."""

from collections.abc import Mapping
from typing import Any

from ceelo_es import limits
from ceelo_es.client import signatures
from ceelo_es.client.match_tracker import false_table
from ceelo_es.client.methods.base import match_path, path_of, require_state
from ceelo_es.client.methods.matches import MatchMethods
from ceelo_es.client.methods.overloads import GameOverloads
from ceelo_es.client.responses import Match, Tournament, parse_response
from ceelo_es.client.transport import Refused, new_secret
from ceelo_es.domain.games.listing import Game
from ceelo_es.domain.games.table import READY, REVEAL, ROLL
from ceelo_es.domain.match import state
from ceelo_es.domain.match.sealed import BAD_SIGNATURE


class PlayMethods(MatchMethods, GameOverloads):
    def join(self, match: Match | str, invite: str | None = None) -> Match:
        seen = match if isinstance(match, Match) else self.match(match, invite)
        body = {**self._seat_fields(seen, invite), "invite": invite}
        return self._match_command(match_path(match, "/join"), body)

    def start(self, match: Match | str) -> Match:
        """Starts the match. If `match` is an outdated state, the refusal is `stale_version`."""
        seen = match if isinstance(match, Match) else self.match(match)
        body = self._seat_fields(seen)
        return self._match_command(match_path(match, "/start"), body, if_match=seen.version)

    def move(self, match: Match, amount: int | None = None) -> Match:
        """Takes the turn that `match` shows: a roll until a result, a bet, `ready` or a reveal.

        A bet is of `amount`, or of the minimum by default. The move is never made in a later round
        than the one in `match`.
        """
        require_state(match, "move")
        action, minimum = (match.turn.action, match.turn.min) if match.turn else (ROLL, None)
        amount = minimum if amount is None else amount
        if isinstance(amount, float) and amount.is_integer():
            amount = int(amount)  # The server reads 5.0 as 5, so the signature must cover 5.
        body = {ROLL: {"until": "result"}, READY: {}, REVEAL: {}}.get(action, {"amount": amount})
        if match.sealed and action != ROLL:
            state_now = self._verified_state(match)
            body |= signatures.for_move(
                self._vault, self.id, state_now, match.round, action, amount
            )
        in_round = {"round": match.round} if match.round else {}
        return self._match_command(match_path(match, f"/{action}"), in_round | body)

    def decline(self, invitation: Match | Tournament) -> None:
        """Gives up the seat or the place that is kept for you as a guest."""
        require_state(invitation, "decline")
        collection = "matches" if isinstance(invitation, Match) else "tournaments"
        self.post(path_of(collection, invitation, "/decline"))

    def leave(self, match: Match | str) -> Match:
        return self._match_command(match_path(match, "/leave"), {})

    def rematch(self, match: Match | str, *, auto_start: bool = False) -> Match:
        """Joins the rematch of an ended match, or opens it.

        A rematch that you open with `auto_start` starts by itself once its guests have answered.
        """
        path = match_path(match, "/rematch?auto_start=true" if auto_start else "/rematch")
        try:
            return self._match_command(path, {"seed": new_secret()})
        except Refused as refusal:
            if refusal.code != BAD_SIGNATURE or "match" not in refusal.problem:
                raise
            # The rematch is already open, and it is sealed.
            opened = self.match(refusal.problem["match"])
        # The buy-in of `ny` is lower if the match had an empty seat.
        ended = match if isinstance(match, Match) else self.match(match)
        if not opened.sealed or opened.options["buy_in"] > ended.options["buy_in"]:
            raise false_table(
                f"the rematch {opened.id} does not have the same options as this match."
            )
        return self.join(opened)

    def _open_match(self, path: str, rules: str | Game, options: Mapping[str, Any]) -> Match:
        name = rules.name if isinstance(rules, Game) else rules
        match = self._match_command(path, {"rules": name, "seed": new_secret(), **options})
        if options.get("sealed") and not match.sealed:
            raise false_table(f"the match {match.id} that the server opened is not sealed.")
        return match

    def _match_command(
        self, path: str, body: Mapping[str, Any], if_match: int | None = None
    ) -> Match:
        return parse_response(self.post(path, body, if_match=if_match)["match"], Match)

    def _seat_fields(self, seen: Match, invite: str | None = None) -> dict[str, Any]:
        """Returns the fields for taking a seat: a new seed, and at a sealed table its seal."""
        seed = new_secret()
        if not seen.sealed:
            return {"seed": seed}
        state_now = self._verified_state(seen, invite)
        return {"seed": seed, **signatures.for_sitting(self._vault, self.id, state_now, seed)}

    def _verified_state(self, seen: Match, invite: str | None = None) -> state.Match:
        """Rebuilds a sealed match from its verified events, and checks `seen` against it."""
        path, query = match_path(seen, "/events"), {"invite": invite, "limit": limits.PAGE_ROWS}
        return self._tracker.verified_state(
            seen, lambda after: self.items(path, after=after, **query)
        )
