"""The command bus. HTTP, the socket, the CLI and the background processes all send to it.

Authorization, idempotency and retries live here, so those ways in cannot differ.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

from ceelo_es import limits, system
from ceelo_es.application import idempotency
from ceelo_es.application.callers import (
    PLAYER,
    THE_SYSTEM,
    Caller,
    Find,
    caller_with,
    holder_id,
)
from ceelo_es.application.commands import Command, RecordConfiguration
from ceelo_es.application.handlers.registry import HANDLERS
from ceelo_es.application.house import House
from ceelo_es.application.idempotency import IdempotencyKey
from ceelo_es.application.reader import Reader
from ceelo_es.application.result import Result
from ceelo_es.application.tokens import token_of_repeat
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.events import EventMetadata
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Forbidden, Refusal, Stale, Unauthorized
from ceelo_es.store.keyring import Keyring
from ceelo_es.store.keys import Keys, digest_of
from ceelo_es.store.location import Location
from ceelo_es.store.receipts import Receipt
from ceelo_es.store.repository import LongRead
from ceelo_es.store.store import Store
from ceelo_es.store.writer import Transaction, Writer

# A commit of this many events takes in no more commands, so that the next need not wait long.
_EVENTS_IN_A_FULL_COMMIT = 400

T = TypeVar("T")


class Envelope(NamedTuple):
    """A command, with who sends it and under which idempotency key."""

    caller: Caller
    command: Command
    key: IdempotencyKey | None = None


class Deferred(Exception):
    """The command has changed nothing, and needs a read that is too long for the write lock.

    Once the lock is free, `read` returns the command's result, or None if it must be sent again.
    """

    def __init__(self, read: Callable[[], Result | None]) -> None:
        self.read = read


class Committer(Protocol):
    """Decides where the bus's blocking work is done. The server keeps it off the event loop."""

    def commit(self, envelope: Envelope) -> Result:
        """Handles the command in a group, and returns once that is durable."""

    def read(self, work: Callable[[], T]) -> T: ...


class Bus:
    def __init__(self, store: Store, keys: Keys, house: House | None = None) -> None:
        self.store = store
        self.keyring = Keyring(store, keys)
        self.house = house or House()
        self.writer = Writer(store, self.keyring)
        store.continuity.begin(keys.origin)

    @classmethod
    def open(cls, location: Location, house: House | None = None) -> "Bus":
        """Opens the store and upgrades it. A missing store is created."""
        return cls(*Store.with_keys(location), house)

    @classmethod
    def open_existing(cls, location: Location) -> "Bus":
        Store.existing(location).close()
        return cls.open(location)

    def handle(
        self,
        caller: Caller,
        command: Command,
        key: IdempotencyKey | None = None,
        committer: Committer | None = None,
    ) -> Result:
        """Returns once the command is durable. By default it commits alone, on this thread."""
        envelope, committer = Envelope(caller, command, key), committer or _OnThisThread(self)
        while True:
            try:
                return committer.commit(envelope)
            except Deferred as deferred:
                read = deferred.read
            if first_result := committer.read(read):
                return first_result

    @contextmanager
    def group(
        self, timeout_seconds: float = limits.STORE_WAIT_SECONDS, defer_long_reads: bool = False
    ) -> Iterator["CommandGroup"]:
        """Holds the write lock, and commits when the block ends.

        Nobody may hear of a result or a refusal before then, since it may rest on an earlier
        command of the group. With `defer_long_reads`, a command that would read a long history
        raises Deferred instead.
        """
        with self.writer.transaction(timeout_seconds, defer_long_reads) as transaction:
            yield CommandGroup(self, transaction)

    def record_configuration(self) -> None:
        """Records the house's settings if they have changed. Otherwise it takes no lock."""
        if self.house.unrecorded(self.store.find, self.keyring.last_known):
            self.handle(THE_SYSTEM, RecordConfiguration())

    def identify(self, token: str, member: str | None = None) -> Caller:
        """Looks up the token's holder in the store. A club's token may act for a `member`."""
        return caller_with(self.store.find, holder_id(token), digest_of(token), member)

    def identify_from_cache(self, token: str, member: str | None = None) -> Caller | None:
        """Looks up the token's holder in the cache, which may be stale."""
        with suppress(Unauthorized, Forbidden):
            find = self.store.repository.get_cached
            return caller_with(find, holder_id(token), digest_of(token), member)
        return None

    def check_token(self, caller: Caller) -> None:
        """Raises an error if the caller's token or account has ended since they were identified."""
        if _identify_again(caller, self.store.find).ended_by:
            raise caller.ended_error()


class _OnThisThread(NamedTuple):
    bus: Bus

    def commit(self, envelope: Envelope) -> Result:
        with self.bus.group(defer_long_reads=True) as group:
            group.prefetch([envelope])
            try:
                return group.handle(*envelope)
            except (Refusal, Stale) as error:
                refusal = error  # The group still commits, since it may have recorded the refusal.
        raise refusal

    def read(self, work: Callable[[], T]) -> T:
        return work()


class CommandGroup(Reader):
    """Commands that share one commit. Each sees the state that the one before it left."""

    def __init__(self, bus: Bus, transaction: Transaction) -> None:
        super().__init__(transaction)
        self._bus = bus
        self._transaction = transaction
        self.keys = transaction.keys
        self._uncommitted_receipts: dict[bytes, tuple[Receipt, Result]] = {}

    @property
    def is_full(self) -> bool:
        return self._transaction.size >= _EVENTS_IN_A_FULL_COMMIT

    def handle(self, caller: Caller, command: Command, key: IdempotencyKey | None = None) -> Result:
        """Decides under the write lock, so there is never a version conflict to retry."""
        try:
            # The token is checked again here, so that one that was just revoked does nothing.
            caller = _identify_again(caller, self._transaction.find)
            return self._result_of_repeat(caller, key) or self._decide(caller, command, key)
        except LongRead as long_read:
            raise Deferred(partial(_warm_cache, self._bus.store, long_read.id)) from None

    def prefetch(self, envelopes: Sequence[Envelope]) -> None:
        """Reads together what these commands will need, since each query may cross a network."""
        streams = set[str]()
        for caller, command, _ in envelopes:
            streams.update(command.streams())
            if caller.token_digest:
                streams.update(filter(None, (caller.id, caller.club)))
        self._transaction.prefetch(streams, [it.key.key for it in envelopes if it.key])

    def _result_of_repeat(self, caller: Caller, key: IdempotencyKey | None) -> Result | None:
        """Returns the first result under this key, or None if the key is new."""
        receipt, result = self._find_receipt(key) if key else (None, None)
        is_same_request = bool(key and receipt and receipt.request == key.request)
        # A token that ended itself can repeat that one request, if its key is a secret too.
        if caller.ended_by and not (is_same_request and key and (key.is_secret or caller.club)):
            raise caller.ended_error()
        if receipt is None:
            return None
        if not is_same_request:
            raise idempotency.reused()

        def read() -> Result:
            store = self._bus.store
            first = result or idempotency.first_result(store, receipt)
            if caller.ended_by not in (None, first.events[0].command):
                raise caller.ended_error()
            if result:
                return result
            assert key
            first.token = token_of_repeat(self.keys, first.events[0], key)
            return _prepare_for_view(Reader(store), first)

        if result is None and self._transaction.defer_long_reads:
            raise Deferred(read)
        return read()

    def _find_receipt(self, key: IdempotencyKey) -> tuple[Receipt | None, Result | None]:
        """Only a command of this same group has its result at hand."""
        return self._uncommitted_receipts.get(key.key) or (self._transaction.receipt(key.key), None)

    def _decide(self, caller: Caller, command: Command, key: IdempotencyKey | None) -> Result:
        caller.require(command.roles)
        is_suspended = caller.role == PLAYER and self.load(Player, caller.id).suspended
        if is_suspended and not command.while_suspended:
            raise Forbidden("suspended", "This player is suspended. To appeal, open a dispute.")
        transaction, bus = self._transaction, self._bus
        metadata = EventMetadata(system.random_id(), transaction.now(), caller.actor)
        work = UnitOfWork(transaction, bus.house, caller, metadata, key)
        HANDLERS[type(command)](work, command)
        result = _prepare_for_view(self, work.finish())
        if key:
            receipt = idempotency.receipt_for(key, result)
            transaction.add_receipt(key.key, receipt)
            self._uncommitted_receipts[key.key] = receipt, result
        return result


def _identify_again(caller: Caller, find: Find) -> Caller:
    if caller.token_digest is None:  # The caller is anonymous, or is inside this process.
        return caller
    holder, member = (caller.club, caller.id) if caller.club else (caller.id, None)
    return caller_with(find, holder, caller.token_digest, member)


def _prepare_for_view(reader: Reader, result: Result) -> Result:
    """Adds the names and the text, so that serializing the result needs no query."""
    aggregates = result.aggregates.values()
    result.names = reader.names(id for it in aggregates for id in it.people())
    texts = [text for event in result.events if (text := event.text())]
    if texts := texts + [text for it in aggregates for text in it.texts()]:
        shown = reader.texts(texts)
        result.events = [event.with_text(shown) for event in result.events]
        result.aggregates = {it.id: it.with_text(shown) for it in aggregates}
    return result


def _warm_cache(store: Store, id: str) -> None:
    store.find(id)
