"""A client of any Ceelo server. docs/clients.md is its guide. These names are public."""

from ceelo_es.client.client import Client
from ceelo_es.client.following import NotSigned
from ceelo_es.client.replies import Event, FeedItem, FeedPage, Match, Seat, Turn, Wallet
from ceelo_es.client.transport import Refused, Unreachable

__all__ = [
    "Client",
    "Event",
    "FeedItem",
    "FeedPage",
    "Match",
    "NotSigned",
    "Refused",
    "Seat",
    "Turn",
    "Unreachable",
    "Wallet",
]
