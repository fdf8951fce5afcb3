"""The Python client for a Ceelo server.

These names are public, and docs/reference/python.md describes them.
"""

from ceelo_es.client.client import Client
from ceelo_es.client.match_tracker import NotSigned
from ceelo_es.client.responses import (
    Case,
    Deletion,
    Dispute,
    Entrant,
    Event,
    Evidence,
    FeedItem,
    FeedPage,
    Identity,
    IdleSeat,
    LoggedEvent,
    LogPage,
    Match,
    Note,
    Offer,
    Pairing,
    Prize,
    Reversal,
    Seat,
    Session,
    SideBet,
    StaffMember,
    TopUp,
    Tournament,
    Turn,
    Wallet,
)
from ceelo_es.client.transport import Refused, Unreachable
from ceelo_es.domain.games.listing import Game

__all__ = [
    "Case",
    "Client",
    "Deletion",
    "Dispute",
    "Entrant",
    "Event",
    "Evidence",
    "FeedItem",
    "FeedPage",
    "Game",
    "Identity",
    "IdleSeat",
    "LogPage",
    "LoggedEvent",
    "Match",
    "NotSigned",
    "Note",
    "Offer",
    "Pairing",
    "Prize",
    "Refused",
    "Reversal",
    "Seat",
    "Session",
    "SideBet",
    "StaffMember",
    "TopUp",
    "Tournament",
    "Turn",
    "Unreachable",
    "Wallet",
]
