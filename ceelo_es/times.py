"""A time is RFC 3339 text of fixed width in UTC, so that it sorts as it reads."""

from datetime import UTC, datetime, timedelta

SECOND = 1_000_000
DAY = 86_400 * SECOND
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def micros_of(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def to_micros(time: str) -> int:
    return micros_of(datetime.fromisoformat(time))


def from_micros(micros: int) -> str:
    return (_EPOCH + micros * _MICROSECOND).isoformat(timespec="microseconds")[:26] + "Z"
