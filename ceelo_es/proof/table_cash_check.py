"""A second count of a table's cash, from the figures in its events.

The rules make the events and check them, so a fault in the rules would pass itself. This count
uses none of their arithmetic: it only adds what came in, changed hands and went out.
"""

from collections.abc import Iterable

from msgspec import Struct

from ceelo_es.domain.games import rolls
from ceelo_es.domain.games.game import Settlement
from ceelo_es.domain.match import events as e


class TableCashCheck(Struct):
    """Each method tells what is wrong, if anything is."""

    _held: dict[str, int] = {}  # by player, until they cash out
    _bets: dict[str, e.SideBetPlaced] = {}

    def settle(self, players: list[str], settlements: Iterable[Settlement]) -> str | None:
        for it in settlements:
            gain = {rolls.BANKER: it.stake, rolls.CHALLENGER: -it.stake}.get(it.outcome, 0)
            for player, change in ((players[it.banker], gain), (players[it.challenger], -gain)):
                self._held[player] += change
                if self._held[player] < 0:
                    return "a seat loses cash that it does not have."
        return None

    def count(self, fact: object) -> str | None:
        match fact:
            case e.PlayerSeated():
                self._held[fact.player] = fact.buy_in
            case e.CashedOut():
                held = self._held.pop(fact.player)
                if fact.amount != held:
                    paid = f"it pays {fact.amount}"
                    return f"{paid}, where the buy-in and the settlements leave {held}."
            case e.SideBetPlaced():
                self._bets[fact.bet] = fact
            case e.SideBetSettled():
                bet = self._bets.pop(fact.bet)
                if fact.payout != _payout(bet, fact):
                    return f"a payout of {fact.payout} is not what the bet's odds give."
            case e.MatchFinished() | e.MatchCancelled() if self._held or self._bets:
                return "the table does not close at zero: a seat or a side bet is not paid out."
        return None


def _payout(bet: e.SideBetPlaced, settled: e.SideBetSettled) -> int | None:
    to_win, staked = map(int, bet.odds.split("/"))
    won = bet.amount + bet.amount * to_win // staked
    return {"won": won, "lost": 0, "refunded": bet.amount}.get(settled.outcome)
