"""The three secret keys, and the values derived from them. No secret is put in the database.

A key file has one key on each line, oldest first. The store records the public id of each key that
is in force, so a file may end with a key that a rotation has not yet put in force. Replaced keys
stay in the file, because a store that has lost its latest events may need them again.
"""

import hmac
import os
import re
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b, sha256
from pathlib import Path
from typing import NamedTuple

from ceelo_es import atomic_files, system, text_files
from ceelo_es.domain.admin.rotation import DICE, KEY_KINDS, SIGNING, TOKEN
from ceelo_es.domain.ids import as_uuid
from ceelo_es.errors import Unavailable, Unusable
from ceelo_es.tlog.notes import Signer

FILE_OF = {kind: f"{kind}.key" for kind in KEY_KINDS}
FILES = tuple(sorted(FILE_OF.values()))
# The row of the table `meta` that holds the id of each key in force.
META_KEY_OF = {SIGNING: "verifier_key", DICE: "dice_key", TOKEN: "token_key"}
_KEY_BYTES = 32
_KEY_TEXT = re.compile(f"[0-9a-fA-F]{{{2 * _KEY_BYTES}}}")


class KeyIds(NamedTuple):
    """The public values by which a store recognizes its own keys."""

    signing: str
    dice: str
    token: str

    @classmethod
    def from_meta(cls, meta: Mapping[str, str]) -> "KeyIds":
        return cls(*(meta.get(META_KEY_OF[kind], "") for kind in cls._fields))

    def of(self, kind: str) -> str:
        return self._asdict()[kind]  # type: ignore[no-any-return]


class KeyMissing(Unusable):
    """The keys' folder lacks a key that is in force."""

    def __init__(self, kind: str, folder: Path) -> None:
        super().__init__(
            f"{FILE_OF[kind]} in {folder} does not have this store's {kind} key. If the key was "
            "rotated, copy that file from the folder in which that was done. Otherwise these "
            "keys do not belong to this store."
        )


class KeysOutdated(Unavailable):
    def __init__(self, cause: str) -> None:
        super().__init__(
            "keys_outdated",
            "A secret key was rotated, and this server does not have the new one yet.",
            cause=cause,
        )


@dataclass(frozen=True, repr=False)
class Keys:
    """The last key of each kind is the one in force.

    Earlier dice keys serve the matches and tournaments that were created under them. The first
    token key goes on making the fingerprints of idempotency keys, which grant no access.
    """

    origin: str
    signing: tuple[bytes, ...]
    dice: tuple[bytes, ...]
    token: tuple[bytes, ...]

    @classmethod
    def generate(cls) -> "Keys":
        dice, origin = _new_key(), f"ceelo/{system.random_bytes(8).hex()}"
        return cls(origin, (_new_key(),), (dice,), (_new_key(),))

    @classmethod
    def from_texts(cls, texts: Mapping[str, str]) -> "Keys":
        """Raises ValueError or KeyError unless these are the texts of the three files."""
        signing, dice, token = (_parse_keys(kind, texts) for kind in (SIGNING, DICE, TOKEN))
        return cls(texts[FILE_OF[SIGNING]].split()[0], signing, dice, token)

    @classmethod
    def read(cls, folder: Path, ids: KeyIds | None = None) -> "Keys":
        """Reads the files. With `ids`, it returns those keys as the ones in force."""
        try:
            keys = cls.from_texts({name: _read_file(folder / name) for name in FILES})
        except ValueError as error:
            raise Unusable(
                f"A key in {folder} is damaged: {error}. Copy it from another server."
            ) from None
        if ids is None:
            return keys
        for kind in KEY_KINDS:
            # Drop any keys that a rotation wrote without committing.
            while keys.ids.of(kind) != ids.of(kind):
                if len(held := keys._held(kind)) == 1:
                    raise KeyMissing(kind, folder)
                keys = keys._holding(kind, held[:-1])
        return keys

    @property
    def were_rotated(self) -> bool:
        return any(len(self._held(kind)) > 1 for kind in KEY_KINDS)

    def with_new(self, kind: str) -> "Keys":
        return self._holding(kind, (*self._held(kind), _new_key()))

    def without_retired(self) -> "Keys":
        """Returns only what the store needs as it is now, which is all that a backup holds."""
        token = tuple(dict.fromkeys((self.token[0], self.token[-1])))
        return replace(self, signing=self.signing[-1:], token=token)

    def texts(self) -> dict[str, str]:
        lines = {kind: "".join(f"{key.hex()}\n" for key in self._held(kind)) for kind in KEY_KINDS}
        lines[SIGNING] = f"{self.origin} {lines[SIGNING]}"
        return {FILE_OF[kind]: text for kind, text in lines.items()}

    def write(self, folder: Path, kinds: Iterable[str] = KEY_KINDS) -> None:
        for name in map(FILE_OF.__getitem__, kinds):
            try:
                atomic_files.write_text(folder / name, self.texts()[name])
            except OSError as error:
                raise Unusable(f"Cannot write {folder / name}: {error.strerror}.") from None

    def write_new(self, folder: Path) -> None:
        """Writes all three files or none of them, and never replaces a file."""
        with ExitStack() as undo:
            for path in (folder / name for name in FILES):
                try:
                    # Creating the file reserves its name, even against another process.
                    path.touch(mode=0o600, exist_ok=False)
                except OSError as error:
                    raise Unusable(f"Cannot create {path}: {error.strerror}.") from None
                undo.callback(path.unlink)
            self.write(folder)
            undo.pop_all()

    @cached_property
    def ids(self) -> KeyIds:
        # A later token key's id also covers the first, since servers must agree on both.
        first = self.token[0] if len(self.token) > 1 else b""
        token_id = hmac.digest(self.token[-1], b"id" + first, "sha256").hex()
        return KeyIds(str(self.signer.verifier), _dice_id(self.dice[-1]), token_id)

    @cached_property
    def signer(self) -> Signer:
        return Signer(self.origin, self.signing[-1])

    def dice_key(self, id: str) -> bytes:
        if key := self._dice_by_id.get(id):
            return key
        raise KeysOutdated(f"{FILE_OF[DICE]} lacks the line of an earlier dice key")

    def fingerprint(self, message: bytes) -> bytes:
        """Returns a keyed hash. Each command needs two, and blake2b, unlike hmac, keeps the GIL."""
        return blake2b(message, key=self._fingerprint_key, digest_size=16).digest()

    def lasting_secret(self, purpose: str, size: int) -> str:
        """Derives text that no rotation changes."""
        return _derive(self.token[0], purpose, size)

    def invite_to(self, match: str) -> str:
        return _derive(self.token[-1], f"invite|{match}", 18)

    @cached_property
    def _dice_by_id(self) -> dict[str, bytes]:
        return {_dice_id(key): key for key in self.dice}

    @cached_property
    def _fingerprint_key(self) -> bytes:
        return hmac.digest(self.token[0], b"fingerprint", "sha256")

    def _held(self, kind: str) -> tuple[bytes, ...]:
        return {SIGNING: self.signing, DICE: self.dice, TOKEN: self.token}[kind]

    def _holding(self, kind: str, keys: tuple[bytes, ...]) -> "Keys":
        held = {other: self._held(other) for other in KEY_KINDS} | {kind: keys}
        return Keys(self.origin, held[SIGNING], held[DICE], held[TOKEN])


def has_key_files(folder: Path) -> bool:
    """Returns whether the folder has any of the three files, even as a broken link."""
    return any(os.path.lexists(folder / name) for name in FILES)


def digest_of(token: str) -> str:
    """Returns the hash that an event stores in place of the token."""
    return sha256(token.encode(errors="replace")).hexdigest()


def _new_key() -> bytes:
    return system.random_bytes(_KEY_BYTES)


def _read_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return text_files.join_start(text_files.decode_chunks(file, str(path)))
    except OSError as error:
        raise Unusable(
            f"Cannot read the key {path}: {error.strerror}. Every server of a store needs the same "
            f"{', '.join(FILES)} in its --data or --keys folder, and its user must be able to read "
            "them."
        ) from None


def _parse_keys(kind: str, texts: Mapping[str, str]) -> tuple[bytes, ...]:
    """The error says what the file must contain. It never quotes the file, which is secret."""
    words = texts[FILE_OF[kind]].split()
    expected = f"{2 * _KEY_BYTES} hexadecimal digits on each line, and nothing else"
    if kind == SIGNING:
        words, expected = words[1:], f"the log's name, a space, and then {expected}"
    if not (words and all(map(_KEY_TEXT.fullmatch, words))):
        raise ValueError(f"{FILE_OF[kind]} must have {expected}")
    return tuple(map(bytes.fromhex, words))


def _dice_id(key: bytes) -> str:
    return as_uuid(hmac.digest(key, b"id", "sha256").hex(), "8")


def _derive(key: bytes, purpose: str, size: int) -> str:
    message = purpose.encode(errors="surrogatepass")
    return urlsafe_b64encode(hmac.digest(key, message, "sha256")[:size]).decode()
