"""Recomputes the comparison forms of names that an earlier edition of the rules produced.

The names themselves never change. Version 1.0 wrote editions 0 and 1. Version 1.1 wrote edition 2,
whose forms depended on the version of Python.
"""

from ceelo_es.domain.players.nicknames import Nickname
from ceelo_es.store.database import Database, Row
from ceelo_es.store.names import EDITION, unique_spelling


def upgrade(db: Database) -> None:
    """Upgrades the names in small commits, so a run that is interrupted loses little work."""
    sql = (
        "SELECT player, version, name FROM names WHERE mixed < ? "
        "AND (player, version) > (?, ?) ORDER BY player, version LIMIT 200"
    )
    last: Row = ("", 0)
    while rows := db.rows(sql, (EDITION, *last)):
        # The forms are slow to compute, so that is done before taking the write lock.
        names = [(player, version, Nickname.unchecked(name)) for player, version, name in rows]
        with db.write():
            for player, version, name in names:
                _upgrade_row(db, player, version, name)
        last = rows[-1][:2]


def _upgrade_row(db: Database, player: str, version: int, name: Nickname) -> None:
    # The query finds nothing if another server has just upgraded this row.
    sql = "SELECT present FROM names WHERE player = ? AND version = ? AND mixed < ?"
    for (old_spelling,) in db.rows(sql, (player, version, EDITION)):
        present = old_spelling and unique_spelling(db, player, name)
        db.run(
            "UPDATE names SET folded = ?, present = ?, skeleton = ?, mixed = ? "
            "WHERE player = ? AND version = ?",
            (name.searchable, present, name.skeleton, EDITION, player, version),
        )
