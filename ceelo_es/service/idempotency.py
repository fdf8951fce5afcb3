"""Idempotency keys: a command that is sent again gets its first result, and has no effect."""

from typing import NamedTuple

from ceelo_es.catalog import fold
from ceelo_es.errors import Invalid
from ceelo_es.service.unit_of_work import Result
from ceelo_es.store.keys import Keys
from ceelo_es.store.receipts import Receipt
from ceelo_es.store.writer import Transaction

# A key this long cannot be guessed, so it may stand in for a token.
SECRET_CHARACTERS = 32


class IdempotencyKey(NamedTuple):
    """Digests of a key with its owner, and of the request that it was sent with."""

    key: bytes
    request: bytes
    is_secret: bool

    @classmethod
    def of(cls, keys: Keys, owner: str, key: str, request: bytes) -> "IdempotencyKey":
        """The digests are keyed, since an owner or a request can hold a name to be forgotten."""
        digest = keys.fingerprint(f"key|{len(owner)}|{owner}|{key}".encode())
        asked = keys.fingerprint(b"request|" + digest + request)
        return cls(digest, asked, len(key) >= SECRET_CHARACTERS)


def keep(transaction: Transaction, key: IdempotencyKey, result: Result) -> None:
    before: dict[str, int] = {}
    for event in result.events:
        before.setdefault(event.stream, event.version - 1)
    spans = {id: (version, result.aggregates[id].version) for id, version in before.items()}
    transaction.add_receipt(key.key, Receipt(key.request, spans))


def first_result(transaction: Transaction, key: IdempotencyKey) -> Result | None:
    """What the first success under this key caused, read back from the log."""
    receipt = transaction.receipt(key.key)
    if receipt is None:
        return None
    if receipt.request != key.request:
        raise Invalid(
            "Idempotency-Key",
            "This key was used with another request. Make a new key for each command.",
            code="idempotency_key_reused",
        )
    result = Result()
    for id, (before, after) in receipt.spans.items():
        # The store has all of the stream but what this transaction has yet to save.
        stored = transaction.store.find(id, before) if before else None
        events = transaction.stream(id, stored.version if stored else 0, after)
        result.aggregates[id] = fold(stored, events)
        result.events.extend(event for event in events if event.version > before)
    return result
