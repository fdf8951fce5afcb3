"""The cryptographic formats of a sealed match: signed statements, keys and hash chains."""

import re
from collections.abc import Iterable
from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

SIT = "sit"

is_32_bytes = re.compile("[0-9a-f]{64}").fullmatch
_is_64_bytes = re.compile("[0-9a-f]{128}").fullmatch

# The prime of the Ed25519 field, and the y coordinates of the curve's points of small order.
_FIELD = 2**255 - 19
_Y_OF_ORDER_8 = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
_YS_OF_SMALL_ORDER = (0, 1, _FIELD - 1, _Y_OF_ORDER_8, _FIELD - _Y_OF_ORDER_8)


def statement(match: str, round: int, action: str, terms: str) -> str:
    """Returns the text that a player signs for an action."""
    return f"ceelo/1|{match}|{round}|{action}|{terms}"


def terms_of_sitting(player: str, seed: str, buy_in: int, chain: str, digest: str) -> str:
    return f"{player}|{seed}|{buy_in}|{chain}|{digest}"


def terms_of_reveal(
    first: int | None, bank: int, chains: Iterable[str], bets: Iterable[int]
) -> str:
    return f"{first}|{bank}|{','.join(chains)}|{','.join(map(str, bets))}"


def has_small_order(key: str) -> bool:
    """Returns whether the key, in any of its encodings, is a point of small order.

    Anyone can forge a signature for such a key, and OpenSSL accepts the forgery.
    """
    y = int.from_bytes(bytes.fromhex(key), "little") % 2**255
    return y % _FIELD in _YS_OF_SMALL_ORDER


def is_signed(message: str, key: str, signature: str) -> bool:
    if not _is_64_bytes(signature):
        return False
    try:
        public = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
        public.verify(bytes.fromhex(signature), message.encode())
    except InvalidSignature:
        return False
    return True


def rounds_back(link: str, rounds: int) -> str:
    """Hashes a link to get the link of `rounds` rounds earlier.

    The link of round 0 is the `chain` value in the player's seal.
    """
    hashed = bytes.fromhex(link)
    for _ in range(rounds):
        hashed = sha256(hashed).digest()
    return hashed.hex()
