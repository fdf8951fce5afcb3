"""The projections that have failed in this process, and when to retry each."""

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


class ProjectionBroken(Unavailable):
    """One projection cannot apply the next batch, or its tables cannot be read."""

    def __init__(self, projection: str, is_log_damaged: bool, cause: str) -> None:
        why = (
            "an event in the log does not fit the events before it"
            if is_log_damaged
            else "the cause is in the server's log output"
        )
        super().__init__(
            "log_damaged" if is_log_damaged else "projection_broken",
            f"The projection {projection!r} is broken: {why}. Commands still work.",
            projection=projection,
            cause=cause,
        )


class Fault(NamedTuple):
    position: Position
    is_log_damaged: bool
    cause: str
    retry_after: float


class Faults:
    def __init__(self) -> None:
        self._by_projection: dict[str, Fault] = {}

    def __bool__(self) -> bool:
        return bool(self._by_projection)

    @contextmanager
    def recording(self, projection: str, position: Position) -> Iterator[None]:
        """Records an error in the block as a fault, and raises ProjectionBroken for it."""
        try:
            yield
        except TooNew:
            raise
        except Exception as error:
            if isinstance(error, Unavailable) and not isinstance(error, BadStatement):
                raise  # The database has failed, not this projection.
            is_log_damaged, cause = isinstance(error, Damaged), cause_of(error)
            retry_after = time.monotonic() + _RETRY_SECONDS
            self._by_projection[projection] = Fault(position, is_log_damaged, cause, retry_after)
            raise ProjectionBroken(projection, is_log_damaged, cause) from error

    def at(self, projection: str, position: Position) -> Fault | None:
        """Returns the projection's fault, if it is still at the position where it failed.

        A fault ends once any process has advanced the projection or has started to rebuild it.
        """
        fault = self._by_projection.get(projection)
        return fault if fault and fault.position == position else None

    def clear(self, projection: str) -> None:
        self._by_projection.pop(projection, None)


def cause_of(error: Exception) -> str:
    """Describes an error in one line, for the operator."""
    if isinstance(error, BadStatement):
        return str(error.extra["cause"])
    if isinstance(error, Damaged):
        return error.detail
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error!r} in {Path(frame.filename).name}, line {frame.lineno}"
