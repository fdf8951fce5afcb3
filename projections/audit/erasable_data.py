"""Checks the names, text and identities that are stored outside the log against their events.

A running server may rename, redact or erase while the audit reads. So a row that the audited events
do not explain is looked up in the store's later events before it counts as damage.
"""

from collections import defaultdict

from ceelo_es.domain.admin.redaction import TextRedacted
from ceelo_es.domain.catalog import describe
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.players.events import (
    IdentityLinked,
    IdentityUnlinked,
    PlayerDeleted,
    PlayerErased,
    PlayerRegistered,
    PlayerRenamed,
)
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Damaged
from ceelo_es.store.names import IS_CURRENT, salted_digest
from ceelo_es.store.store import Store

_TEXTS_PER_QUERY = 256


class ErasableDataCheck:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._naming_events: dict[str, AnyEvent] = {}  # The latest one of each player.
        self._erasures: dict[str, AnyEvent] = {}  # These are keyed by stream.
        # Each player has the ids of their links so far, with whether each is still in force.
        self._links: dict[str, dict[str, bool]] = defaultdict(dict)
        self._unchecked: list[AnyEvent] = []  # The events whose stored text has not been checked.
        self._first_fault: str | None = None
        self._texts = 0

    def add(self, event: AnyEvent) -> None:
        if type(event.data) in (PlayerRegistered, PlayerRenamed, PlayerErased):
            self._naming_events[event.stream] = event
        if type(event.data) in (PlayerErased, TextRedacted):
            self._erasures[event.stream] = event
        match event.data:
            case IdentityLinked():
                self._links[event.stream][event.command] = True
            case IdentityUnlinked(identity=link):
                self._links[event.stream][link] = False
            case PlayerDeleted():
                self._links[event.stream] = dict.fromkeys(self._links[event.stream], False)
        if (text := event.text()) and text.digest:
            self._unchecked.append(event)
            if len(self._unchecked) == _TEXTS_PER_QUERY:
                self._check_texts()

    def finish(self) -> list[str]:
        """Returns what was checked. Call it once the log itself is known to be sound."""
        self._check_names()
        self._check_texts()
        if self._first_fault:
            raise Damaged(self._first_fault)
        if self._store.texts.exist() or self._erasures:
            self._check_erasures()
            self._check_identities()
        names_match = counted(
            len(self._naming_events), "stored player name matches", "stored player names match"
        )
        lines = [f"{names_match} the name hashes recorded in the log"]
        if self._texts:
            lines.append(
                f"the text of {counted(self._texts, 'event')} matches its hash in the log, or was "
                "erased by a recorded deletion or redaction"
            )
        return lines

    def _check_names(self) -> None:
        """Checks each player's stored name against the digest in their latest naming event."""
        store = self._store
        sql = f"SELECT player, version, salt, name FROM names WHERE {IS_CURRENT} AND player IN"
        rows = {row[0]: row for row in store.db.rows_among(sql, list(self._naming_events))}
        for player, event in self._naming_events.items():
            _, version, salt, name = rows.get(player, (player, event.version, "", "missing"))
            if version > event.version:
                event = next(iter(store.stream(player, version - 1, version)), event)
            if type(event.data) is PlayerErased:
                is_right = name == ""
            else:
                is_right = salted_digest(salt, name) == getattr(event.data, "name_digest", "")
            if not is_right:
                raise Damaged(
                    f"The player's stored name does not match the name hash in {describe(event)}."
                )

    def _check_texts(self) -> None:
        """Only notes a fault, since a changed event is the likelier cause and is found later."""
        store = self._store
        events = {text: event for event in self._unchecked if (text := event.text())}
        self._texts, self._unchecked = self._texts + len(self._unchecked), []
        sql = "SELECT digest, author, salt, text FROM user_texts WHERE digest IN"
        rows = store.db.rows_among(sql, [it.digest for it in events if store.texts.exist()])
        intact = {
            (digest, author)
            for digest, author, salt, text in rows
            if salted_digest(salt, text) == digest
        }
        missing = [it for it in events if (it.digest, it.author) not in intact]
        erased = set(store.texts.erased_among(missing))
        for text in missing:
            if text not in erased and not self._first_fault:
                self._first_fault = (
                    f"The stored text of {describe(events[text])} was changed, or was removed "
                    "with no deletion or redaction."
                )

    def _check_erasures(self) -> None:
        """Checks that the store hides exactly what the log says was erased."""
        store = self._store
        pages = store.db.pages("erased_texts", "id") if store.texts.exist() else ()
        hidden = {id for rows in pages for id, _ in rows}
        for id in self._erasures.keys() - hidden:
            raise Damaged(f"The store has not carried out {describe(self._erasures[id])}.")
        for id in hidden - self._erasures.keys():
            if not self._was_just_erased(id):
                raise Damaged(f"The store hides text under the id {id!r}, which no event erased.")

    def _was_just_erased(self, id: str) -> bool:
        if isinstance(player := self._store.find(id), Player):
            return player.is_erased
        return any(type(it.data) is TextRedacted for it in self._store.stream(id, limit=1))

    def _check_identities(self) -> None:
        """Checks that no identity signs in as a player whose stream does not show that link."""
        for rows in self._store.db.pages("linked_identities", "fingerprint"):
            for _, player, link, *_ in rows:
                if player and not self._is_linked(player, link):
                    raise Damaged(
                        f"The store links an identity to the player {player!r}, but no event does."
                    )

    def _is_linked(self, player: str, link: str) -> bool:
        if link in (links := self._links.get(player, {})):
            return links[link]
        events = self._store.stream(player)
        return any(type(it.data) is IdentityLinked and it.command == link for it in events)
