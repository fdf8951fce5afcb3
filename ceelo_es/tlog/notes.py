"""Checkpoints (C2SP tlog-checkpoint) in signed notes (C2SP signed-note), with Ed25519."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import ClassVar, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ceelo_es.errors import Damaged, Unusable

_KEY = re.compile(r"([^\s+\ud800-\udfff]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})")
_ANY_KEY = re.compile(r"[^+]+\+[0-9a-f]{8}\+([A-Za-z0-9+/]{4})[A-Za-z0-9+/=]*")
_BODY = re.compile(r"([^\n]+)\n(0|[1-9][0-9]{0,18})\n([A-Za-z0-9+/]{43}=)\n(?:[^\n]+\n)*")
SIGNATURE_LINE = re.compile(
    r"— ([^\s+]+) ((?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?)"
)
_MAX_CHARACTERS = 100_000
_ROTATION_HINT = (
    " If the log's key has been rotated, a file from before that needs the key of its own time, "
    "which /v1/log/handovers lists."
)


@dataclass(frozen=True)
class Checkpoint:
    """A parsed checkpoint. Do not trust it until `VerifierKey.open` has checked its signature."""

    origin: str
    size: int
    root: bytes
    text: str

    @classmethod
    def parse(cls, text: str) -> "Checkpoint":
        body, signatures = split_note(text)
        fields = _BODY.fullmatch(body)
        if len(text) > _MAX_CHARACTERS or not fields or not signatures:
            raise Unusable(
                "Not a checkpoint: a checkpoint has an origin, a size, a root hash and a signature."
            )
        return cls(fields[1], int(fields[2]), b64decode(fields[3]), text)

    @property
    def body(self) -> str:
        """The part of the note that the signatures cover."""
        return split_note(self.text)[0]

    def with_lines(self, signature_lines: Iterable[str]) -> "Checkpoint":
        return Checkpoint(self.origin, self.size, self.root, self.text + "".join(signature_lines))


@dataclass(frozen=True)
class NoteKey:
    """A public Ed25519 key that signs notes. Its `kind` says what its signatures mean."""

    kind: ClassVar[bytes]

    name: str
    public: bytes

    @classmethod
    def read(cls, text: str) -> Self | None:
        """Parses `name+id+key`. Returns None unless the text is a valid key of this kind."""
        if parts := _KEY.fullmatch(text):
            encoded = b64decode(parts[3])
            key = cls(parts[1], encoded[1:])
            if encoded[:1] == cls.kind and key.id.hex() == parts[2]:
                return key
        return None

    @property
    def id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + self.kind + self.public).digest()[:4]

    @property
    def name_and_id(self) -> str:
        return f"{self.name}+{self.id.hex()}"

    def __str__(self) -> str:
        return f"{self.name_and_id}+{b64encode(self.kind + self.public).decode()}"

    def signatures_on(self, checkpoint: Checkpoint) -> list[bytes]:
        """Returns the signatures that carry this key's name and id, without checking them."""
        identity = (self.name, self.id)
        return [
            raw[4:] for name, raw in split_note(checkpoint.text)[1] if (name, raw[:4]) == identity
        ]

    def verifies(self, signature: bytes, message: str) -> bool:
        try:
            Ed25519PublicKey.from_public_bytes(self.public).verify(signature, message.encode())
        except (InvalidSignature, ValueError):
            return False
        return True

    def line(self, signature: bytes) -> str:
        """Formats a signature as a line of a note."""
        return f"— {self.name} {b64encode(self.id + signature).decode()}\n"


@dataclass(frozen=True)
class VerifierKey(NoteKey):
    """The public key of a log."""

    kind = b"\x01"

    @classmethod
    def parse(cls, text: str) -> "VerifierKey":
        if key := cls.read(text.strip()):
            return key
        raise Unusable(
            "That is neither a verifier key nor an existing file that holds one. Give the "
            "name+id+key line from /v1/log/key, or the file in which you saved it."
        )

    def open(self, text: str) -> Checkpoint:
        """Returns the checkpoint if this key signed it. Other keys' signatures are ignored."""
        checkpoint = Checkpoint.parse(text)
        signatures, body = self.signatures_on(checkpoint), checkpoint.body
        if not signatures or checkpoint.origin != self.name:
            hint = _ROTATION_HINT if checkpoint.origin == self.name else ""
            raise OtherKey(
                f"The checkpoint of {checkpoint.origin[:200]!r} is not signed by the key "
                f"{self.name_and_id}.{hint}"
            )
        if not all(self.verifies(signature, body) for signature in signatures):
            raise Damaged("The checkpoint's signature does not match its text.")
        return checkpoint


class OtherKey(Damaged):
    """The checkpoint has no signature that claims to be from the expected key."""


class Signer:
    """The private key of a log."""

    def __init__(self, name: str, seed: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(seed)
        self.verifier = VerifierKey(name, self._private.public_key().public_bytes_raw())

    def sign(self, size: int, root: bytes) -> Checkpoint:
        name = self.verifier.name
        body = f"{name}\n{size}\n{b64encode(root).decode()}\n"
        return Checkpoint(name, size, root, f"{body}\n{self.signature_line(body)}")

    def signature_line(self, body: str) -> str:
        return self.verifier.line(self._private.sign(body.encode()))


def kind_of_key(text: str) -> bytes | None:
    """Returns the byte that names a key's algorithm, even for one that Ceelo does not support."""
    parts = _ANY_KEY.fullmatch(text)
    return b64decode(parts[1])[:1] if parts else None


def split_note(text: str) -> tuple[str, list[tuple[str, bytes]]]:
    """Returns a note's signed text, and the name and bytes of each signature."""
    body, _, tail = text.rpartition("\n\n")
    lines = (SIGNATURE_LINE.fullmatch(line) for line in tail.split("\n"))
    return body + "\n", [(line[1], b64decode(line[2])) for line in lines if line]
