"""A temporary store that holds a log export, so that projections can follow it as any other."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from eventsourcing.persistence import StoredEvent

from ceelo_es.domain.events import AnyEvent
from ceelo_es.proof.formats import LogExport
from ceelo_es.proof.verify import verify_export
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from ceelo_es.tlog.policy import Policy

_EVENTS_IN_A_COMMIT = 4000


@contextmanager
def verified_store(export: LogExport, policy: Policy) -> Iterator[tuple[Store, list[str]]]:
    """With what `verify` checked. The export is read once, so the store has what was checked."""
    with (
        tempfile.TemporaryDirectory(prefix="ceelo-report-") as folder,
        closing(Store(Location(Path(folder)))) as store,
    ):
        with store.db.write():
            store.factory.create_tables()
        rows: list[StoredEvent] = []
        command = ""

        def flush() -> None:
            with store.db.write():
                store.recorder.insert_events(rows)
            rows.clear()

        def add(event: AnyEvent, leaf: bytes) -> None:
            nonlocal command
            # Only commands that have passed are stored: any other could break a constraint.
            if event.command != command and len(rows) >= _EVENTS_IN_A_COMMIT:
                flush()
            command = event.command
            rows.append(StoredEvent(event.stream, event.version, event.type, leaf))

        checked = verify_export(export, policy, on_event=add)
        flush()
        yield store, checked
