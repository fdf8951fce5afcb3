"""A client of any Ceelo server. docs/clients.md is its guide. These names are public."""

from ceelo_es.client.client import Client
from ceelo_es.client.match_tracker import NotSigned
from ceelo_es.client.replies import (
    Entrant,
    Event,
    FeedItem,
    FeedPage,
    Match,
    Pairing,
    Prize,
    Seat,
    Tournament,
    Turn,
    Wallet,
)
from ceelo_es.client.transport import Refused, Unreachable

__all__ = [
    "Client",
    "Entrant",
    "Event",
    "FeedItem",
    "FeedPage",
    "Match",
    "NotSigned",
    "Pairing",
    "Prize",
    "Refused",
    "Seat",
    "Tournament",
    "Turn",
    "Unreachable",
    "Wallet",
]
