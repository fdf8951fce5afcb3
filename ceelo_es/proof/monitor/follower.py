"""The interface through which another program gets the events that the monitor checks."""

from typing import Protocol

from ceelo_es.domain.match.state import Match
from ceelo_es.tlog.notes import Checkpoint


class Follower(Protocol):
    """Keeps data that is computed from the log, such as the tables of `ceelo warehouse`.

    A follower commits before the mirror does. After a crash between the two, it therefore gets some
    events a second time, and must skip them.
    """

    @property
    def size(self) -> int:
        """The number of events that the follower has committed."""

    @property
    def checkpoint(self) -> Checkpoint | None:
        """The largest checkpoint that the follower has relied on. The log must extend it."""

    def begin(self, start: int, size: int, in_play: list[Match]) -> None:
        """Announces the events from position `start` up to `size`, and the matches before them."""

    def add(self, leaf: bytes) -> None:
        """Takes the next event. It is not yet proved."""

    def commit(self, signed: Checkpoint) -> None:
        """Keeps the events since `begin`, now that every check has passed."""
