"""The Merkle root that a log had at any earlier size, from 32 bytes on disk for each event.

The tree of any size is made of full subtrees. Each of those was the last peak of the tree at the
moment when it was completed. So it is enough to keep the last peak at each size.
"""

import sqlite3

from ceelo_es.tlog import merkle
from ceelo_es.tlog.merkle import HASH_BYTES, Frontier, Span

_PEAKS_PER_ROW = 1024


class PastRoots:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._unsaved: list[bytes] = []
        self._size = 0
        # A row has the peaks of consecutive sizes, which end with `size`.
        db.execute("CREATE TABLE IF NOT EXISTS last_peaks (size INTEGER PRIMARY KEY, peaks)")

    def add(self, tree: Frontier) -> None:
        """Call this at every size of the log, in order."""
        self._unsaved += tree.peaks[-1:]
        self._size = tree.size
        if len(self._unsaved) >= _PEAKS_PER_ROW:
            self.flush()

    def flush(self) -> None:
        if self._unsaved:
            row = (self._size, b"".join(self._unsaved))
            self._db.execute("INSERT INTO last_peaks VALUES (?, ?)", row)
            self._unsaved.clear()

    def root_at(self, size: int) -> bytes:
        self.flush()
        return merkle.hash_of((0, size), self._hash_of_peak)

    def _hash_of_peak(self, peak: Span) -> bytes:
        _, end = peak
        sql = "SELECT size, peaks FROM last_peaks WHERE size >= ? ORDER BY size LIMIT 1"
        last_size, peaks = self._db.execute(sql, (end,)).fetchone()
        stop = len(peaks) - (last_size - end) * HASH_BYTES
        return bytes(peaks[stop - HASH_BYTES : stop])
