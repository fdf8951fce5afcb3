"""Describes each event on a player's stream in a sentence."""

from collections.abc import Mapping

from ceelo_es.domain.events import STAFF_PREFIX, AnyEvent
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.wallet_events import CashDebited, CashMoved
from ceelo_es.domain.players import events as p

_DEBIT_SENTENCES = {
    accounts.TRANSFER: "{name} pays {other} {amount:,}.",
    accounts.REVERSAL: "A transfer is reversed: {amount:,} goes back from {name} to {other}.",
    accounts.RECLAIM: "The house takes {amount:,} back from {name}.",
    accounts.BUY_IN: "{name} brings {amount:,} from the wallet to a table.",
    accounts.SIDE_BET: "{name} takes {amount:,} from the wallet for a side bet.",
    accounts.ENTRY_FEE: "{name} pays an entry fee of {amount:,} from the wallet.",
}
_CREDIT_SENTENCES = {
    accounts.TRANSFER: "{name} is paid {amount:,} by {other}.",
    accounts.REVERSAL: "A transfer is reversed: {name} gets {amount:,} back from {other}.",
    accounts.STARTING_CASH: "{name} gets {amount:,} to start with.",
    accounts.TOP_UP: "{name} gets a top-up of {amount:,}.",
    accounts.GRANT: "The house grants {name} {amount:,}.",
    accounts.COMPENSATION: "The house pays {name} {amount:,} in compensation.",
    accounts.CASH_OUT: "{name} brings {amount:,} from a table to the wallet.",
    accounts.SIDE_BET: "{name} gets {amount:,} from a side bet.",
    accounts.ENTRY_REFUND: "An entry fee of {amount:,} comes back to {name}'s wallet.",
    accounts.PRIZE: "A prize of {amount:,} goes to {name}'s wallet.",
}


def named_in(event: AnyEvent) -> list[str]:
    """Returns the ids of the players whose names the event's sentence needs."""
    data = event.data
    has_other = isinstance(data, CashMoved) and data.kind in accounts.BETWEEN_WALLETS
    return [event.stream, *([accounts.owner_of(data.counterparty)] if has_other else [])]


def narrate(event: AnyEvent, names: Mapping[str, str]) -> str:
    """Returns the sentence for an event.

    Memos are omitted, because a user's text must not be mistaken for the server's.
    """
    name, data = names[event.stream], event.data
    match data:
        case CashMoved(kind=accounts.BUY_IN, amount=0):
            return f"{name} sits down at a table with no buy-in."
        case CashMoved(kind=accounts.CASH_OUT, amount=0):
            return f"{name} leaves a table with no cash."
        case CashMoved():
            sentences = _DEBIT_SENTENCES if type(data) is CashDebited else _CREDIT_SENTENCES
            sentence = sentences[data.kind]
            return sentence.format(name=name, other=names[named_in(event)[-1]], amount=data.amount)
        case p.PlayerRegistered():
            return f"{name} registers{' as a member of a club' if data.club else ''}."
        case p.PlayerRenamed() if event.actor == event.stream:
            return f"A player changes their name, and is now called {name}."
        case p.PlayerRenamed():
            return f"An operator renames {name}."
        case p.TokenReplaced():
            by_staff = event.actor.startswith(STAFF_PREFIX)
            return f"The token of {name} is replaced{' by an operator' if by_staff else ''}."
        case p.TokenEnded():
            return f"{name}'s token has ended, because the server replaced its token key."
        case p.SessionStarted():
            how = "by a sign-in with an identity provider" if data.issuer else "for another device"
            return f"A new session of {name} starts, {how}."
        case p.SessionEnded():
            return f"A session of {name} ends."
        case p.IdentityLinked():
            return f"{name} links an account at an identity provider."
        case p.IdentityUnlinked():
            return f"The link from {name} to an account at an identity provider is removed."
        case p.PlayerDeleted():
            return f"The account of {name} is deleted."
        case p.PlayerErased():
            return f"The names and the text of {name} are erased."
        case p.SuspensionChanged():
            return f"{name} is {'suspended' if data.suspended else 'no longer suspended'}."
        case p.RankingChanged():
            return f"{name} is {'back on' if data.ranked else 'taken off'} the scoreboards."
        case p.BlockChanged():
            # A club may show its feed to all its members, so the sentence does not say whom.
            return f"{name} {'blocks' if data.blocked else 'unblocks'} a player."
    raise LookupError(f"a player has no {event.type}")
