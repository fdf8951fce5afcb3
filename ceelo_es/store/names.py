"""Players' names. They live outside the events so that they can be forgotten."""

from collections.abc import Iterable
from hashlib import sha256

from ceelo_es import limits, system
from ceelo_es.domain.players import name_keys
from ceelo_es.domain.players.nicknames import Nickname
from ceelo_es.errors import Refusal
from ceelo_es.store.database import Database, Row

# `joined` orders the players. The other columns keep the names that version 1.0 gave them:
# - `present` is the name's spelling, and NULL in a former name. Of twins whom 1.0 told apart, and
#   who now have one spelling, all but one add a tab and their folded name.
# - `folded` is its searchable form.
# - `mixed` is the edition of these forms. In 1.0 it was 0 or 1.
_EDITION = 2
SCHEMA = (
    """CREATE TABLE names (
        player TEXT NOT NULL, version INTEGER NOT NULL, joined INTEGER NOT NULL,
        name TEXT NOT NULL, salt TEXT NOT NULL, folded TEXT NOT NULL, present TEXT UNIQUE,
        skeleton TEXT NOT NULL, mixed INTEGER NOT NULL, PRIMARY KEY (player, version))""",
    "CREATE INDEX names_by_joined ON names (joined)",
    "CREATE INDEX names_by_skeleton ON names (skeleton)",
)


def new_salt() -> str:
    return system.random_bytes(16).hex()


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

    def holder(self, name: str) -> Row | None:
        """The `joined`, id and name of the player who has it. An exact spelling wins."""
        spelling = name_keys.spelling(name)
        # The name itself comes first, and then its twins.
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
        joined = self._db.value("SELECT joined FROM names WHERE player = ?", (player,))
        if joined is None:
            joined = self._db.value("SELECT COALESCE(MAX(joined), 0) + 1 FROM names")
        elif forget:
            self._db.run("DELETE FROM names WHERE player = ?", (player,))
            self._db.run("DELETE FROM meta WHERE key = 'scrub'")
            self._db.insert("meta", [("scrub", f"{player} {version}")])
        else:
            self._db.run("UPDATE names SET present = NULL WHERE player = ?", (player,))
        keys = (name.searchable, self._present(player, name, name.folded), name.skeleton, _EDITION)
        self._db.insert("names", [(player, version, joined, name.shown, salt, *keys)])

    def bring_up_to_date(self) -> None:
        """Makes the forms of an earlier edition again, a few names to a commit."""
        sql = (
            "SELECT player, version, name FROM names WHERE mixed < ? "
            "AND (player, version) > (?, ?) ORDER BY player, version LIMIT 200"
        )
        last: Row = ("", 0)
        while rows := self._db.rows(sql, (_EDITION, *last)):
            names = [(player, version, Nickname.unchecked(it)) for player, version, it in rows]
            with self._db.write():
                for player, version, name in names:
                    self._renew(player, version, name)
            last = rows[-1][:2]

    def _renew(self, player: str, version: int, name: Nickname) -> None:
        sql = "SELECT present FROM names WHERE player = ? AND version = ? AND mixed < ?"
        for (old,) in self._db.rows(sql, (player, version, _EDITION)):  # unless another server has
            present = old and self._present(player, name, old)
            self._db.run(
                "UPDATE names SET folded = ?, present = ?, skeleton = ?, mixed = ? "
                "WHERE player = ? AND version = ?",
                (name.searchable, present, name.skeleton, _EDITION, player, version),
            )

    def _present(self, player: str, name: Nickname, folded: str) -> str:
        sql = "SELECT 1 FROM names WHERE present = ? AND player <> ?"
        has_a_twin = self._db.rows(sql, (name.spelling, player))
        return f"{name.spelling}\t{folded}" if has_a_twin else name.spelling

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

    def find(self, after: int | None, limit: int, name: str | None, part: str | None) -> list[Row]:
        """Rows of a key, id and name. `part` is looked for in former names too.

        The key is `joined`, but 0 for the player whose whole name `part` is, who so comes first.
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
