"""The eventsourcing Application, with the few tables that share its transactions."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, starmap
from typing import TypeVar, cast

from eventsourcing.application import Application
from eventsourcing.utils import Environment, EnvType

from ceelo_es.domain.events import Aggregate, AnyEvent, EventData
from ceelo_es.errors import NotFound, TooNew, Unusable
from ceelo_es.store import checkpoints, keys, names, receipts
from ceelo_es.store.aggregates import Aggregates
from ceelo_es.store.continuity import Continuity
from ceelo_es.store.cosignatures import Cosignatures
from ceelo_es.store.database import EVENT_COLUMNS, EVENTS, SNAPSHOTS
from ceelo_es.store.infrastructure import SETTINGS, Infrastructure
from ceelo_es.store.keys import Keys
from ceelo_es.store.location import Location
from ceelo_es.store.log_time import LogTime
from ceelo_es.store.mapper import LeafMapper, LogRow
from ceelo_es.tlog.merkle import Frontier
from ceelo_es.tlog.notes import Checkpoint

FORMAT = 1
_SCHEMA = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    *names.SCHEMA,
    *receipts.SCHEMA,
    *checkpoints.SCHEMA,
)

# All that `create` makes in a schema, the library's own included.
_NAMES = (
    *(statement.split()[2] for statement in _SCHEMA),
    *(EVENTS, SNAPSHOTS, f"{EVENTS}_notification_id_idx"),
    *("stored_event_text", "es_insert_events_text", "refuse_change"),
)

A = TypeVar("A", bound=Aggregate)


class Store(Application[str]):
    """Reading needs no key. Open one with `existing` or `with_keys`."""

    factory: Infrastructure
    mapper: LeafMapper

    def __init__(self, location: Location) -> None:
        self.location = location
        self.db = location.events_database()
        self.names = names.Names(self.db)
        self.receipts = receipts.Receipts(self.db)
        self.checkpoints = checkpoints.Checkpoints(self.db, location.data)
        self.cosignatures = Cosignatures(self.db, self.checkpoints)
        self.time = LogTime()
        self.continuity = Continuity(self)
        self.aggregates = Aggregates(self)
        super().__init__()

    @classmethod
    def existing(cls, location: Location) -> "Store":
        store = cls(location) if location.url or location.events_file.is_file() else None
        if store is None or not store.meta():
            where = "that database" if location.url else location.data
            raise Unusable(f"There is no store in {where}. Check --data and --database.")
        return store

    @classmethod
    def with_keys(cls, location: Location) -> tuple["Store", Keys]:
        """Opens a store for writing, making it and its keys if there is none."""
        location.make_folder()
        store = cls(location)
        if not store.meta():
            with store.db.write():
                if not store.meta():
                    store._found()
        if SNAPSHOTS not in store.db.tables():
            with store.db.write():
                store.factory.create_snapshots_table()
        store.close()
        # Afresh, since the recorders look up their types, which any process may have just made.
        store = cls(location)
        own = store.own_keys()
        store.names.bring_up_to_date()
        return store, own

    def own_keys(self) -> Keys:
        folder = self.location.data
        own = Keys.read(folder)
        if not own.public_ids().items() <= self.meta().items():
            raise Unusable(f"The keys in {folder} are not this store's own. Put its keys there.")
        return own

    def _found(self) -> None:
        folder = self.location.data
        if (folder / checkpoints.LATEST_FILE).exists():
            raise Unusable(
                f"The keys in {folder} have signed a log, but this store is empty, and one key "
                "never signs two histories. Check --database, use `ceelo restore`, or choose a "
                "new --data folder."
            )
        self.check_room()
        if not all((folder / name).exists() for name in keys.FILES):
            Keys.generate().write(folder)
        self.create(Keys.read(folder))

    def check_room(self) -> None:
        """Refuses a place where no store may be made."""
        if why := self.db.unfit():
            raise Unusable(f"That database cannot hold a new store: {why}. Create another.")
        self.db.check_names_free(_NAMES)

    def create(self, own: Keys) -> None:
        """Makes the tables of an empty store. The caller holds the write lock, and has room."""
        self.factory.create_tables()
        for statement in _SCHEMA:
            self.db.define(statement)
        self.db.forbid_changes(EVENTS, ("originator_id", "originator_version"))
        self.db.forbid_changes("checkpoints", ("size",))
        self.db.insert("meta", [("format", str(FORMAT)), *own.public_ids().items()])

    def meta(self) -> dict[str, str]:
        """The store's format and the public ids of its keys; empty if it was never made."""
        if not {"key", "value"} <= set(self.db.columns("meta")):
            return {}
        meta: dict[str, str] = dict(self.db.rows("SELECT key, value FROM meta"))
        if "verifier_key" not in meta:
            return {}  # somebody else's table
        if meta.get("format") != str(FORMAT):
            raise TooNew(f"format {meta.get('format')} of the store")
        return meta

    def find(
        self, id: str, version: int | None = None, defer_long_reads: bool = False
    ) -> Aggregate | None:
        """The aggregate as the store has it now, or had it at `version`."""
        return self.aggregates.find(id, version, defer_long_reads)

    def load(self, kind: type[A], id: str, version: int | None = None) -> A:
        return of_kind(kind, id, self.find(id, version))

    def has(self, id: str) -> bool:
        return bool(self.db.rows(f"SELECT 1 FROM {EVENTS} WHERE originator_id = ? LIMIT 1", (id,)))

    def stream(
        self, id: str, after: int | None = None, until: int | None = None, limit: int | None = None
    ) -> list[AnyEvent]:
        return cast(list[AnyEvent], list(self.events.get(id, gt=after, lte=until, limit=limit)))

    def names_of(self, players: Iterable[str]) -> dict[str, str]:
        return self.names.of(players)

    def renamed_since(self, aggregate: Aggregate, players: Iterable[str]) -> bool:
        """Whether any of them got a new name after the aggregate's latest event."""
        if not (renamings := self.names.renamings(players)):
            return False
        since = self._notification_of(aggregate.id, aggregate.version)
        return any(self._notification_of(*renaming) > since for renaming in renamings)

    def count_up_to(self, event: AnyEvent) -> int:
        """How many events the log has up to this one. It counts them, so it is for rare use."""
        id = self._notification_of(event.stream, event.version)
        sql = f"SELECT COUNT(*) FROM {EVENTS} WHERE {self.db.notification_id} <= ?"
        return int(self.db.value(sql, (id,)))

    def _notification_of(self, id: str, version: int) -> int:
        sql = f"SELECT {self.db.notification_id} FROM {EVENTS} WHERE originator_id = ?"
        return self.db.value(f"{sql} AND originator_version = ?", (id, version)) or 0

    def head(self) -> int:
        """The library's id of the last event. It orders the log, but may have gaps."""
        return self.db.value(f"SELECT MAX({self.db.notification_id}) FROM {EVENTS}") or 0

    def after(self, id: int, limit: int, stop: int = 2**63 - 1) -> list[LogRow]:
        key = self.db.notification_id
        sql = f"SELECT {key}, {EVENT_COLUMNS} FROM {EVENTS} WHERE {key} > ? AND {key} <= ?"
        return list(
            starmap(LogRow, self.db.rows(f"{sql} ORDER BY {key} LIMIT ?", (id, stop, limit)))
        )

    def pages(self, stop: int, after: int = 0) -> Iterator[list[LogRow]]:
        """The log up to `stop`, a page at a time."""
        while after < stop and (page := self.after(after, 1000, stop)):
            yield page
            after = page[-1].id

    def scan(self, stop: int, after: int = 0) -> Iterator[LogRow]:
        return chain.from_iterable(self.pages(stop, after))

    def extends(self, checkpoint: Checkpoint) -> bool:
        """Whether the log begins with the events that it signed. It reads them all."""
        tree = Frontier()
        for row in self.scan(self.head()):
            if tree.size == checkpoint.size:
                break
            tree.append(row.state)
        return (tree.size, tree.root()) == (checkpoint.size, checkpoint.root)

    def of_type(self, fact: type[EventData]) -> list[AnyEvent]:
        """Reads the whole log to find them, so it is for rare types and rare questions."""
        rows = self.recorder.select_notifications(None, 1_000_000, topics=[fact.__name__])
        return [self.mapper.to_domain_event(row) for row in rows]

    def leaves(self, ids: Sequence[int]) -> dict[int, bytes]:
        column = self.db.notification_id
        sql = f"SELECT {column}, state FROM {EVENTS} WHERE {column} IN"
        return dict(self.db.rows_among(sql, ids))

    def drop_snapshots(self) -> None:
        """A few at a time, so that no command waits long."""
        if SNAPSHOTS not in self.db.tables():
            return
        key = "originator_id, originator_version"
        some = f"DELETE FROM {SNAPSHOTS} WHERE ({key}) IN (SELECT {key} FROM {SNAPSHOTS} LIMIT 500)"
        for _ in range(0, self.db.value(f"SELECT COUNT(*) FROM {SNAPSHOTS}"), 500):
            with self.db.write():
                self.db.run(some)

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        return Environment(name, SETTINGS)

    def construct_factory(self, env: Environment) -> Infrastructure:
        return Infrastructure(env, self.db)


def of_kind(kind: type[A], id: str, found: Aggregate | None) -> A:
    if not isinstance(found, kind):
        raise NotFound(kind.__name__.lower(), id)
    return found
