"""Ids that follow from other ids, so that the rules can make them and anyone can redo it."""

from hashlib import sha256

_BOT_NAMES = ("Ace", "Bones", "Lefty", "Trips", "Deuce", "Lucky", "Boxcar", "Fever")


def as_uuid(digits: str, version: str) -> str:
    """Shapes 32 hex digits as an RFC 9562 UUID."""
    return f"{digits[:8]}-{digits[8:12]}-{version}{digits[13:16]}-a{digits[17:20]}-{digits[20:32]}"


def derived_id(source: str) -> str:
    return as_uuid(sha256(source.encode()).hexdigest(), "8")


def child_id(parent: str, which: str) -> str:
    """Begins as its parent's id does, which keeps them together in every index."""
    return parent[:14] + derived_id(f"{parent}|{which}")[14:]


def bot_id(match: str, seat: int) -> str:
    """Ends in its seat. People's ids are random (version 4), so an id tells a bot from them."""
    return derived_id(f"{match}|bot|{seat}")[:-1] + str(seat)


def is_bot(player: str) -> bool:
    return player[14:15] == "8"


def bot_name(player: str) -> str:
    return f"{_BOT_NAMES[ord(player[-1]) % len(_BOT_NAMES)]} (bot)"
