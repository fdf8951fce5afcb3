"""Spaces out the requests to each witness. The times are in the store, which all servers share."""

import msgspec

from ceelo_es.domain.times import SECOND
from ceelo_es.store.database import Database
from ceelo_es.store.log_time import LogTime
from ceelo_es.tlog.policy import Witness

_MAX_SKEW_MICROS = 10 * SECOND


class _Times(msgspec.Struct):
    asked: int = 0
    paused_until: int = 0


class WitnessTurns:
    def __init__(self, db: Database, time: LogTime, witness: Witness, interval: float) -> None:
        self._db, self._time, self._key = db, time, f"witness {witness.key}"
        self._interval_micros = round(interval * SECOND)

    def take(self) -> bool:
        """Returns whether the witness may be asked now. If so, that counts as a request."""
        with self._db.write():
            if is_due := self.is_due():
                self._save(_Times(asked=self._time.now_micros()))
            return is_due

    def pause(self, seconds: float) -> None:
        with self._db.write():
            until = self._time.now_micros() + round(seconds * SECOND)
            self._save(_Times(self._read().asked, until))

    def is_due(self) -> bool:
        times, now = self._read(), self._time.now_micros()
        until = max(times.asked + self._interval_micros, times.paused_until)
        # Servers' clocks differ a little. A much later time comes from a wrong one, and is ignored.
        return now >= until or now < times.asked - _MAX_SKEW_MICROS

    def _read(self) -> _Times:
        saved = self._db.value("SELECT value FROM meta WHERE key = ?", (self._key,))
        return msgspec.json.decode(saved or "{}", type=_Times)

    def _save(self, times: _Times) -> None:
        self._db.set_meta(self._key, msgspec.json.encode(times).decode())
