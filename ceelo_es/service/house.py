"""What the operator has set: what the house gives, and how much one address may ask of it."""

import math
import threading
from collections import OrderedDict
from typing import NamedTuple

from ceelo_es import world
from ceelo_es.errors import TooMany
from ceelo_es.times import SECOND


class Allowance:
    """A fixed window for each caller, from their first request.

    The `limits` package sweeps every caller each 10 ms, which took a quarter of a core at 5,000.
    """

    def __init__(self, most: int, seconds: int, of_what: str) -> None:
        self._most, self._micros, self._of_what = most, seconds * SECOND, of_what
        self._windows: OrderedDict[str, tuple[int, int]] = OrderedDict()  # its end, and the count
        self._lock = threading.Lock()

    def spend(self, who: str) -> None:
        now, windows = world.now_micros(), self._windows
        with self._lock:
            while windows and next(iter(windows.values()))[0] <= now:
                windows.popitem(last=False)
            end, count = windows.get(who, (now + self._micros, 0))
            windows[who] = end, count + 1
        if count >= self._most:
            wait = math.ceil((end - now) / SECOND)
            raise TooMany(f"The limit is {self._most} {self._of_what}.", max(1, wait))


class House(NamedTuple):
    starting_cash: int = 10_000
    top_up: int = 1_000
    registrations: Allowance | None = None
