"""Runs commands, once each, and tells whose a token is."""

import hmac
from collections.abc import Callable
from typing import NamedTuple

from ceelo_es import world
from ceelo_es.cash.player import Player
from ceelo_es.catalog import fold
from ceelo_es.desk.staff import Staff
from ceelo_es.errors import Forbidden, Invalid, Unauthorized
from ceelo_es.events import STAFF, Stamp
from ceelo_es.service.callers import PLAYER, Caller
from ceelo_es.service.change import Change, Done
from ceelo_es.service.reader import Reader
from ceelo_es.store.keys import Keys, digest_of
from ceelo_es.store.location import Location
from ceelo_es.store.receipts import Receipt, Spans
from ceelo_es.store.store import Store
from ceelo_es.store.writer import Batch, Writer


class Once(NamedTuple):
    """Digests of an idempotency key with its owner, and of the request that it was sent with."""

    key: bytes
    request: bytes


class Service(Reader):
    def __init__(self, store: Store, keys: Keys) -> None:
        super().__init__(store)
        self.keys = keys
        self.writer = Writer(store)

    @classmethod
    def open(cls, location: Location) -> "Service":
        return cls(*Store.with_keys(location))

    @property
    def source(self) -> Store | Batch:
        """Among commands, reads see the ones before them, though they are not yet saved."""
        return self.writer.batch() if self.writer.gathering else self.store

    def run(
        self, caller: Caller, command: Callable[[Change], None], once: Once | None = None
    ) -> Done:
        """Decides under the write lock, so there is never a version conflict to retry."""
        with self.writer.together():
            batch = self.writer.batch()
            if once and (done := self.repeat(once)):
                return done
            if caller.suspended:
                raise Forbidden("suspended", "This player is suspended. Ask the operator.")
            change = Change(batch, self.keys, Stamp(world.random_id(), batch.now(), caller.actor))
            command(change)
            for write in change.on_success:
                write()
            done = change.done
            batch.add(done.events, done.aggregates)
            if once:
                batch.add_receipt(once.key, Receipt(once.request, _spans(done)))
            return done

    def once(self, owner: str, key: str, request: bytes) -> Once:
        """Keyed, since an owner or a request can hold a name that must be forgettable."""
        digest = self.keys.fingerprint(f"key|{len(owner)}|{owner}|{key}".encode())
        return Once(digest, self.keys.fingerprint(b"request|" + digest + request))

    def repeat(self, once: Once) -> Done | None:
        """What the first success under this key caused, if there was one."""
        batch = self.writer.batch()
        receipt = batch.receipt(once.key)
        if receipt is None:
            return None
        if receipt.request != once.request:
            raise Invalid(
                "Idempotency-Key",
                "This key was used with another request. Make a new key for each command.",
                code="idempotency_key_reused",
            )
        return _read_back(batch, receipt.spans)

    def authenticate(self, token: str) -> Caller:
        holder = self._holder_of(token)
        if holder and hmac.compare_digest(holder.token_digest, digest_of(token)):
            if isinstance(holder, Player):
                return Caller(holder.id, PLAYER, holder.id, holder.suspended)
            if not holder.revoked:
                return Caller(holder.id, holder.role, STAFF + holder.name)
        raise Unauthorized("invalid_token", "The token is unknown, replaced or revoked.")

    def replacement_of(self, token: str) -> tuple[str, str] | None:
        """For a player's previous token: his id, and the command that replaced it."""
        holder = self._holder_of(token)
        if isinstance(holder, Player) and holder.former_token:
            digest, command = holder.former_token
            if hmac.compare_digest(digest, digest_of(token)):
                return holder.id, command
        return None

    def _holder_of(self, token: str) -> Player | Staff | None:
        id = token.partition(".")[0]
        holder = (
            self.source.find(id) if len(id) == 36 and id.isascii() and id.isprintable() else None
        )
        return holder if isinstance(holder, Player | Staff) else None


def _spans(done: Done) -> Spans:
    before: dict[str, int] = {}
    for event in done.events:
        before.setdefault(event.stream, event.version - 1)
    return {id: (version, done.aggregates[id].version) for id, version in before.items()}


def _read_back(batch: Batch, spans: Spans) -> Done:
    done = Done([], {})
    for id, (before, after) in spans.items():
        # The store has all of the stream but what this batch has yet to save.
        stored = batch.store.find(id, before) if before else None
        events = batch.stream(id, stored.version if stored else 0, after)
        done.aggregates[id] = fold(stored, events)
        done.events.extend(event for event in events if event.version > before)
    return done
