"""The cash that an event moves. Wallets, the ledger and the audit all read it from here."""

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
        """The event that each player whose wallet it touches must record."""
        return [
            (
                accounts.owner_of(account),
                side(self.id, self.kind, other, self.amount, self.match, self.memo),
            )
            for account, other, side in (
                (self.source, self.target, CashDebited),
                (self.target, self.source, CashCredited),
            )
            if accounts.is_wallet(account)
        ]


def at_table(match: Match, event: AnyEvent) -> list[Movement]:
    """`match` is the state just before the event. A seating or a cash-out may move 0."""
    if not isinstance(event.data, MOVES_TABLE_CASH):
        return []
    return [
        Movement(derived_id(f"{match.id}|{event.version}|{leg}"), *movement, match.id)
        for leg, movement in enumerate(_legs(match, event.data))
    ]


def of_pool(event: AnyEvent) -> list[Movement]:
    """What an event of a tournament moves, if anything."""
    fact, held = event.data, pool(event.stream)
    match fact:
        case PlayerEntered() if fact.fee:
            leg = wallet(fact.player), held, fact.fee, accounts.ENTRY_FEE
        case EntryRefunded():
            leg = held, wallet(fact.player), fact.amount, accounts.ENTRY_REFUND
        case PrizePaid():
            leg = held, wallet(fact.player), fact.amount, accounts.PRIZE
        case _:
            return []
    return [Movement(derived_id(f"{event.stream}|{event.version}|0"), *leg)]


def of_wallet(event: Event[CashMoved]) -> Movement:
    """The movement of which this event is one side."""
    fact, ends = event.data, (wallet(event.stream), event.data.counterparty)
    source, target = ends if type(fact) is CashDebited else ends[::-1]
    return Movement(fact.movement, source, target, fact.amount, fact.kind, fact.match, fact.memo)


def of_reversal(fact: TransferReversed) -> Movement:
    ends = wallet(fact.payee), wallet(fact.payer)
    return Movement(
        reversal_id(fact.transfer), *ends, fact.amount, accounts.REVERSAL, memo=fact.memo
    )


def _legs(match: Match, fact: object) -> list[tuple[str, str, int, str]]:
    id = match.id
    match fact:
        case Settling():
            settled = match.game.settlements(match, fact)
            return [_loser_pays(match, it) for it in settled if it.outcome != rolls.PUSH]
        case e.PlayerSeated(bot=True):
            return [(HOUSE, table(id, fact.player), fact.buy_in, accounts.BOT_FUNDING)]
        case e.PlayerSeated():
            return [(wallet(fact.player), table(id, fact.player), fact.buy_in, accounts.BUY_IN)]
        case e.CashedOut():
            home = HOUSE if match.seats[fact.seat].bot else wallet(fact.player)
            return [(table(id, fact.player), home, fact.amount, accounts.CASH_OUT)]
        case e.SideBetPlaced():
            return [(wallet(fact.player), bets(id, fact.player), fact.amount, accounts.SIDE_BET)]
        case e.SideBetSettled():
            bet = match.side_bet(fact.bet)
            held, gain = bets(id, bet.player), fact.payout - bet.amount
            legs = (
                (HOUSE, held, gain),
                (held, HOUSE, -gain),
                (held, wallet(bet.player), fact.payout),
            )
            return [(*leg, accounts.SIDE_BET) for leg in legs if leg[2] > 0]
    return []


def _loser_pays(match: Match, settled: Settlement) -> tuple[str, str, int, str]:
    banker = table(match.id, match.seats[settled.banker].player)
    challenger = table(match.id, match.seats[settled.challenger].player)
    if settled.outcome == rolls.BANKER:
        return challenger, banker, settled.stake, accounts.CONTEST
    return banker, challenger, settled.stake, accounts.CONTEST
