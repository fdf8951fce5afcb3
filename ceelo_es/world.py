"""The only reader of the wall clock, and the only maker of fresh ids."""

import os
from datetime import UTC, datetime

from ceelo_es.ids import as_uuid
from ceelo_es.times import micros_of


def now_micros() -> int:
    return micros_of(datetime.now(UTC))


def random_id() -> str:
    return as_uuid(os.urandom(16).hex(), "4")


def ordered_id() -> str:
    """Begins with the time, which keeps the matches in play together in every index."""
    return as_uuid(f"{now_micros() // 1000:012x}{os.urandom(10).hex()}", "7")
