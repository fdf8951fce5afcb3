"""The names of ledger accounts, and the kinds of movement between them."""

from ceelo_es.domain.ids import is_bot

HOUSE = "house"

STARTING_CASH = "starting_cash"
TOP_UP = "top_up"
GRANT = "grant"
RECLAIM = "reclaim"
COMPENSATION = "compensation"
TRANSFER = "transfer"
BUY_IN = "buy_in"
CASH_OUT = "cash_out"
CONTEST = "contest"
SIDE_BET = "side_bet"
BOT_FUNDING = "bot_funding"
REVERSAL = "reversal"
ENTRY_FEE = "entry_fee"
ENTRY_REFUND = "entry_refund"
PRIZE = "prize"
HOUSE_KINDS = (STARTING_CASH, TOP_UP, GRANT, RECLAIM, COMPENSATION)
BETWEEN_WALLETS = (TRANSFER, REVERSAL)
TABLE_KINDS = (BUY_IN, CASH_OUT, CONTEST, SIDE_BET, BOT_FUNDING)
POOL_KINDS = (ENTRY_FEE, ENTRY_REFUND, PRIZE)
KINDS = (*HOUSE_KINDS, TRANSFER, *TABLE_KINDS, REVERSAL, *POOL_KINDS)


def wallet(player: str) -> str:
    return f"wallet:{player}"


def table(match: str, player: str) -> str:
    """Returns the account of the cash that a player has brought to a match."""
    return f"table:{match}:{player}"


def bets(match: str, player: str) -> str:
    """Returns the account of a player's open side bets on a match."""
    return f"bets:{match}:{player}"


def pool(tournament: str) -> str:
    """Returns the account of a tournament's entry fees."""
    return f"pool:{tournament}"


def is_wallet(account: str) -> bool:
    return account.startswith("wallet:")


def owner_of(account: str) -> str:
    """Returns the id of the account's player or bot, or HOUSE. The house owns every pool."""
    return HOUSE if account.startswith("pool:") else account.rpartition(":")[2]


def party_of(owner: str) -> str:
    """Returns whose row of the statement an owner's cash is in. A bot's is in the house's."""
    return HOUSE if is_bot(owner) else owner


def tournament_of(account: str) -> str | None:
    return account.removeprefix("pool:") if account.startswith("pool:") else None


def match_of(account: str) -> str | None:
    parts = account.split(":")
    return parts[1] if len(parts) == 3 else None
