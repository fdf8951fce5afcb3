"""The wall clock and the source of randomness. Other modules get both from here."""

import os
import time
from datetime import UTC, datetime

from ceelo_es.domain.ids import as_uuid
from ceelo_es.domain.times import datetime_to_micros


def now_micros() -> int:
    return datetime_to_micros(datetime.now(UTC))


def monotonic_micros() -> int:
    """Returns a clock for measuring durations. It cannot be set, and has no relation to dates."""
    return time.monotonic_ns() // 1000


def random_bytes(count: int) -> bytes:
    return os.urandom(count)


def random_id() -> str:
    return as_uuid(random_bytes(16).hex(), "4")


def ordered_id() -> str:
    """Returns a time-ordered UUID, so that current matches are adjacent in every index."""
    return as_uuid(f"{now_micros() // 1000:012x}{random_bytes(10).hex()}", "7")
