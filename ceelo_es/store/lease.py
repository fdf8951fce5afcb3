"""A lease in the store, which lets one process among all the servers do a job.

The holder changes the lease's row at each renewal. Another process takes over once it has seen the
row stay the same for the lease's duration, so the servers' clocks need not agree.
"""

from ceelo_es import system
from ceelo_es.domain.times import SECOND
from ceelo_es.store.database import Database

_RENEWALS_PER_DURATION = 4


class Lease:
    def __init__(self, db: Database, name: str, seconds: float) -> None:
        self._db, self._key, self._duration = db, f"lease {name}", round(seconds * SECOND)
        self._own_value = ""  # This process wrote this value last.
        self._renewed_at: int | None = None
        self._seen_value, self._seen_since = "", 0

    @property
    def is_held(self) -> bool:
        """Whether this process holds the lease now. It makes no query."""
        return self._was_renewed_within(self._duration)

    def keep(self) -> None:
        """Takes the lease if it is free, or renews it. Call this several times in each duration."""
        if self._was_renewed_within(self._duration // _RENEWALS_PER_DURATION):
            return
        value, now = self._read(), system.monotonic_micros()
        if value != self._seen_value:
            self._seen_value, self._seen_since = value, now
        if value not in ("", self._own_value) and now - self._seen_since < self._duration:
            return
        new_value = system.random_id()
        with self._db.write():
            if self._read() != value:
                return
            self._db.set_meta(self._key, new_value)
        self._own_value, self._renewed_at = new_value, now

    def release(self) -> None:
        """Lets another process take the lease without waiting."""
        self._renewed_at = None
        if self._own_value:
            sql = "DELETE FROM meta WHERE key = ? AND value = ?"
            with self._db.write():
                self._db.run(sql, (self._key, self._own_value))

    def _was_renewed_within(self, micros: int) -> bool:
        renewed_at = self._renewed_at
        return renewed_at is not None and system.monotonic_micros() - renewed_at < micros

    def _read(self) -> str:
        return self._db.value("SELECT value FROM meta WHERE key = ?", (self._key,)) or ""
