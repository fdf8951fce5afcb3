"""The text that people typed. It is stored outside the events, so that it can be erased."""

from collections.abc import Collection, Iterable

from ceelo_es.domain.texts import ERASED, LoggedText, ShownTexts
from ceelo_es.store import scrubbing
from ceelo_es.store.database import Database

# An id in `erased_texts` is an erased player's, or the stream of a redaction. Its row also hides
# the text that versions 1.0 and 1.1 put in the log. `is_pending` is 1 while the player still has
# rows in `user_texts`.
SCHEMA = (
    """CREATE TABLE user_texts (
        digest TEXT PRIMARY KEY, author TEXT NOT NULL, salt TEXT NOT NULL, text TEXT NOT NULL)""",
    "CREATE INDEX user_texts_by_author ON user_texts (author)",
    "CREATE TABLE erased_texts (id TEXT PRIMARY KEY, is_pending INTEGER NOT NULL)",
    "CREATE INDEX erased_texts_pending ON erased_texts (is_pending)",
)
_DELETIONS_PER_COMMIT = 1000


class Texts:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._has_tables = False

    def exist(self) -> bool:
        """A store of version 1.0 or 1.1 lacks the tables until it is opened for writing.

        So does the temporary store in which `ceelo report` reads an export.
        """
        if not self._has_tables:
            self._has_tables = self._db.columns("erased_texts") == ["id", "is_pending"]
        return self._has_tables

    def add(self, digest: str, author: str, salt: str, text: str) -> None:
        self._db.insert("user_texts", [(digest, author, salt, text)])

    def read(self, wanted: Iterable[LoggedText]) -> ShownTexts:
        texts = set(wanted)
        digests = [it.digest for it in texts if it.digest and self.exist()]
        sql = "SELECT digest, text FROM user_texts WHERE digest IN"
        stored: dict[str | None, str] = dict(self._db.rows_among(sql, digests))
        shown = {it: stored.get(it.digest, ERASED) if it.digest else it.value for it in texts}
        return shown | dict.fromkeys(self.erased_among(texts), ERASED)

    def erased_among(self, texts: Collection[LoggedText]) -> list[LoggedText]:
        """Returns the texts that were redacted, or whose authors were erased."""
        if not (texts and self.exist()):
            return []
        ids = list({id for it in texts for id in (it.author, it.redaction_id)})
        erased = {
            id for (id,) in self._db.rows_among("SELECT id FROM erased_texts WHERE id IN", ids)
        }
        return [it for it in texts if it.author in erased or it.redaction_id in erased]

    def redact(self, text: LoggedText) -> None:
        self._db.insert("erased_texts", [(text.redaction_id, 0)])
        if text.digest:
            self._db.run("DELETE FROM user_texts WHERE digest = ?", (text.digest,))
            scrubbing.request(self._db)

    def erase_author(self, player: str) -> None:
        """Hides all the player's texts at once. If there are many, `purge` deletes the rest."""
        self._db.insert("erased_texts", [(player, 1)])
        self._delete_batch(player)

    def pending_authors(self) -> list[str]:
        return [id for (id,) in self._db.rows("SELECT id FROM erased_texts WHERE is_pending = 1")]

    def purge(self) -> None:
        """Deletes one more batch for each erased player. A batch delays no command for long."""
        for player in self.pending_authors():
            with self._db.write():
                self._delete_batch(player)

    def _delete_batch(self, player: str) -> None:
        sql = "SELECT digest FROM user_texts WHERE author = ? LIMIT ?"
        digests = [digest for (digest,) in self._db.rows(sql, (player, _DELETIONS_PER_COMMIT))]
        self._db.run_among("DELETE FROM user_texts WHERE digest IN", digests)
        if len(digests) < _DELETIONS_PER_COMMIT:
            self._db.run("UPDATE erased_texts SET is_pending = 0 WHERE id = ?", (player,))
        scrubbing.request(self._db)
