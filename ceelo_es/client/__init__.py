"""The Python client for a Ceelo server.

These names are public, and docs/reference/python.md describes them.
"""

from ceelo_es.client.client import Client
from ceelo_es.client.match_tracker import NotSigned
from ceelo_es.client.responses import (
    Deletion,
    Entrant,
    Event,
    FeedItem,
    FeedPage,
    Match,
    Pairing,
    Prize,
    Seat,
    Session,
    Tournament,
    Turn,
    Wallet,
)
from ceelo_es.client.transport import Refused, Unreachable
from ceelo_es.domain.games.listing import Game

__all__ = [
    "Client",
    "Deletion",
    "Entrant",
    "Event",
    "FeedItem",
    "FeedPage",
    "Game",
    "Match",
    "NotSigned",
    "Pairing",
    "Prize",
    "Refused",
    "Seat",
    "Session",
    "Tournament",
    "Turn",
    "Unreachable",
    "Wallet",
]
