"""Raises the store's format number, which stops every older version of Ceelo from writing.

Two versions must never write to one store, since each would enforce its own rules, as on which
names are the same. Every commit of commands checks the number under the write lock.
"""

from collections.abc import Mapping

from ceelo_es.errors import TooNew, Unavailable
from ceelo_es.store.database import EVENTS, Database

# Raise this in any release that changes what is stored, or how it is compared. Versions 1.0 and 1.1
# both wrote the number 1.
FORMAT = 3
_KNOWN = {str(number) for number in range(1, FORMAT + 1)}


class Superseded(Unavailable):
    def __init__(self) -> None:
        super().__init__(
            "server_outdated",
            "A newer version of Ceelo has upgraded the store, so this server no longer writes to "
            "it. The operator must upgrade this server.",
        )


def is_newer(meta: Mapping[str, str]) -> bool:
    return meta.get("format") not in _KNOWN


def require_known(meta: Mapping[str, str]) -> None:
    if is_newer(meta):
        raise TooNew(f"format {meta.get('format')} of the store")


def upgrade(db: Database) -> None:
    if _read(db) == FORMAT:
        return
    with db.write():
        if _read(db) < FORMAT:  # Another process may have just upgraded it.
            mark_as_current(db)


def mark_as_current(db: Database) -> None:
    """Sets the number, and shuts out 1.0 and 1.1, which read it only when they start."""
    db.set_meta("format", str(FORMAT))
    db.refuse_older_writers((EVENTS, "checkpoints"))


def _read(db: Database) -> int:
    meta: dict[str, str] = dict(db.rows("SELECT key, value FROM meta WHERE key = 'format'"))
    require_known(meta)
    return int(meta["format"])
