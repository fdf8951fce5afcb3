"""An independent count of a command's effect on wallets, which shares no code with the ledger."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.wallet_events import CashCredited, CashMoved
from ceelo_es.domain.match import events as e
from ceelo_es.domain.tournament import events as t


class WalletCashCheck(Struct):
    """Checks that wallets gain only what the house, tables, pools and other wallets give up."""

    # This maps each open side bet, keyed by match and bet, to its player.
    _bettors: dict[str, str] = {}
    _bots: set[str] = set()  # These bots are seated now.
    _pools: dict[str, int] = {}  # These are the pools of the unfinished tournaments.

    def unexplained(
        self, steps: Iterable[tuple[object, AnyEvent]], others: Iterable[AnyEvent]
    ) -> int:
        """Returns the first amount that a command creates or destroys, or 0 if there is none."""
        # Amounts are keyed by player. All transfers between wallets share the key "".
        owed: dict[str, int] = defaultdict(int)
        for _, event in steps:
            if change := self._table_payment(event.stream, event.data):
                owed[change[0]] += change[1]
        for event in others:
            data = event.data
            if isinstance(data, CashMoved) and data.kind not in accounts.HOUSE_KINDS:
                owner = "" if data.kind in accounts.BETWEEN_WALLETS else event.stream
                owed[owner] -= data.amount if type(data) is CashCredited else -data.amount
            elif isinstance(data, t.TournamentEventData):
                owner, paid = self._pool_payment(event.stream, data)
                owed[owner] += paid
        return next(filter(None, owed.values()), 0)

    def _pool_payment(self, tournament: str, data: t.TournamentEventData) -> tuple[str, int]:
        """Returns who is paid from the pool, and how much. An entry fee is a negative payment.

        Cash that is left when the tournament ends is owed to no player, so it is unexplained.
        """
        match data:
            case t.PlayerEntered():
                owner, amount = data.player, -data.fee
            case t.EntryRefunded() | t.PrizePaid():
                owner, amount = data.player, data.amount
            case t.TournamentFinished() | t.TournamentCancelled():
                return tournament, self._pools.pop(tournament, 0)
            case _:
                return tournament, 0
        self._pools[tournament] = self._pools.get(tournament, 0) - amount
        return owner, amount

    def _table_payment(self, match: str, data: object) -> tuple[str, int] | None:
        """Returns the player whose wallet a match event should change, and the amount."""
        # This runs for every event of every match, and a `match` statement is slow for a Struct.
        if type(data) is e.PlayerSeated:
            if not data.bot:
                return data.player, -data.buy_in
            self._bots.add(data.player)
        elif type(data) is e.CashedOut:
            if data.player not in self._bots:
                return data.player, data.amount
            self._bots.remove(data.player)
        elif type(data) is e.SideBetPlaced:
            self._bettors[f"{match}|{data.bet}"] = data.player
            return data.player, -data.amount
        elif type(data) is e.SideBetSettled:
            return self._bettors.pop(f"{match}|{data.bet}"), data.payout
        return None
