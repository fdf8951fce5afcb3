"""How the eventsourcing library is put together here, and why that departs from its defaults."""

from typing import Any, NoReturn

from eventsourcing.persistence import (
    AggregateRecorder,
    ApplicationRecorder,
    EventStore,
    InfrastructureFactory,
    Mapper,
    Transcoder,
)
from eventsourcing.utils import Environment

from ceelo_es.store.database import Database
from ceelo_es.store.mapper import Json, LeafMapper, SnapshotMapper

# The process's environment is not read: a stray CIPHER_KEY or COMPRESSOR_TOPIC would change
# the stored bytes.
SETTINGS = {InfrastructureFactory.IS_SNAPSHOTTING_ENABLED: "y"}


class Infrastructure(InfrastructureFactory[Any]):
    def __init__(self, env: Environment, db: Database) -> None:
        super().__init__(env)
        self._db = db
        # The library's own recorders, on connections that we lend them. So its rows commit with
        # our receipts and names, and it cannot retry a commit whose reply was lost, which would
        # collide with its own rows.
        self._events, self._snapshots = db.recorders()

    def application_recorder(self) -> ApplicationRecorder:
        return self._events

    def aggregate_recorder(self, purpose: str = "events") -> AggregateRecorder:
        return self._snapshots if purpose == "snapshots" else self._events

    def transcoder(self) -> Transcoder:
        """msgspec, which writes the same bytes for the same event every time."""
        return Json()

    def mapper(self, transcoder: Transcoder | None = None, mapper_class: Any = None) -> Mapper[Any]:
        """The library's leaves the stream and the version out of `state`, and names a Python class.

        Ours stores the whole event under its type's name, so that `state` is the Merkle leaf.
        """
        return super().mapper(transcoder, mapper_class or LeafMapper)

    def event_store(
        self, mapper: Mapper[Any] | None = None, recorder: AggregateRecorder | None = None
    ) -> EventStore[Any]:
        """Snapshots get a mapper of their own, so that no row of the log can pass for one."""
        if recorder is self._snapshots:
            mapper = self.mapper(mapper_class=SnapshotMapper)
        return super().event_store(mapper, recorder)

    def tracking_recorder(self, tracking_recorder_class: Any = None) -> NoReturn:
        """A follower keeps its position beside its own rows, which on SQLite are another file."""
        raise NotImplementedError("followers keep their own positions")

    def process_recorder(self) -> NoReturn:
        """A reactor sends ordinary commands, each safe to send twice, and so needs none."""
        raise NotImplementedError("reactors send ordinary commands")

    def create_tables(self) -> None:
        for recorder in (self._events, self._snapshots):
            recorder.create_table()  # type: ignore[attr-defined]

    def create_snapshots_table(self) -> None:
        self._snapshots.create_table()  # type: ignore[attr-defined]

    def close(self) -> None:
        self._db.close()
