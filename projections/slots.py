"""Keys for tables in which one event can make several rows, each a `leg` of it."""

from ceelo_es import limits

LEGS = limits.SEATS  # the most rows of one event

# What a cursor holds of a row: its event's position and its leg. Version 1.0's held a number.
Key = tuple[int, int] | int


def slot_of(position: int, leg: int = 0) -> int:
    if not 0 <= leg < LEGS:
        raise ValueError(f"the event at position {position} makes more than {LEGS} rows")
    return position * LEGS + leg


def key_of(slot: int) -> tuple[int, int]:
    return divmod(slot, LEGS)


def slot_after(key: Key | None, legs_in_version_1: int) -> int | None:
    if key is None:
        return None
    position, leg = divmod(key, legs_in_version_1) if isinstance(key, int) else key
    return slot_of(position, min(leg, LEGS - 1))
