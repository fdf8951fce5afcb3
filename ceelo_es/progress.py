"""The callback through which a long job reports its progress."""

from collections.abc import Callable

# A job calls it with the amount of work that is done, and the total amount.
Progress = Callable[[int, int], None]


def ignore_progress(done: int, total: int) -> None:
    """The default for callers that show no progress bar."""
