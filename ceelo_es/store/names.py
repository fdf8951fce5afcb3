"""Players' names. They live outside the events so that they can be forgotten."""

from collections.abc import Iterable
from hashlib import sha256

from ceelo_es import limits, world
from ceelo_es.cash.nicknames import Nickname, searchable
from ceelo_es.errors import Refusal
from ceelo_es.store.database import Database, Row

# `present` is the folded name, and NULL in a former one. `joined` orders the players.
SCHEMA = (
    """CREATE TABLE names (
        player TEXT NOT NULL, version INTEGER NOT NULL, joined INTEGER NOT NULL,
        name TEXT NOT NULL, salt TEXT NOT NULL, folded TEXT NOT NULL, present TEXT UNIQUE,
        skeleton TEXT NOT NULL, mixed INTEGER NOT NULL, PRIMARY KEY (player, version))""",
    "CREATE INDEX names_by_joined ON names (joined)",
    "CREATE INDEX names_by_skeleton ON names (skeleton)",
)


def new_salt() -> str:
    return world.random_bytes(16).hex()


def name_digest(salt: str, name: str) -> str:
    return sha256(bytes.fromhex(salt) + name.encode()).hexdigest()


class Names:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, players: Iterable[str]) -> dict[str, str]:
        sql = "SELECT player, name FROM names WHERE present IS NOT NULL AND player IN"
        return dict(self._db.rows_among(sql, list(players)))

    def former(self, players: Iterable[str]) -> dict[str, list[str]]:
        """The latest former names of each that has any, newest first."""
        sql = "SELECT version, player, name FROM names WHERE present || '' IS NULL AND player IN"
        found: dict[str, list[str]] = {}
        for _, player, name in sorted(self._db.rows_among(sql, list(players)), reverse=True):
            found.setdefault(player, []).append(name)
        return {player: names[: limits.FORMER_NAMES_SHOWN] for player, names in found.items()}

    def check_free(self, name: Nickname, player: str) -> None:
        for holder, folded in self._db.rows(
            "SELECT player, folded FROM names WHERE present = ? UNION ALL "
            "SELECT player, folded FROM names "
            "WHERE skeleton = ? AND present || '' IS NOT NULL AND mixed + ? > 0",
            (name.folded, name.skeleton, int(name.mixed)),
        ):
            if holder != player:
                how = "is taken" if folded == name.folded else "looks like one that is taken"
                raise Refusal("name_taken", f"That name {how}. Choose another.")

    def give(self, player: str, version: int, name: Nickname, salt: str, forget: bool) -> None:
        joined = self._db.value("SELECT joined FROM names WHERE player = ?", (player,))
        if joined is None:
            joined = self._db.value("SELECT COALESCE(MAX(joined), 0) + 1 FROM names")
        elif forget:
            self._db.run("DELETE FROM names WHERE player = ?", (player,))
            self._db.run("DELETE FROM meta WHERE key = 'scrub'")
            self._db.insert("meta", [("scrub", f"{player} {version}")])
        else:
            self._db.run("UPDATE names SET present = NULL WHERE player = ?", (player,))
        row = (player, version, joined, name.shown, salt, name.folded, name.folded)
        self._db.insert("names", [(*row, name.skeleton, int(name.mixed))])

    def scrub(self) -> None:
        """Clears a forgotten name from the files. If that cannot be done yet, it stays due."""
        due = self._db.value("SELECT value FROM meta WHERE key = 'scrub'")
        if due and self._db.scrub():
            with self._db.write():
                self._db.run("DELETE FROM meta WHERE key = 'scrub' AND value = ?", (due,))

    def renamings(self, players: Iterable[str]) -> list[Row]:
        """For each that was ever renamed: their id, and the version that gave their name."""
        sql = "SELECT player, version FROM names WHERE present || '' <> '' AND version > 1"
        return self._db.rows_among(f"{sql} AND player IN", list(players))

    def find(self, after: int, limit: int, folded: str | None, part: str | None) -> list[Row]:
        """Rows of `joined`, id and name. `part` is looked for in former names too."""
        sql = "SELECT joined, player, name FROM names n WHERE joined > ? AND present || '' <> ''"
        parameters: list[object] = [after]
        if folded is not None:
            sql += " AND present = ?"
            parameters.append(folded)
        if part is not None:
            sql += (
                " AND EXISTS (SELECT 1 FROM names"
                " WHERE player = n.player AND folded LIKE ? ESCAPE '!')"
            )
            escaped = searchable(part).replace("!", "!!").replace("%", "!%").replace("_", "!_")
            parameters.append(f"%{escaped}%")
        return self._db.rows(f"{sql} ORDER BY joined LIMIT ?", [*parameters, limit])
