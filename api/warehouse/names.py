"""Fetches the players' current names. They are outside the log, so nothing proves them."""

from pathlib import Path

from api.warehouse import tables
from api.warehouse.bulk import PendingRows
from api.warehouse.database import Connection
from ceelo_es import limits
from ceelo_es.proof.monitor.remote import RemoteLog


def add_names(db: Connection, remote: RemoteLog, scratch: Path) -> int:
    """Stores the name of each player who is in the tables and not erased. Returns their number."""
    players = db.execute(f"SELECT id FROM {tables.PLAYERS.storage} WHERE NOT erased").fetchall()
    unnamed, pending, cursor = {id for (id,) in players}, PendingRows(scratch), None
    # The list has the oldest players first, so a server cannot keep this loop going.
    for _ in range(0, len(players), limits.PAGE_ROWS):
        names, cursor = remote.names(cursor)
        rows = [{"id": id, "label": name} for id, name in names.items() if id in unnamed]
        pending.add(tables.NAMES, rows)
        unnamed.difference_update(names)
        if cursor is None:
            break
    pending.insert_into(db)
    return len(players) - len(unnamed)
