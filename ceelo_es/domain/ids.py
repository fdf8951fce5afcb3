"""Deterministic ids. The pure rules can create them, and a verifier can recompute them."""

from hashlib import sha256

_BOT_NAMES = ("Ace", "Bones", "Lefty", "Trips", "Deuce", "Lucky", "Boxcar", "Fever")


def as_uuid(digits: str, version: str) -> str:
    """Formats 32 hex digits as an RFC 9562 UUID of the given version."""
    return f"{digits[:8]}-{digits[8:12]}-{version}{digits[13:16]}-a{digits[17:20]}-{digits[20:32]}"


def derived_id(source: str) -> str:
    return as_uuid(sha256(source.encode()).hexdigest(), "8")


def child_id(parent: str, label: str) -> str:
    """Derives an id that starts like its parent's, so that the two are adjacent in every index."""
    return parent[:14] + derived_id(f"{parent}|{label}")[14:]


def bot_id(match: str, seat: int) -> str:
    """Derives a bot's id, which ends in its seat number.

    A bot's id is a version 8 UUID and a person's is version 4, so the id alone identifies a bot.
    """
    return derived_id(f"{match}|bot|{seat}")[:-1] + str(seat)


def is_bot(player: str) -> bool:
    return player[14:15] == "8"


def bot_name(player: str) -> str:
    return f"{_BOT_NAMES[ord(player[-1]) % len(_BOT_NAMES)]} (bot)"
