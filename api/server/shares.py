"""Limits on what a process holds for its callers. Only the event loop's thread may use them."""

from ceelo_es.errors import Unavailable


class TooBusy(Unavailable):
    def __init__(self, why: str) -> None:
        super().__init__("store_busy", f"The server is busy, and did nothing: {why}.")


class Shares:
    """A caller always gets their `share`, and more only while all together hold under `plenty`."""

    def __init__(self, share: int, plenty: int, most: int, of_what: str) -> None:
        self._share, self._plenty, self._most, self._of_what = share, plenty, most, of_what
        self._held: dict[str, int] = {}
        self._total = 0

    def take(self, caller: str, amount: int = 1) -> None:
        held = self._held.get(caller, 0)
        if self._total >= (self._most if held < self._share else self._plenty):
            raise TooBusy(f"too many {self._of_what}")
        self._held[caller] = held + amount
        self._total += amount

    def give_back(self, caller: str, amount: int = 1) -> None:
        self._total -= amount
        self._held[caller] -= amount
        if not self._held[caller]:
            del self._held[caller]
