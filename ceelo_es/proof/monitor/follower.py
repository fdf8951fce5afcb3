"""The interface through which another program gets the events that the monitor checks."""

from typing import Protocol

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.match.dealer import Step
from ceelo_es.domain.match.state import Match
from ceelo_es.tlog.notes import Checkpoint


class Follower(Protocol):
    """Keeps data that is computed from the log, such as the tables of `ceelo warehouse`.

    A follower commits before the mirror does. After a crash between the two, it therefore gets some
    commands a second time, and must skip them.
    """

    @property
    def size(self) -> int:
        """The number of events that the follower has committed."""

    @property
    def checkpoint(self) -> Checkpoint | None:
        """The largest checkpoint that the follower has relied on. The log must extend it."""

    def begin(self, start: int, size: int) -> None:
        """Announces the events from position `start` up to `size`."""

    def add(self, events: list[AnyEvent], steps: list[Step], matches: list[Match]) -> None:
        """Takes the next command, as `log_check.OnCommand` describes. It is not yet proved."""

    def commit(self, signed: Checkpoint) -> None:
        """Keeps the commands since `begin`, now that every check has passed."""
