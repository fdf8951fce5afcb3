"""A second count of what one command does to wallets, which shares no code with the first."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from ceelo_es.cash import accounts
from ceelo_es.cash.player import CashCredited, CashMoved
from ceelo_es.events import AnyEvent
from ceelo_es.match import events as e


class WalletCount(Struct):
    """Apart from the house's, wallets may gain only what tables and other wallets give up."""

    _bettors: dict[str, str] = {}  # of the open side bets, by match and bet
    _bots: set[str] = set()  # seated now

    def unexplained(self, at_tables: Iterable[AnyEvent], others: Iterable[AnyEvent]) -> int:
        """The first amount that comes from nowhere, or goes there. 0 if there is none."""
        due: Counter[str] = Counter()  # by player, and under "" for all transfers together
        for event in at_tables:
            if change := self._change(event.stream, event.data):
                due[change[0]] += change[1]
        for event in others:
            fact = event.data
            if isinstance(fact, CashMoved) and fact.kind not in accounts.HOUSE_KINDS:
                whose = "" if fact.kind in accounts.BETWEEN_WALLETS else event.stream
                due[whose] -= fact.amount if type(fact) is CashCredited else -fact.amount
        return next(filter(None, due.values()), 0)

    def _change(self, match: str, fact: object) -> tuple[str, int] | None:
        match fact:
            case e.PlayerSeated(bot=True):
                self._bots.add(fact.player)
            case e.PlayerSeated():
                return fact.player, -fact.buy_in
            case e.CashedOut() if fact.player in self._bots:
                self._bots.remove(fact.player)
            case e.CashedOut():
                return fact.player, fact.amount
            case e.SideBetPlaced():
                self._bettors[f"{match}|{fact.bet}"] = fact.player
                return fact.player, -fact.amount
            case e.SideBetSettled():
                return self._bettors.pop(f"{match}|{fact.bet}"), fact.payout
        return None
