"""An independent count of a table's cash, from the amounts in its events.

The same rules produce the events and verify them, so a bug in the rules would pass its own check.
This count shares none of their arithmetic. It only adds up what came in, changed hands and went
out.
"""

from collections.abc import Iterable

from msgspec import Struct

from ceelo_es.domain.games import rolls
from ceelo_es.domain.games.game import Settlement
from ceelo_es.domain.match import events as e


class TableCashCheck(Struct):
    """Each method returns a description of the problem, or None if the cash adds up."""

    _held: dict[str, int] = {}  # This is each player's cash at the table, until they cash out.
    _bets: dict[str, e.SideBetPlaced] = {}

    def settle(self, players: list[str], settlements: Iterable[Settlement]) -> str | None:
        for settlement in settlements:
            at_stake = settlement.stake * settlement.multiple
            gain = {rolls.BANKER: at_stake, rolls.CHALLENGER: -at_stake}.get(settlement.outcome, 0)
            for player, change in (
                (players[settlement.banker], gain),
                (players[settlement.challenger], -gain),
            ):
                self._held[player] += change
                if self._held[player] < 0:
                    return "a seat loses cash that it does not have."
        return None

    def count(self, data: object) -> str | None:
        match data:
            case e.PlayerSeated():
                self._held[data.player] = data.buy_in
            case e.CashedOut():
                held = self._held.pop(data.player)
                if data.amount != held:
                    paid = f"it pays {data.amount:,}"
                    return f"{paid}, but the buy-in and the settlements leave {held:,}."
            case e.SideBetPlaced():
                self._bets[data.bet] = data
            case e.SideBetSettled():
                bet = self._bets.pop(data.bet)
                if data.payout != _payout(bet, data):
                    return f"a payout of {data.payout:,} does not match the bet's odds."
            case e.MatchFinished() | e.MatchCancelled() if self._held or self._bets:
                return (
                    "the match ends with cash still at the table: a seat or a side bet is not "
                    "paid out."
                )
        return None


def _payout(bet: e.SideBetPlaced, settled: e.SideBetSettled) -> int | None:
    to_win, staked = map(int, bet.odds.split("/"))
    won = bet.amount + bet.amount * to_win // staked
    return {"won": won, "lost": 0, "refunded": bet.amount}.get(settled.outcome)
