"""Records when a server last refused clients for capacity, so that every server's clock knows."""

from ceelo_es.store.database import Database

_KEY = "overloaded"


def record_overload(db: Database, micros: int) -> None:
    with db.write():
        db.set_meta(_KEY, str(micros))


def last_overload_micros(db: Database) -> int:
    """Returns 0 if there has been none."""
    return int(db.value("SELECT value FROM meta WHERE key = ?", (_KEY,)) or 0)
