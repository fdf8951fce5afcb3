"""Idempotency keys. A retried command returns its first result, and has no further effect."""

from dataclasses import dataclass

from ceelo_es.application.result import Result
from ceelo_es.domain.events import Aggregate
from ceelo_es.errors import Invalid
from ceelo_es.store.keys import Keys
from ceelo_es.store.receipts import Receipt
from ceelo_es.store.store import Store

# A key of this length cannot be guessed, so it may be accepted in place of a token.
SECRET_CHARACTERS = 32


@dataclass(slots=True, repr=False)
class IdempotencyKey:
    """A request's idempotency key. Only the two digests are ever stored."""

    key: bytes  # The digest of the key and its owner.
    request: bytes  # The digest of the request that used the key.
    as_sent: str
    bearer: str  # The token that authenticated the request, if one did.

    @classmethod
    def of(
        cls, keys: Keys, owner: str, key: str, request: bytes, bearer: str = ""
    ) -> "IdempotencyKey":
        """Computes the digests.

        They are keyed, because the owner or the request may contain a name that must be erasable.
        """
        digest = keys.fingerprint(f"key|{len(owner)}|{owner}|{key}".encode())
        return cls(digest, keys.fingerprint(b"request|" + digest + request), key, bearer)

    @property
    def is_secret(self) -> bool:
        return len(self.as_sent) >= SECRET_CHARACTERS


def receipt_for(key: IdempotencyKey, result: Result) -> Receipt:
    """Returns a receipt that holds the range of versions that the command wrote on each stream."""
    before: dict[str, int] = {}
    for event in result.events:
        before.setdefault(event.stream, event.version - 1)
    spans = {id: (version, result.aggregates[id].version) for id, version in before.items()}
    # An aggregate that the command only shows has an empty range.
    spans |= {id: (it.version,) * 2 for id, it in result.aggregates.items() if id not in spans}
    return Receipt(key.request, spans)


def first_result(store: Store, receipt: Receipt) -> Result:
    """Rebuilds a command's original result from the log. It does not need the write lock."""
    result = Result()
    for id, (before, after) in receipt.spans.items():
        result.aggregates[id] = store.load(Aggregate, id, after)
        result.events += store.stream(id, before, after)
    return result


def reused() -> Invalid:
    """Returns the error for a key that was already used with a different request."""
    return Invalid(
        "Idempotency-Key",
        "This idempotency key was already used with a different request. Use a new key for each "
        "command.",
        code="idempotency_key_reused",
    )
