"""A round-robin queue, in which a caller with many items waiting delays nobody else."""

from collections import deque
from collections.abc import Container
from itertools import chain, islice, zip_longest
from typing import Generic, TypeVar

T = TypeVar("T")


class FairQueue(Generic[T]):
    """The queue is not thread-safe."""

    def __init__(self) -> None:
        self._by_caller: dict[str, deque[T]] = {}  # The callers are in the order of their turns.
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def put(self, caller: str, item: T) -> None:
        self._by_caller.setdefault(caller, deque()).append(item)
        self._size += 1

    def take(self, skip: Container[str] = ()) -> tuple[str, T] | None:
        """Returns the next caller and their oldest item. That caller then goes to the back."""
        for caller in self._by_caller:
            if caller not in skip:
                waiting = self._by_caller.pop(caller)
                if len(waiting) > 1:
                    self._by_caller[caller] = waiting
                self._size -= 1
                return caller, waiting.popleft()
        return None

    def peek(self, max_items: int) -> list[T]:
        """Returns the items that `take` would return next, and leaves them in the queue."""
        rounds = zip_longest(*islice(self._by_caller.values(), max_items))
        items = (item for item in chain.from_iterable(rounds) if item is not None)
        return list(islice(items, max_items))

    def end_turn(self, caller: str) -> None:
        """Sends the caller to the back, if they have more items waiting."""
        if waiting := self._by_caller.pop(caller, None):
            self._by_caller[caller] = waiting

    def remove(self, caller: str, item: T) -> None:
        waiting = self._by_caller[caller]
        waiting.remove(item)
        self._size -= 1
        if not waiting:
            del self._by_caller[caller]
