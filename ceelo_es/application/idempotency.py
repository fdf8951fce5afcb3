"""Idempotency keys: a command that is sent again gets its first result, and has no effect."""

from typing import NamedTuple

from ceelo_es.application.unit_of_work import Result
from ceelo_es.domain.events import Aggregate
from ceelo_es.errors import Invalid
from ceelo_es.store.keys import Keys
from ceelo_es.store.receipts import Receipt
from ceelo_es.store.store import Store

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


def receipt_for(key: IdempotencyKey, result: Result) -> Receipt:
    before: dict[str, int] = {}
    for event in result.events:
        before.setdefault(event.stream, event.version - 1)
    spans = {id: (version, result.aggregates[id].version) for id, version in before.items()}
    return Receipt(key.request, spans)


def first_result(store: Store, receipt: Receipt) -> Result:
    """What a command caused, read back from the log. It needs no lock."""
    result = Result()
    for id, (before, after) in receipt.spans.items():
        result.aggregates[id] = store.load(Aggregate, id, after)
        result.events += store.stream(id, before, after)
    return result


def reused() -> Invalid:
    return Invalid(
        "Idempotency-Key",
        "This key was used with another request. Make a new key for each command.",
        code="idempotency_key_reused",
    )
