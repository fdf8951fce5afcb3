"""Derives the movements of cash from events. Wallets, the ledger and the audit all use this."""

from functools import cache

from msgspec import Struct

from ceelo_es.domain.events import AnyEvent, Event
from ceelo_es.domain.games import rolls
from ceelo_es.domain.games.game import Settlement
from ceelo_es.domain.games.table import Settling
from ceelo_es.domain.ids import derived_id
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.accounts import HOUSE, bets, pool, table, wallet
from ceelo_es.domain.ledger.reversal import TransferReversed, reversal_id
from ceelo_es.domain.ledger.wallet_events import CashCredited, CashDebited, CashMoved
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.tournament.events import EntryRefunded, PlayerEntered, PrizePaid

MOVES_TABLE_CASH = (Settling, e.PlayerSeated, e.CashedOut, e.SideBetPlaced, e.SideBetSettled)
MOVES_POOL_CASH = (PlayerEntered, EntryRefunded, PrizePaid)


class Movement(Struct, frozen=True, gc=False):
    """An amount of cash that moves from the account `source` to the account `target`."""

    id: str
    source: str
    target: str
    amount: int
    kind: str
    match: str | None = None
    memo: str | None = None

    @property
    def payer(self) -> str:
        return accounts.owner_of(self.source)

    @property
    def payee(self) -> str:
        return accounts.owner_of(self.target)

    def wallet_sides(self) -> list[tuple[str, CashMoved]]:
        """Returns the player id and the event to record for each wallet in the movement."""
        return [
            (
                accounts.owner_of(account),
                event_type(self.id, self.kind, other, self.amount, self.match, self.memo),
            )
            for account, other, event_type in (
                (self.source, self.target, CashDebited),
                (self.target, self.source, CashCredited),
            )
            if accounts.is_wallet(account)
        ]


def at_table(match: Match, event: AnyEvent) -> list[Movement]:
    """Returns the movements that a match's event causes.

    `match` is the state just before the event. A buy-in or a cash-out may have an amount of 0.
    """
    event_type: type = type(event.data)
    if not _moves_table_cash(event_type):
        return []
    return [
        Movement(derived_id(f"{match.id}|{event.version}|{leg}"), *movement, match.id)
        for leg, movement in enumerate(_table_legs(match, event.data))
    ]


@cache
def _moves_table_cash(event_type: type) -> bool:
    """The answer is cached, because most events move no cash and this test is slow for a Struct."""
    return issubclass(event_type, MOVES_TABLE_CASH)


def of_pool(event: AnyEvent) -> list[Movement]:
    """Returns the movements that a tournament's event causes, if any."""
    data, account = event.data, pool(event.stream)
    match data:
        case PlayerEntered() if data.fee:
            leg = wallet(data.player), account, data.fee, accounts.ENTRY_FEE
        case EntryRefunded():
            leg = account, wallet(data.player), data.amount, accounts.ENTRY_REFUND
        case PrizePaid():
            leg = account, wallet(data.player), data.amount, accounts.PRIZE
        case _:
            return []
    return [Movement(derived_id(f"{event.stream}|{event.version}|0"), *leg)]


def of_wallet(event: Event[CashMoved]) -> Movement:
    """Returns the movement that a wallet's debit or credit is one side of."""
    data, ends = event.data, (wallet(event.stream), event.data.counterparty)
    source, target = ends if type(data) is CashDebited else ends[::-1]
    return Movement(data.movement, source, target, data.amount, data.kind, data.match, data.memo)


def of_reversal(data: TransferReversed) -> Movement:
    ends = wallet(data.payee), wallet(data.payer)
    return Movement(
        reversal_id(data.transfer), *ends, data.amount, accounts.REVERSAL, memo=data.memo
    )


def of_deleted_wallet(player: str, version: int, balance: int) -> Movement:
    """Returns the movement that empties a deleted player's wallet, at a version of their stream."""
    id = derived_id(f"{player}|{version}|0")
    return Movement(id, wallet(player), HOUSE, balance, accounts.RECLAIM)


def _table_legs(match: Match, data: object) -> list[tuple[str, str, int, str]]:
    """Returns the source, target, amount and kind of each movement that the event causes."""
    id = match.id
    match data:
        case Settling():
            settlements = match.game.settlements(match, data)
            return [_loser_pays(match, each) for each in settlements if each.outcome != rolls.PUSH]
        case e.PlayerSeated(bot=True):
            return [(HOUSE, table(id, data.player), data.buy_in, accounts.BOT_FUNDING)]
        case e.PlayerSeated():
            return [(wallet(data.player), table(id, data.player), data.buy_in, accounts.BUY_IN)]
        case e.CashedOut():
            destination = HOUSE if match.seats[data.seat].bot else wallet(data.player)
            return [(table(id, data.player), destination, data.amount, accounts.CASH_OUT)]
        case e.SideBetPlaced():
            return [(wallet(data.player), bets(id, data.player), data.amount, accounts.SIDE_BET)]
        case e.SideBetSettled():
            bet = match.side_bet(data.bet)
            account, gain = bets(id, bet.player), data.payout - bet.amount
            legs = (
                (HOUSE, account, gain),
                (account, HOUSE, -gain),
                (account, wallet(bet.player), data.payout),
            )
            return [(*leg, accounts.SIDE_BET) for leg in legs if leg[2] > 0]
    return []


def _loser_pays(match: Match, settlement: Settlement) -> tuple[str, str, int, str]:
    banker = table(match.id, match.seats[settlement.banker].player)
    challenger = table(match.id, match.seats[settlement.challenger].player)
    if settlement.outcome == rolls.BANKER:
        return challenger, banker, settlement.amount, accounts.CONTEST
    return banker, challenger, settlement.amount, accounts.CONTEST
