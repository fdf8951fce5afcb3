"""A queue in which callers take turns, so that one with much waiting delays only itself."""

from collections import deque
from collections.abc import Container
from typing import Generic, TypeVar

T = TypeVar("T")


class FairQueue(Generic[T]):
    """It has no lock of its own."""

    def __init__(self) -> None:
        self._by_caller: dict[str, deque[T]] = {}  # in the order of their turns
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def put(self, caller: str, item: T) -> None:
        self._by_caller.setdefault(caller, deque()).append(item)
        self._size += 1

    def take(self, but_not_of: Container[str] = ()) -> tuple[str, T] | None:
        """The oldest item of the next caller, who then goes to the back."""
        for caller in self._by_caller:
            if caller not in but_not_of:
                waiting = self._by_caller.pop(caller)
                if len(waiting) > 1:
                    self._by_caller[caller] = waiting
                self._size -= 1
                return caller, waiting.popleft()
        return None

    def take_round(self, most: int) -> list[T]:
        """One item of each caller."""
        taken = (self.take() for _ in range(min(most, len(self._by_caller))))
        return [it[1] for it in taken if it]

    def remove(self, caller: str, item: T) -> None:
        waiting = self._by_caller[caller]
        waiting.remove(item)
        self._size -= 1
        if not waiting:
            del self._by_caller[caller]
