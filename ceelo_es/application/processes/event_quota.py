"""The process that charges each host's quota for the events of their tables and tournaments.

Bots and the clock write such events without any request, so rate limits do not cover them. The
process reads the log, so every server counts what all servers wrote.
"""

from collections import Counter
from functools import lru_cache

from ceelo_es.application.processes.process import TickResult
from ceelo_es.application.rate_limits import EventQuota
from ceelo_es.domain.match.events import MatchCreated
from ceelo_es.domain.tournament.events import TournamentCreated
from ceelo_es.store.database import EVENTS
from ceelo_es.store.store import Store

# A stranger who bets, or who comes and goes, must not be able to use up a host's quota.
_NOT_COUNTED = (
    *("SideBetPlaced", "SideBetSettled", "CashDebited", "CashCredited"),
    *("PlayerSeated", "SeatSealed", "PlayerLeft", "CashedOut"),
    *("PlayerEntered", "PlayerWithdrew", "EntryRefunded"),
)


class EventQuotaUpdater:
    name = "the event quota counter"
    every_seconds = 0.5

    def __init__(self, store: Store, quota: EventQuota) -> None:
        self._store = store
        self._quota = quota
        self._last_counted = store.head()
        self._host_of = lru_cache(maxsize=16_384)(self._read_host)

    def tick(self) -> TickResult:
        head, id = self._store.head(), self._store.db.notification_id
        written = self._store.db.rows(
            f"SELECT originator_id, COUNT(*) FROM {EVENTS} WHERE {id} > ? AND {id} <= ? "
            f"AND topic NOT IN ({', '.join('?' for _ in _NOT_COUNTED)}) GROUP BY 1",
            (self._last_counted, head, *_NOT_COUNTED),
        )
        self._last_counted = head
        by_host: Counter[str] = Counter()
        for stream, count in written:
            if host := self._host_of(stream):
                by_host[host] += count
        self._quota.charge(by_host)
        return TickResult()

    def _read_host(self, stream: str) -> str | None:
        first = self._store.stream(stream, limit=1)
        match first[0].data if first else None:
            case MatchCreated(options=options) if options.tournament:
                return self._host_of(options.tournament)
            case MatchCreated() | TournamentCreated():
                return first[0].actor
        return None
