"""The one way in: HTTP, the `ceelo` command and the reactors all give commands to `handle`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from ceelo_es import limits, system
from ceelo_es.application import idempotency
from ceelo_es.application.callers import (
    PLAYER,
    THE_SYSTEM,
    Caller,
    caller_with,
    holder_id,
    invalid_token,
)
from ceelo_es.application.commands import Command, RecordConfiguration, Rename
from ceelo_es.application.handlers.registry import HANDLERS
from ceelo_es.application.house import House
from ceelo_es.application.idempotency import IdempotencyKey
from ceelo_es.application.reader import Reader
from ceelo_es.application.unit_of_work import Result, UnitOfWork
from ceelo_es.domain.admin import configuration
from ceelo_es.domain.events import EventMetadata
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Forbidden, Unauthorized, Unavailable
from ceelo_es.store.keys import Keys, digest_of
from ceelo_es.store.location import Location
from ceelo_es.store.receipts import Receipt
from ceelo_es.store.repository import LongRead
from ceelo_es.store.store import Store
from ceelo_es.store.writer import Transaction, Writer

# A commit that has grown to this takes in no more commands, so that the next need not wait long.
_EVENTS_IN_A_FULL_COMMIT = 400


class Deferred(Exception):
    """The command has changed nothing, and needs a read that is too long for the write lock.

    With the lock free, `read` gives the command's result, or None if it is to be sent again.
    """

    def __init__(self, read: Callable[[], Result | None]) -> None:
        self.read = read


class Bus(Reader):
    def __init__(self, store: Store, keys: Keys, house: House | None = None) -> None:
        super().__init__(store)
        self.store = store
        self.keys = keys
        self.house = house or House()
        self.writer = Writer(store)
        store.continuity.begin(keys.origin)

    @classmethod
    def open(cls, location: Location, house: House | None = None) -> "Bus":
        return cls(*Store.with_keys(location), house)

    def handle(self, caller: Caller, command: Command, key: IdempotencyKey | None = None) -> Result:
        """One command in a commit of its own."""
        while True:
            try:
                with self.group(defer_long_reads=True) as group:
                    result = group.handle(caller, command, key)
                break
            except Deferred as deferred:
                if repeated := deferred.read():
                    return repeated
        if isinstance(command, Rename) and command.forget:
            with suppress(Unavailable):  # a server's background tries again
                self.store.names.scrub()
        return result

    @contextmanager
    def group(
        self, timeout_seconds: float = limits.STORE_WAIT_SECONDS, defer_long_reads: bool = False
    ) -> Iterator["CommandGroup"]:
        """Holds the write lock, and commits as the block ends.

        No result or refusal may be told to anyone before then: it may rest on an earlier command.
        A server's groups are `brief`: rather than read a history, `handle` raises Deferred.
        """
        with self.writer.transaction(timeout_seconds, defer_long_reads) as transaction:
            yield CommandGroup(self, transaction)

    def record_configuration(self) -> None:
        """As a server starts. With nothing new to say it takes no lock, and needs no room."""
        if (
            configuration.current_values(self.store.find(configuration.STREAM))
            != self.house.configured
        ):
            self.handle(THE_SYSTEM, RecordConfiguration())

    def identify(self, token: str, member: str | None = None) -> Caller:
        """Whose the token is, as the store has it now. A club's may act for a `member`."""
        return caller_with(self.store.find, holder_id(token), digest_of(token), member)

    def identify_from_cache(self, token: str, member: str | None = None) -> Caller | None:
        """The same from memory, which may be behind. That will do for a command: see `_holder`."""
        with suppress(Unauthorized, Forbidden):
            recall = self.store.repository.get_cached
            return caller_with(recall, holder_id(token), digest_of(token), member)
        return None


class CommandGroup(Reader):
    """Commands that share one commit. Each sees the state that the last one left."""

    def __init__(self, bus: Bus, transaction: Transaction) -> None:
        super().__init__(transaction)
        self._service = bus
        self._transaction = transaction
        self._keyed: dict[bytes, tuple[Receipt, Result]] = {}  # of this commit's own commands

    @property
    def is_full(self) -> bool:
        return self._transaction.size >= _EVENTS_IN_A_FULL_COMMIT

    def handle(self, caller: Caller, command: Command, key: IdempotencyKey | None = None) -> Result:
        """Decides under the write lock, so there is never a version conflict to retry."""
        try:
            caller = self._holder(caller)
            return self._repeated(caller, key) or self._decided(caller, command, key)
        except LongRead as long:
            raise Deferred(partial(_load, self._service.store, long.id)) from None

    def expect(self, keys: Iterable[IdempotencyKey]) -> None:
        """Looks up in one query the keys of commands that are about to be handled."""
        self._transaction.read_receipts(key.key for key in keys)

    def _holder(self, caller: Caller) -> Caller:
        """A token is checked again under the lock, so that one just revoked does nothing."""
        if caller.token_digest is None:
            return caller
        holder, member = (caller.club, caller.id) if caller.club else (caller.id, None)
        return caller_with(self._transaction.find, holder, caller.token_digest, member)

    def _repeated(self, caller: Caller, key: IdempotencyKey | None) -> Result | None:
        receipt, result = self._first_under(key) if key else (None, None)
        is_same = bool(key and receipt and receipt.request == key.request)
        # A token that replaced itself can repeat that one request, if its key is a secret too.
        if caller.replaced_by and not (is_same and key and key.is_secret):
            raise invalid_token()
        if receipt is None:
            return None
        if not is_same:
            raise idempotency.reused()

        def read() -> Result:
            first = result or idempotency.first_result(self._service.store, receipt)
            if caller.replaced_by not in (None, first.events[0].command):
                raise invalid_token()
            return first if result else _with_names(self._service, first)

        if result is None and self._transaction.defer_long_reads:
            raise Deferred(read)
        return read()

    def _first_under(self, key: IdempotencyKey) -> tuple[Receipt | None, Result | None]:
        return self._keyed.get(key.key) or (self._transaction.receipt(key.key), None)

    def _decided(self, caller: Caller, command: Command, key: IdempotencyKey | None) -> Result:
        caller.require(command.roles)
        suspended = caller.role == PLAYER and self.load(Player, caller.id).suspended
        if suspended and not command.while_suspended:
            raise Forbidden("suspended", "This player is suspended. To appeal, open a dispute.")
        transaction, bus = self._transaction, self._service
        metadata = EventMetadata(system.random_id(), transaction.now(), caller.actor)
        work = UnitOfWork(transaction, bus.keys, bus.house, caller, metadata)
        HANDLERS[type(command)](work, command)
        result = _with_names(self, work.finish())
        if key:
            receipt = idempotency.receipt_for(key, result)
            transaction.add_receipt(key.key, receipt)
            self._keyed[key.key] = receipt, result
        return result


def _with_names(reader: Reader, result: Result) -> Result:
    result.names = reader.names(id for it in result.aggregates.values() for id in it.people())
    return result


def _load(store: Store, id: str) -> None:
    store.find(id)
