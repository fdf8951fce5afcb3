"""Read-only access to aggregates and players' names. It needs none of the server's keys."""

from collections.abc import Iterable
from typing import TypeVar

from ceelo_es.domain.events import Aggregate
from ceelo_es.domain.ids import bot_name, is_bot
from ceelo_es.domain.players.quoting import UNKNOWN
from ceelo_es.store.store import Store, of_kind
from ceelo_es.store.writer import Transaction

A = TypeVar("A", bound=Aggregate)


class Reader:
    def __init__(self, source: Store | Transaction) -> None:
        self.source = source

    def load(self, kind: type[A], id: str) -> A:
        return of_kind(kind, id, self.source.find(id))

    def names(self, players: Iterable[str]) -> dict[str, str]:
        """Returns the current name of each player and bot, by id."""
        wanted = set(players)
        names = self.source.names_of([player for player in wanted if not is_bot(player)])
        for player in wanted.difference(names):
            names[player] = bot_name(player) if is_bot(player) else UNKNOWN
        return names
