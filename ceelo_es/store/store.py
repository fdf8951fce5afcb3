"""The `eventsourcing` Application, with the few tables that share its transactions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, starmap
from typing import TypeVar, cast

from eventsourcing.application import AggregateNotFoundError, Application
from eventsourcing.persistence import EventStore, InfrastructureFactory
from eventsourcing.utils import Environment, EnvType

from ceelo_es.domain.admin import rotation
from ceelo_es.domain.events import Aggregate, AnyEvent, EventData
from ceelo_es.errors import NotFound, Unusable
from ceelo_es.store import checkpoints, keys, names, receipts, refused_moves, staff_reads, webhooks
from ceelo_es.store.continuity import Continuity
from ceelo_es.store.cosignatures import Cosignatures
from ceelo_es.store.database import EVENT_COLUMNS, EVENTS, SNAPSHOTS, TABLE_PREFIX
from ceelo_es.store.first_keys import keys_for_new_store
from ceelo_es.store.identities import Identities
from ceelo_es.store.keys import KeyIds, Keys
from ceelo_es.store.location import Location
from ceelo_es.store.log_time import LogTime
from ceelo_es.store.mapper import LeafMapper, LogRow, MsgspecTranscoder, SnapshotMapper, by_stream
from ceelo_es.store.migrations import format_number, missing_tables, name_editions, text_encoding
from ceelo_es.store.repository import VerifyingRepository
from ceelo_es.store.scrubbing import Scrubber
from ceelo_es.store.texts import Texts
from ceelo_es.tlog.merkle import Frontier
from ceelo_es.tlog.notes import Checkpoint

_PAGE_ROWS = 1000
_SCHEMA = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    *names.SCHEMA,
    *receipts.SCHEMA,
    *refused_moves.SCHEMA,
    *staff_reads.SCHEMA,
    *webhooks.SCHEMA,
    *checkpoints.SCHEMA,
)

# Every table, index, type and function that `create` makes, including those of the library.
_SCHEMA_NAMES = (
    *(statement.split()[2] for statement in _SCHEMA),
    *missing_tables.ACCOUNT_SCHEMA_NAMES,
    *(EVENTS, SNAPSHOTS, f"{EVENTS}_notification_id_idx"),
    *("stored_event_text", "es_insert_events_text", "refuse_change", "refuse_older_writer"),
)

A = TypeVar("A", bound=Aggregate)


class Store(Application[str]):
    """The event store. Open it with `existing` to read, or with `with_keys` to run commands."""

    mapper: LeafMapper
    snapshots: EventStore[str]
    repository: VerifyingRepository

    def __init__(self, location: Location) -> None:
        self.location = location
        self.db = location.events_database()
        self.names = names.Names(self.db)
        self.texts = Texts(self.db)
        self.identities = Identities(self.db)
        self.scrubber = Scrubber(self.db)
        self.receipts = receipts.Receipts(self.db)
        self.refused_moves = refused_moves.RefusedMoves(self.db)
        self.staff_reads = staff_reads.StaffReads(self.db)
        self.webhooks = webhooks.Webhooks(self.db)
        self.checkpoints = checkpoints.Checkpoints(self.db, location)
        self.cosignatures = Cosignatures(self.db, self.checkpoints)
        self.time = LogTime()
        self.continuity = Continuity(self.db, self.checkpoints, self.time, self.extends)
        super().__init__()

    # The library's extension points.

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        """Ignores the process's environment, so that no stray variable can change what is stored.

        The library names its PostgreSQL tables after the environment. It must not create them
        whenever a store is opened, because `create` does that in one transaction with ours.
        """
        return Environment(TABLE_PREFIX, {"IS_SNAPSHOTTING_ENABLED": "y", "CREATE_TABLE": "n"})

    def construct_factory(self, env: Environment) -> InfrastructureFactory:
        return self.db.infrastructure_factory(env)

    def construct_transcoder(self) -> MsgspecTranscoder:
        return MsgspecTranscoder()

    def construct_mapper(self) -> LeafMapper:
        return LeafMapper(self.construct_transcoder())

    def construct_snapshot_store(self) -> EventStore[str]:
        """Gives snapshots their own mapper, so that no row of the log can pass for a snapshot."""
        recorder = self.factory.aggregate_recorder(purpose="snapshots")
        return self.factory.event_store(SnapshotMapper(self.construct_transcoder()), recorder)

    def construct_repository(self) -> VerifyingRepository:
        return VerifyingRepository(self.events, self.snapshots, self.db, self.continuity)

    def close(self) -> None:
        super().close()
        self.db.close()

    # Opening and creating a store.

    @classmethod
    def existing(cls, location: Location, *, any_encoding: bool = False) -> "Store":
        """Opens a store without its keys. Only a backup can read one with `any_encoding`."""
        store = cls(location) if location.url or location.events_file.is_file() else None
        if store is None or not store.meta():
            where = "that database" if location.url else location.data
            raise Unusable(f"There is no store in {where}. Check --data and --database.")
        if not any_encoding:
            text_encoding.require_utf8(store.db)
        return store

    @classmethod
    def with_keys(cls, location: Location) -> tuple["Store", Keys]:
        """Opens a store for writing and migrates it. A missing store is created, with its keys."""
        location.make_folder()
        store = cls(location)
        if not store.meta():
            with store.db.write():
                if not store.meta():  # Another server may have just created it.
                    store._create_with_keys()
        text_encoding.require_utf8(store.db)
        store.own_keys()  # A store is not upgraded for a server that cannot then start.
        missing_tables.add_account_tables(store.db)
        missing_tables.add_table(store.db, refused_moves.SCHEMA)
        missing_tables.add_table(store.db, staff_reads.SCHEMA)
        missing_tables.add_table(store.db, webhooks.SCHEMA)
        format_number.upgrade(store.db)
        missing_tables.add_snapshots_table(store.db, store.snapshots.recorder)
        store.close()
        # PostgreSQL's recorders look up their SQL types as they are constructed. Any process may
        # have just created those types, so the store is opened again.
        store = cls(location)
        own = store.own_keys()
        name_editions.upgrade(store.db)
        return store, own

    def own_keys(self) -> Keys:
        """Reads the key files, and checks that they belong to this store."""
        return Keys.read(self.location.keys_folder, KeyIds.from_meta(self.meta()))

    def _create_with_keys(self) -> None:
        self.check_can_create()
        self.create(keys_for_new_store(self.location, self.checkpoints))

    def check_can_create(self) -> None:
        """Raises Unusable if the database has the wrong encoding, or a name we need is taken."""
        if encoding := self.db.unsupported_encoding():
            raise Unusable(
                f"That database cannot be used for a new store: its encoding is {encoding}, not "
                "UTF8. Create a UTF8 database."
            )
        self.db.check_names_free(_SCHEMA_NAMES)

    def create(self, own: Keys) -> None:
        """Creates the tables. The caller holds the write lock and has run `check_can_create`."""
        self.create_event_tables()
        for statement in _SCHEMA:
            self.db.define(statement)
        missing_tables.add_account_tables(self.db)
        self.db.forbid_changes(EVENTS, ("originator_id", "originator_version"))
        self.db.forbid_changes("checkpoints", ("size",))
        format_number.mark_as_current(self.db)
        self.db.insert("meta", [(row, own.ids.of(kind)) for kind, row in keys.META_KEY_OF.items()])

    def create_event_tables(self) -> None:
        """Creates only the library's tables, for events and snapshots."""
        self.db.create_recorder_table(self.recorder)
        self.db.create_recorder_table(self.snapshots.recorder)

    def meta(self) -> dict[str, str]:
        """Returns the store's format and its keys' public ids, or {} if there is no store."""
        if not {"key", "value"} <= set(self.db.columns("meta")):
            return {}
        meta: dict[str, str] = dict(self.db.rows("SELECT key, value FROM meta"))
        if "verifier_key" not in meta:
            return {}  # The table belongs to another application.
        format_number.require_known(meta)
        return meta

    # Reading one stream.

    def find(
        self, id: str, version: int | None = None, defer_long_reads: bool = False
    ) -> Aggregate | None:
        """Returns the aggregate as it is now, or as it was at `version`."""
        try:
            found: Aggregate = self.repository.get(
                id, version=version, defer_long_reads=defer_long_reads
            )
        except AggregateNotFoundError:
            return None
        return found

    def load(self, kind: type[A], id: str, version: int | None = None) -> A:
        """Works like `find`, but raises NotFound unless the aggregate is of this kind."""
        return of_kind(kind, id, self.find(id, version))

    def has(self, id: str) -> bool:
        return id in self.repository

    def stream(
        self, id: str, after: int | None = None, until: int | None = None, limit: int | None = None
    ) -> list[AnyEvent]:
        return cast(list[AnyEvent], list(self.events.get(id, gt=after, lte=until, limit=limit)))

    def slices(self, wanted: Sequence[tuple[str, int, int]]) -> dict[str, list[LogRow]]:
        """Reads parts of many streams in one round trip. Each is an id, `after` and `until`."""
        sql = (
            f"SELECT {self.db.notification_id}, {EVENT_COLUMNS} FROM {EVENTS} "
            "WHERE originator_id = ? AND originator_version > ? AND originator_version <= ? "
            "ORDER BY originator_version"
        )
        return by_stream(self.db.submit_for_each(sql, wanted)())

    def handovers(self, origin: str) -> list[str]:
        """Returns the note of each rotation of this log's signing key, oldest first."""
        found = self.find(rotation.STREAM)
        notes = found.handovers if isinstance(found, rotation.Rotations) else ()
        return [note for note in notes if f"\n{origin}+" in note]

    def names_of(self, players: Iterable[str]) -> dict[str, str]:
        return self.names.of(players)

    def renamed_since(self, aggregate: Aggregate, players: Iterable[str]) -> bool:
        """Returns whether any of the players got a new name after the aggregate's last event."""
        if not (renamings := self.names.renamings(players)):
            return False
        since = self._notification_id(aggregate.id, aggregate.version)
        return any(self._notification_id(*renaming) > since for renaming in renamings)

    def count_up_to(self, event: AnyEvent) -> int:
        """Counts the events in the log up to this one. It scans them, so use it rarely."""
        id = self._notification_id(event.stream, event.version)
        sql = f"SELECT COUNT(*) FROM {EVENTS} WHERE {self.db.notification_id} <= ?"
        return int(self.db.value(sql, (id,)))

    def _notification_id(self, id: str, version: int) -> int:
        sql = f"SELECT {self.db.notification_id} FROM {EVENTS} WHERE originator_id = ?"
        return self.db.value(f"{sql} AND originator_version = ?", (id, version)) or 0

    # Reading the whole log.

    def head(self) -> int:
        """Returns the last event's notification id. These ids order the log, but may have gaps."""
        return self.submit_head()()

    def submit_head(self) -> Callable[[], int]:
        reply = self.db.submit(f"SELECT MAX({self.db.notification_id}) FROM {EVENTS}")
        return lambda: reply()[0][0] or 0

    def submit_streams_after(self, id: int, limit: int) -> Callable[[], list[str]]:
        """Queues a query, in case it is needed, for the streams of the events that follow `id`."""
        key = self.db.notification_id
        events = f"SELECT originator_id FROM {EVENTS} WHERE {key} > ? ORDER BY {key} LIMIT ?"
        reply = self.db.submit_in_case(f"SELECT DISTINCT * FROM ({events}) later", (id, limit))
        return lambda: [stream for (stream,) in reply()]

    def count(self) -> int:
        """Counts the events in the log. It scans them, so use it rarely."""
        return int(self.db.value(f"SELECT COUNT(*) FROM {EVENTS}"))

    def after(self, id: int, limit: int, stop: int = 2**63 - 1) -> list[LogRow]:
        """Returns the rows whose notification ids are above `id` and at most `stop`."""
        key = self.db.notification_id
        sql = f"SELECT {key}, {EVENT_COLUMNS} FROM {EVENTS} WHERE {key} > ? AND {key} <= ?"
        return list(
            starmap(LogRow, self.db.rows(f"{sql} ORDER BY {key} LIMIT ?", (id, stop, limit)))
        )

    def pages(self, stop: int, after: int = 0) -> Iterator[list[LogRow]]:
        """Yields the log up to the notification id `stop`, a page at a time."""
        while after < stop and (page := self.after(after, _PAGE_ROWS, stop)):
            yield page
            after = page[-1].id

    def scan(self, stop: int, after: int = 0) -> Iterator[LogRow]:
        return chain.from_iterable(self.pages(stop, after))

    def extends(self, checkpoint: Checkpoint) -> bool:
        """Returns whether the log begins with the checkpoint's events. It reads all of them."""
        tree = Frontier()
        for row in self.scan(self.head()):
            if tree.size == checkpoint.size:
                break
            tree.append(row.state)
        return (tree.size, tree.root()) == (checkpoint.size, checkpoint.root)

    def of_type(self, *data_types: type[EventData], after: int = 0) -> Iterator[AnyEvent]:
        """Yields the events of these types that follow a notification id.

        It scans that part of the log, so use it rarely.
        """
        topics, start = [data_type.__name__ for data_type in data_types], after + 1
        while rows := self.recorder.select_notifications(start, _PAGE_ROWS, topics=topics):
            yield from map(self.mapper.to_domain_event, rows)
            start = rows[-1].id + 1

    def leaves(self, ids: Sequence[int]) -> dict[int, bytes]:
        """Returns the stored bytes of the events that have these notification ids."""
        column = self.db.notification_id
        sql = f"SELECT {column}, state FROM {EVENTS} WHERE {column} IN"
        return dict(self.db.rows_among(sql, ids))

    def drop_snapshots(self) -> None:
        """Deletes all snapshots in small batches, so that no command waits long for the lock."""
        if SNAPSHOTS not in self.db.tables():
            return
        key = "originator_id, originator_version"
        sql = f"DELETE FROM {SNAPSHOTS} WHERE ({key}) IN (SELECT {key} FROM {SNAPSHOTS} LIMIT 500)"
        for _ in range(0, self.db.value(f"SELECT COUNT(*) FROM {SNAPSHOTS}"), 500):
            with self.db.write():
                self.db.run(sql)


def of_kind(kind: type[A], id: str, found: Aggregate | None) -> A:
    """Returns `found` if it is of this kind, and raises NotFound otherwise."""
    if not isinstance(found, kind):
        raise NotFound(kind.__name__.lower(), id)
    return found
