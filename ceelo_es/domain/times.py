"""Time conversions. A time is fixed-width RFC 3339 text in UTC, so text order is time order."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

# Durations are in microseconds.
SECOND = 1_000_000
DAY = 86_400 * SECOND
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)


def is_well_formed(time: str) -> bool:
    return _TIME.fullmatch(time) is not None


def datetime_to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def to_micros(time: str) -> int:
    return datetime_to_micros(datetime.fromisoformat(time))


def from_micros(micros: int) -> str:
    seconds, fraction = divmod(micros, SECOND)
    return f"{_date_and_time(seconds)}.{fraction:06}Z"


def utc_date(time: str) -> str:
    return time[:10]


def to_the_second(time: str) -> str:
    """Formats a time for people to read, without the fraction of a second."""
    return f"{utc_date(time)} {time[11:19]}Z"


@lru_cache(maxsize=256)
def _date_and_time(seconds: int) -> str:
    return (_EPOCH + timedelta(seconds=seconds)).isoformat()[:19]
