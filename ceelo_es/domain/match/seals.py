"""The formats of a sealed match: what is signed, by which keys, and how links form a chain."""

import re
from collections.abc import Iterable
from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

SIT = "sit"

is_32_bytes = re.compile("[0-9a-f]{64}").fullmatch
_is_64_bytes = re.compile("[0-9a-f]{128}").fullmatch

_FIELD = 2**255 - 19
_Y_OF_ORDER_8 = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
_YS_OF_SMALL_ORDER = (0, 1, _FIELD - 1, _Y_OF_ORDER_8, _FIELD - _Y_OF_ORDER_8)


def statement(match: str, round: int, action: str, terms: str) -> str:
    return f"ceelo/1|{match}|{round}|{action}|{terms}"


def terms_of_sitting(player: str, seed: str, buy_in: int, chain: str, digest: str) -> str:
    return f"{player}|{seed}|{buy_in}|{chain}|{digest}"


def terms_of_reveal(
    first: int | None, bank: int, chains: Iterable[str], bets: Iterable[int]
) -> str:
    return f"{first}|{bank}|{','.join(chains)}|{','.join(map(str, bets))}"


def has_small_order(key: str) -> bool:
    """Anyone can sign for such a key, in any of its encodings, and OpenSSL lets them."""
    y = int.from_bytes(bytes.fromhex(key), "little") % 2**255
    return y % _FIELD in _YS_OF_SMALL_ORDER


def is_signed(said: str, key: str, signature: str) -> bool:
    if not _is_64_bytes(signature):
        return False
    try:
        public = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
        public.verify(bytes.fromhex(signature), said.encode())
    except InvalidSignature:
        return False
    return True


def rounds_back(link: str, rounds: int) -> str:
    """The link of that many rounds earlier. That of round 0 is the chain."""
    hashed = bytes.fromhex(link)
    for _ in range(rounds):
        hashed = sha256(hashed).digest()
    return hashed.hex()
