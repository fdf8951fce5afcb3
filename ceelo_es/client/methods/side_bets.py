"""Side bets: what is on offer, placing one, and a player's own."""

from collections.abc import Iterator
from typing import Any, Unpack
from urllib.parse import urlencode

from ceelo_es.client.methods.base import BaseClient, match_path, require_state
from ceelo_es.client.options import SideBetFilters, SideBetOutcome
from ceelo_es.client.responses import Match, Offer, SideBet, parse_response
from ceelo_es.domain.match.side_bets import OPEN


class SideBetMethods(BaseClient):
    def offers(
        self, match: Match | str, amount: int | None = None, *, invite: str | None = None
    ) -> list[Offer]:
        """Returns the side bets that you may place now. With an `amount`, each has its `payout`.

        The list is empty while betting is closed, and always at a sealed table.
        """
        response = self.get(match_path(match, "/side-bets"), amount=amount, invite=invite)
        return [parse_response(offer, Offer) for offer in response["offers"]]

    def side_bet(
        self,
        match: Match,
        seat: int,
        on: SideBetOutcome,
        amount: int,
        *,
        invite: str | None = None,
        key: str | None = None,
    ) -> SideBet:
        """Bets against the house on how a seat will do, at whatever the odds are now.

        The bet is never placed in a later round than the one in `match`.
        """
        require_state(match, "side_bet")
        return self._place(match, {"seat": seat, "on": on, "amount": amount}, invite, key)

    def take_offer(
        self,
        match: Match,
        offer: Offer,
        amount: int,
        *,
        invite: str | None = None,
        key: str | None = None,
    ) -> SideBet:
        """Places a side bet at the offer's odds. If they have changed, it is refused."""
        require_state(match, "take_offer")
        terms = {"seat": offer.seat, "on": offer.on, "odds": offer.odds, "amount": amount}
        return self._place(match, terms, invite, key)

    def side_bets(self, **filters: Unpack[SideBetFilters]) -> Iterator[SideBet]:
        """Yields your side bets, oldest first: `side_bets(status="open")`."""
        return self._list(SideBet, self._own_path("/side-bets"), **filters)

    def _place(
        self, match: Match, terms: dict[str, Any], invite: str | None, key: str | None
    ) -> SideBet:
        path = match_path(match, "/side-bets")
        if invite:
            path += f"?{urlencode({'invite': invite})}"
        # A match that had not started when it was read can only be meant for its first round.
        round = max(match.round, 1)
        placed = self.post(path, {**terms, "round": round}, key=key)["events"][0]["data"]
        so_far = {"match": match.id, "round": round, "status": OPEN, "payout": None}
        return parse_response(placed | so_far, SideBet)
