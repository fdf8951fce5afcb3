"""A second count of what one command does to wallets, which shares no code with the first."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.wallet_events import CashCredited, CashMoved
from ceelo_es.domain.match import events as e
from ceelo_es.domain.tournament import events as t


class WalletCashCheck(Struct):
    """Apart from the house's, wallets gain only what tables, pools and other wallets give up."""

    _bettors: dict[str, str] = {}  # of the open side bets, by match and bet
    _bots: set[str] = set()  # seated now
    _pools: dict[str, int] = {}  # of the unfinished tournaments

    def unexplained(self, at_tables: Iterable[AnyEvent], others: Iterable[AnyEvent]) -> int:
        """The first amount that comes from nowhere, or goes there. 0 if there is none."""
        due: dict[str, int] = defaultdict(int)  # by player, and under "" for all transfers
        for event in at_tables:
            if change := self._change(event.stream, event.data):
                due[change[0]] += change[1]
        for event in others:
            fact = event.data
            if isinstance(fact, CashMoved) and fact.kind not in accounts.HOUSE_KINDS:
                whose = "" if fact.kind in accounts.BETWEEN_WALLETS else event.stream
                due[whose] -= fact.amount if type(fact) is CashCredited else -fact.amount
            elif isinstance(fact, t.TournamentEventData):
                whose, given_up = self._from_pool(event.stream, fact)
                due[whose] += given_up
        return next(filter(None, due.values()), 0)

    def _from_pool(self, tournament: str, fact: t.TournamentEventData) -> tuple[str, int]:
        """What is left as it ends is given up to nobody, and so is unexplained."""
        match fact:
            case t.PlayerEntered():
                whose, amount = fact.player, -fact.fee
            case t.EntryRefunded() | t.PrizePaid():
                whose, amount = fact.player, fact.amount
            case t.TournamentFinished() | t.TournamentCancelled():
                return tournament, self._pools.pop(tournament, 0)
            case _:
                return tournament, 0
        self._pools[tournament] = self._pools.get(tournament, 0) - amount
        return whose, amount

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
