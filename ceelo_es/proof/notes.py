"""Checkpoints (C2SP tlog-checkpoint) in signed notes (C2SP signed-note), with Ed25519."""

import re
from base64 import b64decode, b64encode
from dataclasses import dataclass
from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ceelo_es.errors import Damaged, Unusable

_ED25519 = b"\x01"
_KEY = re.compile(r"([^\s+\ud800-\udfff]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})")
_BODY = re.compile(r"([^\n]+)\n(0|[1-9][0-9]{0,18})\n([A-Za-z0-9+/]{43}=)\n(?:[^\n]+\n)*")
_SIGNATURE = re.compile(r"— ([^\s+]+) ((?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?)")
_MOST_CHARACTERS = 100_000


@dataclass(frozen=True)
class Checkpoint:
    """What a note says. It is worth nothing until a key has opened it."""

    origin: str
    size: int
    root: bytes
    text: str

    @classmethod
    def parse(cls, text: str) -> "Checkpoint":
        body, signatures = _split(text)
        fields = _BODY.fullmatch(body)
        if len(text) > _MOST_CHARACTERS or not fields or not signatures:
            raise Unusable("Not a checkpoint: it needs an origin, a size, a root and a signature.")
        return cls(fields[1], int(fields[2]), b64decode(fields[3]), text)


@dataclass(frozen=True)
class VerifierKey:
    name: str
    public: bytes

    @classmethod
    def parse(cls, text: str) -> "VerifierKey":
        if parts := _KEY.fullmatch(text.strip()):
            encoded = b64decode(parts[3])
            key = cls(parts[1], encoded[1:])
            if encoded[:1] == _ED25519 and key.id.hex() == parts[2]:
                return key
        raise Unusable("Not a verifier key: give the name+id+key line from /v1/log/key.")

    @property
    def id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + _ED25519 + self.public).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{b64encode(_ED25519 + self.public).decode()}"

    def open(self, text: str) -> Checkpoint:
        """The checkpoint, if this key signed it. Other keys' signatures are ignored."""
        checkpoint = Checkpoint.parse(text)
        body, signatures = _split(text)
        ours = [raw[4:] for name, raw in signatures if name == self.name and raw[:4] == self.id]
        if not ours or checkpoint.origin != self.name:
            raise Damaged(
                f"The checkpoint of {checkpoint.origin!r} is not signed by the key "
                f"{self.name}+{self.id.hex()}."
            )
        try:
            for signature in ours:
                Ed25519PublicKey.from_public_bytes(self.public).verify(signature, body.encode())
        except (InvalidSignature, ValueError):
            raise Damaged("The checkpoint's signature does not match its text.") from None
        return checkpoint


class Signer:
    def __init__(self, name: str, seed: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(seed)
        self.verifier = VerifierKey(name, self._private.public_key().public_bytes_raw())

    def sign(self, size: int, root: bytes) -> Checkpoint:
        name = self.verifier.name
        body = f"{name}\n{size}\n{b64encode(root).decode()}\n"
        signature = b64encode(self.verifier.id + self._private.sign(body.encode())).decode()
        return Checkpoint(name, size, root, f"{body}\n— {name} {signature}\n")


def _split(text: str) -> tuple[str, list[tuple[str, bytes]]]:
    """A note's signed text, and the name and bytes of each signature."""
    body, _, tail = text.rpartition("\n\n")
    lines = (_SIGNATURE.fullmatch(line) for line in tail.split("\n"))
    return body + "\n", [(line[1], b64decode(line[2])) for line in lines if line]
