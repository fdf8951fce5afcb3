"""The access log, which records each read by staff before it is answered.

A new read takes the write lock for one short commit. A repeat only raises a count in memory, which
the next tick saves. If the store cannot be written, new reads also wait in memory, so that staff
can still look into the failure.
"""

import math
import threading
from contextlib import suppress
from zlib import crc32

from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.application.processes.process import TickResult
from ceelo_es.domain.times import DAY, SECOND
from ceelo_es.errors import TooMany, Unavailable
from ceelo_es.store.staff_reads import Entry, Read
from ceelo_es.store.store import Store

_ROWS_PER_COMMIT = 50


class AccessLog:
    name = "the access log"
    every_seconds = 1.0

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()  # It guards the next three, and is never held for a query.
        self._recent: dict[Read, Entry] = {}  # A repeat of one of these joins its row.
        self._unsaved: dict[int, Entry] = {}  # These are keyed by their time.
        self._last_time = 0

    def record(self, read: Read) -> None:
        """Raises TooMany or Unavailable if the read cannot be recorded, and so must be refused."""
        now = self._store.time.now_micros()
        if not self._count_as_repeat(read, now):
            self._check_allowance(read.staff, now)
            self._add(read, now)
            with suppress(Unavailable):  # The next tick tries again, and logs the failure.
                self.save()

    def tick(self) -> TickResult:
        now = self._store.time.now_micros()
        with self._lock:
            self._recent = {read: it for read, it in self._recent.items() if _is_recent(it, now)}
        self.save()
        self._store.continuity.check()  # An outdated server must not delete anything.
        self._store.staff_reads.expire(now)
        return TickResult()

    def save(self) -> None:
        with self._lock:
            times = list(self._unsaved)
        for start in range(0, len(times), _ROWS_PER_COMMIT):
            self._save_batch(times[start : start + _ROWS_PER_COMMIT])

    def _save_batch(self, times: list[int]) -> None:
        with self._store.db.write(limits.ACCESS_WAIT_SECONDS):
            # The entries are read under the write lock, so a count never overwrites a later one.
            with self._lock:
                entries = [self._unsaved[time] for time in times if time in self._unsaved]
            for entry in entries:
                self._store.staff_reads.save(entry)
        with self._lock:
            for entry in entries:
                if self._unsaved.get(entry.time) is entry:
                    del self._unsaved[entry.time]

    def _count_as_repeat(self, read: Read, now: int) -> bool:
        with self._lock:
            first = self._recent.get(read)
            if first is None or not _is_recent(first, now):
                return False
            entry = replace(first, count=first.count + 1, last_time=max(now, first.last_time))
            self._recent[read] = self._unsaved[entry.time] = entry
            return True

    def _check_allowance(self, staff: str, now: int) -> None:
        """Without this limit, a flood of reads could push a member's earlier ones out."""
        maximum = limits.ACCESS_ROWS_PER_DAY
        oldest = self._store.staff_reads.time_of_recent(staff, maximum)
        if oldest is not None and now < oldest + DAY:
            raise TooMany(
                f"One member of staff can make {maximum:,} different reads in 24 hours.",
                math.ceil((oldest + DAY - now) / SECOND),
            )

    def _add(self, read: Read, now: int) -> None:
        with self._lock:
            if len(self._unsaved) >= limits.UNSAVED_ACCESS_ROWS:
                raise Unavailable(
                    "store_unavailable", "The access log cannot be written, so staff cannot read."
                )
            time = self._last_time = max(now, self._last_time + 1)
            entry = Entry(time, crc32(repr(read).encode()), read, 1, time)
            self._recent[read] = self._unsaved[time] = entry


def _is_recent(entry: Entry, now: int) -> bool:
    return now - entry.time < limits.ACCESS_REPEAT_SECONDS * SECOND
