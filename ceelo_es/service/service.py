"""The one way in: HTTP, the `ceelo` command and the reactors all give commands to `handle`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from ceelo_es import limits, world
from ceelo_es.cash.player import Player
from ceelo_es.errors import Forbidden, Invalid
from ceelo_es.events import Stamp
from ceelo_es.service import idempotency
from ceelo_es.service.callers import PLAYER, Caller, caller_with, holder_id, invalid_token
from ceelo_es.service.commands import Command
from ceelo_es.service.handlers import HANDLERS
from ceelo_es.service.house import House
from ceelo_es.service.idempotency import IdempotencyKey
from ceelo_es.service.reader import Reader
from ceelo_es.service.unit_of_work import Result, UnitOfWork
from ceelo_es.store.keys import Keys, digest_of
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from ceelo_es.store.writer import Transaction, Writer


class Service(Reader):
    def __init__(self, store: Store, keys: Keys, house: House | None = None) -> None:
        super().__init__(store)
        self.store = store
        self.keys = keys
        self.house = house or House()
        self.writer = Writer(store)

    @classmethod
    def open(cls, location: Location, house: House | None = None) -> "Service":
        return cls(*Store.with_keys(location), house)

    def handle(self, caller: Caller, command: Command, key: IdempotencyKey | None = None) -> Result:
        """One command in a commit of its own."""
        with self.group() as group:
            return group.handle(caller, command, key)

    @contextmanager
    def group(self, patience_seconds: float = limits.STORE_WAIT_SECONDS) -> Iterator["Group"]:
        """Holds the write lock, and commits as the block ends.

        No result or refusal may be told to anyone before then: it may rest on an earlier command.
        """
        with self.writer.transaction(patience_seconds) as transaction:
            yield Group(self, transaction)

    def identify(self, token: str) -> Caller:
        """Whose the token is, as the store has it now."""
        id = holder_id(token)
        caller = caller_with(digest_of(token), self.store.find(id)) if id else None
        if caller is None:
            raise invalid_token()
        return caller

    def recognise(self, token: str) -> Caller | None:
        """The same from memory, which may be behind. That will do for a command: see `_holder`."""
        id = holder_id(token)
        return caller_with(digest_of(token), self.store.recall(id)) if id else None


class Group(Reader):
    """Commands that share one commit. Each sees the state that the last one left."""

    def __init__(self, service: Service, transaction: Transaction) -> None:
        super().__init__(transaction)
        self._service = service
        self._transaction = transaction

    def handle(self, caller: Caller, command: Command, key: IdempotencyKey | None = None) -> Result:
        """Decides under the write lock, so there is never a version conflict to retry."""
        caller = self._holder(caller)
        result = self._repeated(caller, key) or self._decided(caller, command, key)
        result.names = self.names(id for it in result.aggregates.values() for id in it.people())
        return result

    def expect(self, keys: Iterable[IdempotencyKey]) -> None:
        """Looks up in one query the keys of commands that are about to be handled."""
        self._transaction.read_receipts(key.key for key in keys)

    def _holder(self, caller: Caller) -> Caller:
        """A token is checked again under the lock, so that one just revoked does nothing."""
        if caller.token_digest is None:
            return caller
        present = caller_with(caller.token_digest, self._transaction.find(caller.id))
        if present is None:
            raise invalid_token()
        return present

    def _repeated(self, caller: Caller, key: IdempotencyKey | None) -> Result | None:
        if not caller.replaced_by:
            return key and idempotency.first_result(self._transaction, key)
        # A token that replaced itself can repeat that one request, if its key is a secret too.
        with suppress(Invalid):
            first = key and key.is_secret and idempotency.first_result(self._transaction, key)
            if first and first.events[0].command == caller.replaced_by:
                return first
        raise invalid_token()

    def _decided(self, caller: Caller, command: Command, key: IdempotencyKey | None) -> Result:
        caller.require(command.roles)
        if caller.role == PLAYER and self.load(Player, caller.id).suspended:
            raise Forbidden("suspended", "This player is suspended. Ask the operator.")
        transaction, service = self._transaction, self._service
        stamp = Stamp(world.random_id(), transaction.now(), caller.actor)
        work = UnitOfWork(transaction, service.keys, service.house, caller, stamp)
        HANDLERS[type(command)](work, command)
        result = work.finish()
        if key:
            idempotency.keep(transaction, key, result)
        return result
