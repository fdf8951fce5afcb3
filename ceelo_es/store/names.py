"""Players' names. They are stored outside the events, so that they can be erased."""

from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256

from ceelo_es import limits, system
from ceelo_es.domain.players import name_keys
from ceelo_es.domain.players.nicknames import Nickname
from ceelo_es.domain.players.quoting import DELETED
from ceelo_es.errors import Refusal
from ceelo_es.store import scrubbing
from ceelo_es.store.database import Database, Row, placeholders

# Raise this when the comparison forms change. `migrations/name_editions.py` then recomputes them.
# Raise the store's format number too, or an older server would go on writing the old forms.
EDITION = 3

# `joined` orders the players. Some columns still have the names that version 1.0 gave them:
# - `present` is the spelling of a current name, and NULL for a former name. Version 1.0 allowed
#   some names that now have the same spelling. All but one of these "twins" have a tab and their
#   folded name appended.
# - `folded` is the searchable form of the name.
# - `mixed` is the edition of these forms.
#
# An erased player has a single row, with an empty name. It keeps their place in the order.
#
# Queries that test `present || ''` do so to keep the planner from choosing that column's index.
SCHEMA = (
    """CREATE TABLE names (
        player TEXT NOT NULL, version INTEGER NOT NULL, joined INTEGER NOT NULL,
        name TEXT NOT NULL, salt TEXT NOT NULL, folded TEXT NOT NULL, present TEXT UNIQUE,
        skeleton TEXT NOT NULL, mixed INTEGER NOT NULL, PRIMARY KEY (player, version))""",
    "CREATE INDEX names_by_joined ON names (joined)",
    "CREATE INDEX names_by_skeleton ON names (skeleton)",
)
IS_CURRENT = "(present || '' IS NOT NULL OR name = '')"
_CURRENT_NAMES_SQL = f"SELECT player, name FROM names WHERE {IS_CURRENT} AND player IN"


def new_salt() -> str:
    return system.random_bytes(16).hex()


def salted_digest(salt: str, text: str) -> str:
    """Returns the hash that an event stores in place of a name or another text."""
    return sha256(bytes.fromhex(salt) + text.encode()).hexdigest()


def unique_spelling(db: Database, player: str, name: Nickname) -> str:
    """Returns the value for the `present` column, with the folded name appended for a twin."""
    sql = "SELECT 1 FROM names WHERE present = ? AND player <> ?"
    has_twin = db.rows(sql, (name.spelling, player))
    return f"{name.spelling}\t{name.folded}" if has_twin else name.spelling


def _by_player(rows: list[Row]) -> dict[str, str]:
    return {player: name or DELETED for player, name in rows}


class Names:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, players: Iterable[str]) -> dict[str, str]:
        """Returns the players' current names, by player id."""
        return _by_player(self._db.rows_among(_CURRENT_NAMES_SQL, list(players)))

    def submit_of(self, players: Sequence[str]) -> Callable[[], dict[str, str]]:
        """Works like `of`, but queues one query."""
        if not players:
            return dict
        reply = self._db.submit(f"{_CURRENT_NAMES_SQL} ({placeholders(len(players))})", players)
        return lambda: _by_player(reply())

    def former(
        self, players: Iterable[str], limit: int | None = limits.FORMER_NAMES_SHOWN
    ) -> dict[str, list[str]]:
        """Returns the latest former names of each player who has any, newest first."""
        sql = f"SELECT version, player, name FROM names WHERE NOT {IS_CURRENT} AND player IN"
        found: dict[str, list[str]] = {}
        for _, player, name in sorted(self._db.rows_among(sql, list(players)), reverse=True):
            found.setdefault(player, []).append(name)
        return {player: names[:limit] for player, names in found.items()}

    def holder(self, name: str) -> Row | None:
        """Returns `joined`, id and name for the name's holder. Among twins, an exact match wins."""
        spelling = name_keys.spelling(name)
        # The range covers the spelling itself and then its twins, since a tab sorts before \n.
        rows = self._db.rows(
            "SELECT present, joined, player, name FROM names "
            "WHERE present >= ? AND present < ? ORDER BY present",
            (spelling, f"{spelling}\n"),
        )
        exact = [row for row in rows if row[0] == f"{spelling}\t{name_keys.folded(name)}"]
        return (exact or rows)[0][1:] if rows else None

    def check_free(self, name: Nickname, player: str) -> None:
        if (holder := self.holder(name.shown)) and holder[1] != player:
            raise Refusal("name_taken", "That name is taken. Choose another.")
        sql = "SELECT 1 FROM names WHERE skeleton = ? AND present || '' IS NOT NULL AND player <> ?"
        if self._db.rows(f"{sql} LIMIT 1", (name.skeleton, player)):
            raise Refusal("name_taken", "That name looks like one that is taken. Choose another.")

    def give(self, player: str, version: int, name: Nickname, salt: str, forget: bool) -> None:
        """Sets the player's name. With `forget`, all of their earlier names are deleted."""
        joined = self._db.value("SELECT joined FROM names WHERE player = ?", (player,))
        if joined is None:
            joined = self._db.value("SELECT COALESCE(MAX(joined), 0) + 1 FROM names")
        elif forget:
            self._db.run("DELETE FROM names WHERE player = ?", (player,))
            scrubbing.request(self._db)
        else:
            self._db.run("UPDATE names SET present = NULL WHERE player = ?", (player,))
        present = unique_spelling(self._db, player, name)
        forms = (name.searchable, present, name.skeleton, EDITION)
        self._db.insert("names", [(player, version, joined, name.shown, salt, *forms)])

    def erase(self, player: str, version: int) -> None:
        joined = self._db.value("SELECT joined FROM names WHERE player = ?", (player,))
        self._db.run("DELETE FROM names WHERE player = ?", (player,))
        self._db.insert("names", [(player, version, joined, "", "", "", None, "", EDITION)])
        scrubbing.request(self._db)

    def renamings(self, players: Iterable[str]) -> list[Row]:
        """Returns each renamed player's id, and the version that set their current name."""
        sql = f"SELECT player, version FROM names WHERE {IS_CURRENT} AND version > 1"
        return self._db.rows_among(f"{sql} AND player IN", list(players))

    def find(self, after: int | None, limit: int, name: str | None, part: str | None) -> list[Row]:
        """Returns a page of (sort key, id, name). `part` also matches former names.

        The sort key is `joined`, except that a player whose whole name is `part` gets 0, and so
        comes first.
        """
        sql = "SELECT joined, player, name FROM names n WHERE joined > ? AND present || '' <> ''"
        parameters: list[object] = [after or 0]
        first: list[Row] = []
        if name is not None:
            if (holder := self.holder(name)) is None:
                return []
            sql += " AND player = ?"
            parameters.append(holder[1])
        elif part is not None and (holder := self.holder(part)):
            first = [(0, *holder[1:])] if after is None else []
            sql += " AND player <> ?"
            parameters.append(holder[1])
        if part is not None:
            sql += (
                " AND EXISTS (SELECT 1 FROM names"
                " WHERE player = n.player AND folded LIKE ? ESCAPE '!')"
            )
            text = name_keys.searchable(part)
            parameters.append(f"%{text.replace('!', '!!').replace('%', '!%').replace('_', '!_')}%")
        return first + self._db.rows(f"{sql} ORDER BY joined LIMIT ?", [*parameters, limit])
