"""Read-only access to aggregates, names and text. It needs none of the server's keys."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from ceelo_es.domain.events import Aggregate, AnyEvent
from ceelo_es.domain.ids import bot_name, is_bot
from ceelo_es.domain.players.quoting import UNKNOWN
from ceelo_es.domain.texts import LoggedText, ShownTexts
from ceelo_es.store.store import Store, of_kind
from ceelo_es.store.writer import Transaction

A = TypeVar("A", bound=Aggregate)


class Reader:
    def __init__(self, source: Store | Transaction) -> None:
        self.source = source
        self._store = source if isinstance(source, Store) else source.store

    def load(self, kind: type[A], id: str) -> A:
        return of_kind(kind, id, self.source.find(id))

    def names(self, players: Iterable[str]) -> dict[str, str]:
        """Returns the current name of each player and bot, by id."""
        wanted = set(players)
        names = self.source.names_of([player for player in wanted if not is_bot(player)])
        for player in wanted.difference(names):
            names[player] = bot_name(player) if is_bot(player) else UNKNOWN
        return names

    def texts(self, wanted: Iterable[LoggedText]) -> ShownTexts:
        return self._store.texts.read(wanted)

    def events_for_view(self, events: Sequence[AnyEvent]) -> Sequence[AnyEvent]:
        """Returns the events with each text in place of its reference."""
        if texts := [text for event in events if (text := event.text())]:
            shown = self.texts(texts)
            return [event.with_text(shown) for event in events]
        return events

    def load_for_view(self, kind: type[A], id: str) -> A:
        return self.for_view(self.load(kind, id))

    def for_view(self, aggregate: A) -> A:
        """Returns the aggregate with each text in place of its reference."""
        return aggregate.with_text(self.texts(aggregate.texts()))
