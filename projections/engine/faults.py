"""Which projections have failed in this process, where, and when each is tried again."""

import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ceelo_es.errors import Damaged, TooNew, Unavailable
from ceelo_es.store.database import BadStatement
from projections.engine.positions import Position

_RETRY_SECONDS = 5


class Broken(Unavailable):
    """One projection cannot go on, or cannot be read."""

    def __init__(self, projection: str, damage: bool, cause: str) -> None:
        why = "an event does not fit the others" if damage else "the server's log says why"
        super().__init__(
            "log_damaged" if damage else "projection_broken",
            f"The projection {projection!r} is broken: {why}. Commands still work.",
            projection=projection,
            cause=cause,
        )


class Fault(NamedTuple):
    position: Position
    damage: bool
    cause: str
    retry_after: float


class Faults:
    def __init__(self) -> None:
        self._by_projection: dict[str, Fault] = {}

    def __bool__(self) -> bool:
        return bool(self._by_projection)

    @contextmanager
    def noting(self, projection: str, position: Position) -> Iterator[None]:
        try:
            yield
        except TooNew:
            raise
        except Exception as error:
            if isinstance(error, Unavailable) and not isinstance(error, BadStatement):
                raise  # the database's fault, not this projection's
            damage, cause = isinstance(error, Damaged), cause_of(error)
            retry_after = time.monotonic() + _RETRY_SECONDS
            self._by_projection[projection] = Fault(position, damage, cause, retry_after)
            raise Broken(projection, damage, cause) from error

    def at(self, projection: str, position: Position) -> Fault | None:
        """A fault is over once any process has moved the follower, or begun to rebuild it."""
        fault = self._by_projection.get(projection)
        return fault if fault and fault.position == position else None

    def forget(self, projection: str) -> None:
        self._by_projection.pop(projection, None)


def cause_of(error: Exception) -> str:
    if isinstance(error, BadStatement):
        return str(error.extra["cause"])
    if isinstance(error, Damaged):
        return error.detail
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error!r} in {Path(frame.filename).name}, line {frame.lineno}"
