"""The three secret keys, and the values derived from them. No secret is put in the database."""

import hmac
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b, sha256
from pathlib import Path

from ceelo_es import atomic_files, system
from ceelo_es.domain.ids import as_uuid
from ceelo_es.errors import Unusable
from ceelo_es.tlog.notes import Signer

FILES = ("dice.key", "signing.key", "token.key")


@dataclass(frozen=True, repr=False)
class Keys:
    dice: bytes
    origin: str
    signing: bytes
    token: bytes

    @classmethod
    def generate(cls) -> "Keys":
        random_bytes = system.random_bytes
        return cls(
            random_bytes(32), f"ceelo/{random_bytes(8).hex()}", random_bytes(32), random_bytes(32)
        )

    @classmethod
    def from_texts(cls, texts: Mapping[str, str]) -> "Keys":
        origin, signing = texts["signing.key"].split()
        dice, token = bytes.fromhex(texts["dice.key"]), bytes.fromhex(texts["token.key"])
        keys = cls(dice, origin, bytes.fromhex(signing), token)
        if {len(keys.dice), len(keys.signing), len(keys.token)} != {32}:
            raise ValueError("a key is not 32 bytes")
        return keys

    @classmethod
    def read(cls, folder: Path) -> "Keys":
        try:
            return cls.from_texts({name: (folder / name).read_text() for name in FILES})
        except OSError as error:
            raise Unusable(
                f"Cannot read the key {error.filename}: {error.strerror}. Every server of a store "
                f"needs the same {', '.join(FILES)} in its --data folder."
            ) from None
        except ValueError:
            raise Unusable(f"A key in {folder} is damaged. Copy it from another server.") from None

    def texts(self) -> dict[str, str]:
        lines = (self.dice.hex(), f"{self.origin} {self.signing.hex()}", self.token.hex())
        return {name: line + "\n" for name, line in zip(FILES, lines, strict=True)}

    def write(self, folder: Path) -> None:
        for name, text in self.texts().items():
            atomic_files.write_text(folder / name, text)

    @cached_property
    def signer(self) -> Signer:
        return Signer(self.origin, self.signing)

    @cached_property
    def dice_id(self) -> str:
        return as_uuid(hmac.digest(self.dice, b"id", "sha256").hex(), "8")

    def public_ids(self) -> dict[str, str]:
        """Returns the public values by which a store recognizes its own keys."""
        return {
            "verifier_key": str(self.signer.verifier),
            "dice_key": self.dice_id,
            "token_key": self.mac(b"id").hex(),
        }

    def fingerprint(self, message: bytes) -> bytes:
        """Returns a keyed hash. Each command needs two, and blake2b, unlike hmac, keeps the GIL."""
        return blake2b(message, key=self._fingerprint_key, digest_size=16).digest()

    @cached_property
    def _fingerprint_key(self) -> bytes:
        return self.mac(b"fingerprint")

    def mac(self, message: bytes) -> bytes:
        return hmac.digest(self.token, message, "sha256")

    def token_for(self, holder: str, command: str) -> str:
        """Derives a token, so that a retried request gets the same one though it is not stored."""
        return f"{holder}.{self._secret(f'token|{holder}|{command}', 30)}"

    def invite_to(self, match: str) -> str:
        return self._secret(f"invite|{match}", 18)

    def _secret(self, purpose: str, size: int) -> str:
        return urlsafe_b64encode(self.mac(purpose.encode())[:size]).decode()


def digest_of(token: str) -> str:
    """Returns the hash that an event stores in place of the token."""
    return sha256(token.encode(errors="replace")).hexdigest()
