"""Counts the large replies that clients have yet to read, since each is held in memory."""

from collections import Counter

from api.server.lanes import too_busy

_FOR_ONE_CALLER = 16 * 2**20
_FOR_ALL = 256 * 2**20


class Outbox:
    def __init__(self) -> None:
        self._bytes: Counter[str] = Counter()

    def hold(self, caller: str, size: int) -> None:
        if self._bytes[caller] >= _FOR_ONE_CALLER:
            raise too_busy("you have not yet read the replies that you asked for")
        if self._bytes.total() >= _FOR_ALL:
            raise too_busy("too many large replies are waiting to be read")
        self._bytes[caller] += size

    def release(self, caller: str, size: int) -> None:
        self._bytes -= Counter({caller: size})
