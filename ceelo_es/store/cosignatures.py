"""The witnesses' latest cosignatures. Older ones are deleted, as a later one implies them."""

from collections import defaultdict
from typing import NamedTuple

from ceelo_es.store.checkpoints import Checkpoints
from ceelo_es.store.database import Database
from ceelo_es.tlog.notes import Checkpoint
from ceelo_es.tlog.policy import Policy, Witness

TABLE = "cosignatures"
SCHEMA = (
    f"CREATE TABLE {TABLE} (origin TEXT, witness TEXT, size INTEGER, line TEXT NOT NULL, "
    "PRIMARY KEY (origin, witness, size))"
)
# How many of a witness's cosignatures may wait for a quorum. This is more than can arrive while a
# slow witness answers one request.
_MAX_WAITING = 128


def has_table(db: Database) -> bool:
    return db.columns(TABLE) == ["origin", "witness", "size", "line"]


class Cosigned(NamedTuple):
    """What the witnesses of one policy have cosigned."""

    policy: Policy
    lines: dict[int, dict[str, str]]  # Keyed by checkpoint size, then by witness name.

    def sizes_of(self, witness: Witness) -> list[int]:
        return sorted(size for size, lines in self.lines.items() if witness.name in lines)

    def size_of(self, witness: Witness) -> int | None:
        return max(self.sizes_of(witness), default=None)

    def witnessed_size(self) -> int | None:
        """Returns the size of the newest checkpoint that has a quorum."""
        met = (size for size, lines in self.lines.items() if self.policy.is_met_by(lines))
        return max(met, default=None)


class Cosignatures:
    def __init__(self, db: Database, checkpoints: Checkpoints) -> None:
        self._db = db
        self._checkpoints = checkpoints

    def exist(self) -> bool:
        """Returns whether the table exists. A store gets it together with its first witness."""
        return has_table(self._db)

    def of(self, origin: str, policy: Policy) -> Cosigned:
        names = {str(witness.key): witness.name for witness in policy.witnesses}
        lines: dict[int, dict[str, str]] = defaultdict(dict)
        sql = f"SELECT witness, size, line FROM {TABLE} WHERE origin = ? ORDER BY witness"
        for key, size, line in self._db.rows(sql, (origin,)) if names else ():
            if key in names:
                lines[size][names[key]] = line
        return Cosigned(policy, dict(lines))

    def witnessed(self, origin: str, policy: Policy) -> Checkpoint | None:
        """Returns the newest checkpoint that has a quorum, with all its cosignatures."""
        cosigned = self.of(origin, policy)
        size = cosigned.witnessed_size()
        signed = None if size is None else self._checkpoints.at(size)
        return signed and signed.with_lines(cosigned.lines[signed.size].values())

    def reaching(self, origin: str, size: int) -> list[str]:
        """Returns the key names of the witnesses that have cosigned at least `size` events."""
        sql = f"SELECT DISTINCT witness FROM {TABLE} WHERE origin = ? AND size >= ? ORDER BY 1"
        keys = self._db.rows(sql, (origin, size)) if self.exist() else ()
        return [key.partition("+")[0] for (key,) in keys]

    def add(self, signed: Checkpoint, policy: Policy, witness: Witness, line: str) -> None:
        """Stores a cosignature, and deletes those of the witness that are no longer needed."""
        key = (signed.origin, str(witness.key))
        with self._db.write():
            self._db.insert(TABLE, [(*key, signed.size, line)], "ON CONFLICT DO NOTHING")
            cosigned = self.of(signed.origin, policy)
            sizes, witnessed = cosigned.sizes_of(witness), cosigned.witnessed_size()
            waiting = [size for size in sizes if witnessed is None or size > witnessed]
            for size in set(sizes) - {sizes[-1], witnessed, *waiting[-_MAX_WAITING:]}:
                sql = f"DELETE FROM {TABLE} WHERE origin = ? AND witness = ? AND size = ?"
                self._db.run(sql, (*key, size))
