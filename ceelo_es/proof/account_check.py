"""Checks who starts sessions and deletes accounts, and that a deleted account stays deleted."""

from msgspec import Struct

from ceelo_es.domain.admin.redaction import TextRedacted
from ceelo_es.domain.catalog import describe
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.players import events as e
from ceelo_es.errors import Damaged

_PLAYERS_OWN = (e.SessionStarted, e.SessionEnded, e.IdentityLinked)
_ALSO_OPERATORS = (e.IdentityUnlinked, e.PlayerDeleted)
_NEED_AN_ACCOUNT = (*_PLAYERS_OWN, *_ALSO_OPERATORS, e.TokenReplaced, e.PlayerRenamed)


class AccountCheck(Struct):
    deleted: set[str] = set()

    def follow(self, event: AnyEvent, by_operator: bool) -> None:
        kind, by_owner = type(event.data), event.actor == event.stream
        if kind in _NEED_AN_ACCOUNT and event.stream in self.deleted:
            raise Damaged(f"{describe(event)} changes an account that has been deleted.")
        if kind in _PLAYERS_OWN and not by_owner:
            raise Damaged(f"{describe(event)} was not made by the player whose account it is.")
        if kind in _ALSO_OPERATORS and not (by_owner or by_operator):
            raise Damaged(f"{describe(event)} was made by neither the player nor an operator.")
        if kind is e.PlayerDeleted:
            self.deleted.add(event.stream)
        if kind is e.PlayerErased and event.stream not in self.deleted:
            raise Damaged(f"{describe(event)} erases a player who has not been deleted.")
        if kind is TextRedacted and not by_operator:
            raise Damaged(f"{describe(event)} was not made by an operator.")

    def check_not_deleted(self, event: AnyEvent) -> None:
        """Checks that a deleted player is not the actor of a later command."""
        if event.actor in self.deleted:
            raise Damaged(f"{describe(event)} was made by a player who has been deleted.")
