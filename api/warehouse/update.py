"""Makes or updates a warehouse.

The work happens in the state folder beside the user's file. That is a monitor's state folder, which
also has a working copy of the tables. The user's file is then replaced by that copy plus the names.
So a reader never waits for an update, and no former name survives in the file's unused space.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import duckdb

from api.warehouse import tables
from api.warehouse.database import (
    Connection,
    Coverage,
    connect,
    literal,
    open_warehouse,
    read_coverage,
)
from api.warehouse.loader import Loader
from api.warehouse.names import add_names
from ceelo_es import atomic_files
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Unusable
from ceelo_es.progress import Progress
from ceelo_es.proof.formats import LogExport
from ceelo_es.proof.monitor import evidence, mirror, monitor
from ceelo_es.proof.monitor.offline import follow_export
from ceelo_es.proof.monitor.remote import RemoteLog
from ceelo_es.proof.notices import NOTICE
from ceelo_es.tlog.notes import Checkpoint
from ceelo_es.tlog.policy import Policy

_WORKING_COPY = "tables.duckdb"
_SCRATCH = "scratch"
_STATE_FILES = (
    _WORKING_COPY,
    f"{_WORKING_COPY}.wal",
    mirror.CHECKED_FILE,
    f"{mirror.CHECKED_FILE}-journal",
    mirror.LOG_FILE,
    monitor.CHECKPOINT_FILE,
    evidence.HANDOVERS_FILE,
)


class Update(NamedTuple):
    checked: list[str]
    checkpoint: Checkpoint
    new_events: int
    names: int | None  # It is None if there was no server to ask.


def update(
    file: Path,
    policy: Policy,
    export: LogExport | None,
    remote: RemoteLog | None,
    progress: Progress,
) -> Update:
    """Takes the events from `export` or else from `remote`, and the names from `remote`."""
    file = file.resolve() if file.is_symlink() else file
    if file.is_dir():
        raise Unusable(f"{file} is a folder, so it is not a warehouse. Give the name of a file.")
    if not file.parent.is_dir():
        raise Unusable(f"The folder {file.parent} does not exist.")
    state = state_folder(file)
    scratch, working_copy = state / _SCRATCH, state / _WORKING_COPY
    with _working_in(state, file):
        coverage = _read_published(file, scratch)
        published = coverage.checkpoint if coverage else None
        _prepare_working_copy(state, published)
        with (
            connect(working_copy, scratch) as db,
            closing(Loader(db, scratch, published, progress)) as loader,
        ):
            if export:
                checked = follow_export(export, policy, state, loader)
            else:
                assert remote
                checked = monitor.poll(remote, policy, state, loader).checked
            db.execute("CHECKPOINT")
        signed, old_size = loader.committed, published.size if published else 0
        assert signed
        if signed.size < old_size:
            raise Unusable(
                f"{file} has {n_events(old_size)}, but the witnesses have cosigned only "
                f"{signed.size:,} so far. Try again later."
            )
        names = _publish(working_copy, file, scratch, remote)
    if coverage and coverage.edition != tables.EDITION:
        checked.append(
            f"{NOTICE}the file was made by another version of Ceelo, so it was made again"
        )
    return Update(checked, signed, signed.size - old_size, names)


def state_folder(file: Path) -> Path:
    return file.with_name(f"{file.name}.state")


@contextmanager
def _working_in(state: Path, file: Path) -> Iterator[None]:
    """Locks the state folder, and words the errors for a warehouse."""
    is_new = not state.exists()
    try:
        with monitor.lock_state_folder(state):
            shutil.rmtree(state / _SCRATCH, ignore_errors=True)
            (state / _SCRATCH).mkdir()
            try:
                yield
            except BaseException:
                if is_new:
                    _remove_all_but_evidence(state)
                raise
            finally:
                shutil.rmtree(state / _SCRATCH, ignore_errors=True)
    except monitor.FolderInUse:
        raise Unusable(f"Another update of {file} is running. Wait until it ends.") from None
    except monitor.OtherLog:
        raise Unusable(
            f"{file} holds a log that this key did not sign. Each log needs a file of its own, and "
            "a store that was restored from a backup is a new log."
        ) from None
    except duckdb.Error as error:
        raise Unusable(
            f"Cannot update {file}: {error}. If the disk is healthy and has room, delete "
            f"{state / _WORKING_COPY}. The next update will make it again."
        ) from None


def _remove_all_but_evidence(state: Path) -> None:
    shutil.rmtree(state / _SCRATCH)
    for name in (*_STATE_FILES, monitor.LOCK_FILE):
        (state / name).unlink(missing_ok=True)
    with suppress(OSError):  # The folder has evidence.
        state.rmdir()


def _read_published(file: Path, scratch: Path) -> Coverage | None:
    """Returns what the user's file covers, once it is clear that it may be replaced."""
    if not file.exists():
        return None
    with open_warehouse(file, scratch) as (db, coverage):
        if added := _tables_added_by_the_user(db):
            raise Unusable(
                f"An update replaces {file}, and would lose what was added to it: {added}. Keep "
                "your own tables and views in another database, and drop them here."
            )
        return coverage


def _tables_added_by_the_user(db: Connection) -> str:
    db.execute(
        "SELECT table_name FROM information_schema.tables WHERE table_catalog = 'warehouse' "
        f"AND NOT starts_with(coalesce(table_comment, ''), {literal(tables.MARK)})"
    )
    return ", ".join(sorted(repr(name) for (name,) in db.fetchall()))


def _prepare_working_copy(state: Path, published: Checkpoint | None) -> None:
    """Starts again, unless the working copy is sound, of this edition, and made the user's file."""
    path = state / _WORKING_COPY
    if published and path.exists():
        with suppress(duckdb.Error), connect(path, state / _SCRATCH) as db:
            coverage = read_coverage(db)
            if coverage and coverage.edition == tables.EDITION and _has_covered(db, published):
                return
    for name in _STATE_FILES:
        (state / name).unlink(missing_ok=True)
    with connect(path, state / _SCRATCH) as db:
        db.execute(";".join(["BEGIN", *tables.DEFINITIONS, "COMMIT"]))


def _has_covered(db: Connection, checkpoint: Checkpoint) -> bool:
    sql = f"FROM {tables.UPDATES.storage} WHERE checkpoint = {literal(checkpoint.text)}"
    return db.execute(sql).fetchone() is not None


def _publish(working_copy: Path, file: Path, scratch: Path, remote: RemoteLog | None) -> int | None:
    """Replaces the user's file. Returns the number of names in it."""
    draft = scratch / "draft.duckdb"
    shutil.copyfile(working_copy, draft)
    with connect(draft, scratch) as db:
        names = add_names(db, remote, scratch) if remote else None
        db.execute("CHECKPOINT")
    draft.chmod(file.stat().st_mode if file.exists() else 0o600)
    with draft.open("r+b") as written:
        atomic_files.sync(written.fileno())
    atomic_files.rename(draft, file)
    return names
