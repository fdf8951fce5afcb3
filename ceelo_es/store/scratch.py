"""Loads a log export into a temporary store, so that projections can be built from it."""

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
    """Yields the store, and the list of what `verify` checked.

    The export is read only once, so the store holds exactly the events that were verified.
    """
    with (
        tempfile.TemporaryDirectory(prefix="ceelo-report-") as folder,
        closing(Store(Location(Path(folder)))) as store,
    ):
        with store.db.write():
            store.create_event_tables()
        rows: list[StoredEvent] = []
        command = ""

        def flush() -> None:
            with store.db.write():
                store.recorder.insert_events(rows)
            rows.clear()

        def add(event: AnyEvent, leaf: bytes) -> None:
            nonlocal command
            # Flush only between commands, since an unverified one could violate a constraint.
            if event.command != command and len(rows) >= _EVENTS_IN_A_COMMIT:
                flush()
            command = event.command
            rows.append(StoredEvent(event.stream, event.version, event.type, leaf))

        checked = verify_export(export, policy, on_event=add)
        flush()
        yield store, checked
