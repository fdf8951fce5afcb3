"""An account at an identity provider, in the only form that commands and the store see."""

from typing import NamedTuple

import msgspec

from ceelo_es.store.keys import Keys


class Identity(NamedTuple):
    issuer: str
    fingerprint: bytes  # A keyed hash of the issuer and the provider's subject.

    @classmethod
    def of(cls, keys: Keys, issuer: str, subject: str) -> "Identity":
        """The caller has verified the ID token. Stored rows hold this hash, so never change it."""
        return cls(issuer, keys.fingerprint(b"identity|" + msgspec.json.encode([issuer, subject])))
