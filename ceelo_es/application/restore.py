"""Restores a backup into an empty store."""

from dataclasses import dataclass, replace
from pathlib import Path

from eventsourcing.persistence import StoredEvent

from ceelo_es import system
from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import AbandonMatch, AbandonTournament, RecordRestore
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.match import events as e
from ceelo_es.domain.tournament.events import (
    TournamentCancelled,
    TournamentCreated,
    TournamentFinished,
)
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.store import backup, checkpoints, keys
from ceelo_es.store.keys import Keys
from ceelo_es.store.location import Location
from ceelo_es.store.migrations.missing_tables import add_cosignatures_table
from ceelo_es.store.store import Store
from ceelo_es.tlog.merkle import Frontier
from ceelo_es.tlog.notes import Checkpoint

_FOLDER_FILES = (*keys.FILES, checkpoints.LATEST_FILE, checkpoints.HALT_FILE)
_ENDINGS = (e.MatchFinished, e.MatchCancelled, TournamentFinished, TournamentCancelled)


@dataclass(frozen=True)
class Contents:
    """A summary of a backup. `matches` and `tournaments` list only the unfinished ones."""

    keys: Keys
    size: int
    root: bytes
    matches: list[str]
    tournaments: list[str]


def restore(path: Path, location: Location, resume: bool) -> Contents:
    """Fills the store in one transaction.

    Without `resume`, the lost store may have revealed seeds and signed checkpoints after the
    backup. The log therefore gets new keys, and unfinished matches and tournaments are cancelled.
    """
    contents = _inspect(path)
    old = contents.keys
    # The dice key changes too, or a rematch would get the same id and seeds as in the lost store.
    new = old if resume else replace(Keys.generate(), token=old.token)
    location.make_folder()
    store = Store(location)
    with store.db.write():
        if store.meta():
            raise Unusable("That store is not empty. Restore into a new folder or database.")
        _check_folder(store, contents, resume)
        store.check_can_create()
        store.create(new)
        _fill(store, path)
        if not resume:
            with Bus(store, replace(new, dice=old.dice)).group() as group:
                old_key = str(old.signer.verifier)
                group.handle(THE_SYSTEM, RecordRestore(old_key, contents.size, contents.root))
                for id in contents.matches:
                    group.handle(THE_SYSTEM, AbandonMatch(id))
                for id in contents.tournaments:
                    group.handle(THE_SYSTEM, AbandonTournament(id))
            _retire_files(location.data)
        new.write(location.data)
    store.close()
    return contents


def _inspect(path: Path) -> Contents:
    """Reads the whole backup, and checks its events against its last checkpoint."""
    own, last = None, None
    for part in backup.read_backup(path):
        if isinstance(part, backup.Header):
            own = Keys.from_texts(part.keys)
        elif isinstance(part, backup.CheckpointRows):
            last = Checkpoint.parse(part.rows[-1][1])
    assert own
    tree, unfinished = Frontier(), {}
    matches_checkpoint = last is None or last.size == 0
    for part in backup.read_backup(path):
        for text in part.leaves if isinstance(part, backup.Leaves) else ():
            event = from_leaf(text.encode())
            tree.append(text.encode())
            if last and tree.size == last.size:
                matches_checkpoint = tree.root() == last.root
            if type(event.data) in (e.MatchCreated, TournamentCreated):
                unfinished[event.stream] = type(event.data)
            elif type(event.data) in _ENDINGS:
                unfinished.pop(event.stream, None)
    if not matches_checkpoint:
        raise Damaged(f"The events in {path} are not those that were signed. Nothing was written.")
    matches = [id for id, first in unfinished.items() if first is e.MatchCreated]
    tournaments = [id for id, first in unfinished.items() if first is TournamentCreated]
    return Contents(own, tree.size, tree.root(), matches, tournaments)


def _check_folder(store: Store, contents: Contents, resume: bool) -> None:
    """Accepts a data folder that is new or was the backed-up store's, but not another store's."""
    folder = store.location.data
    if not any((folder / name).exists() for name in _FOLDER_FILES):
        return
    folder_keys, signed = Keys.read(folder), store.checkpoints.on_file()
    if folder_keys.token != contents.keys.token:
        raise Unusable(f"{folder} contains the keys of another store. Choose a new --data folder.")
    if resume and (folder_keys != contents.keys or (signed and signed.size > contents.size)):
        raise Unusable(
            "The store was used after this backup was taken, so --resume would sign a second "
            "history. Take a new backup, or restore without --resume."
        )


def _fill(store: Store, path: Path) -> None:
    for part in backup.read_backup(path):
        if isinstance(part, backup.Leaves):
            read = ((from_leaf(leaf), leaf) for leaf in map(str.encode, part.leaves))
            rows = [StoredEvent(it.stream, it.version, it.type, leaf) for it, leaf in read]
            store.recorder.insert_events(rows)
        elif not isinstance(part, backup.Header):
            if isinstance(part, backup.CosignatureRows):
                add_cosignatures_table(store.db)
            store.db.insert(str(part.__struct_config__.tag), part.rows)


def _retire_files(folder: Path) -> None:
    """Moves the lost store's keys and checkpoint to a subfolder, where no server uses them."""
    retired = folder / f"retired-{system.now_micros()}"
    for name in _FOLDER_FILES:
        if (folder / name).exists():
            retired.mkdir(mode=0o700, exist_ok=True)
            (folder / name).rename(retired / name)
