"""Restores a backup into an empty store."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from eventsourcing.persistence import StoredEvent

from ceelo_es import system
from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import AbandonMatch, AbandonTournament, EndToken, RecordRestore
from ceelo_es.domain.admin.staff import (
    StaffAppointed,
    StaffRevoked,
    StaffTokenEnded,
    StaffTokenReplaced,
)
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.commands import RESTORED
from ceelo_es.domain.tournament.events import (
    TournamentCancelled,
    TournamentCreated,
    TournamentFinished,
)
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.store import backup, checkpoints, keys
from ceelo_es.store.backup import BackupReader
from ceelo_es.store.keys import Keys
from ceelo_es.store.location import Location
from ceelo_es.store.migrations.missing_tables import add_cosignatures_table
from ceelo_es.store.store import Store
from ceelo_es.tlog.merkle import Frontier
from ceelo_es.tlog.notes import Checkpoint

_FOLDER_FILES = (*keys.FILES, checkpoints.LATEST_FILE, checkpoints.HALT_FILE)
# The events that begin and end each thing that a restore after a loss must end.
_BEGINNINGS = (e.MatchCreated, TournamentCreated, StaffAppointed, StaffTokenReplaced)
_ENDINGS = (
    *(e.MatchFinished, e.MatchCancelled, TournamentFinished, TournamentCancelled),
    *(StaffRevoked, StaffTokenEnded),
)


@dataclass(frozen=True)
class Contents:
    """A summary of a backup. It lists the unfinished play, and the staff and clubs with tokens."""

    keys: Keys
    size: int
    root: bytes
    matches: list[str]
    tournaments: list[str]
    staff: list[str]


def restore(source: BackupReader, location: Location, resume: bool) -> Contents:
    """Fills the store in one transaction.

    Without `resume`, the lost store may have revealed seeds, signed checkpoints and revoked tokens
    after the backup. The log therefore gets new keys, unfinished matches and tournaments are
    cancelled, and the tokens of staff and clubs end.
    """
    contents = _inspect(source)
    old = contents.keys
    new = old if resume else replace(Keys.generate(), token=old.token)
    location.make_folder()
    with closing(Store(location)) as store, store.db.write():
        if store.meta():
            raise Unusable("That store is not empty. Restore into a new folder or database.")
        _check_folder(store, contents, resume)
        store.check_can_create()
        store.create(new)
        _fill(store, source)
        if not resume:
            # A cancelled match reveals its seed, which needs its old dice key.
            _record_loss(Bus(store, replace(new, dice=(*old.dice, *new.dice))), contents)
            _retire_files(location.data)
        new.write(location.data)
    return contents


def _record_loss(bus: Bus, contents: Contents) -> None:
    with bus.group() as group:
        old_key = contents.keys.ids.signing
        group.handle(THE_SYSTEM, RecordRestore(old_key, contents.size, contents.root))
        for id in contents.matches:
            group.handle(THE_SYSTEM, AbandonMatch(id))
        for id in contents.tournaments:
            group.handle(THE_SYSTEM, AbandonTournament(id))
        for id in contents.staff:
            group.handle(THE_SYSTEM, EndToken(id, RESTORED))


def _inspect(source: BackupReader) -> Contents:
    """Reads the whole backup, and checks its events against its last checkpoint."""
    own, last = None, None
    for part in source.parts():
        if isinstance(part, backup.Header):
            own = Keys.from_texts(part.keys)
        elif isinstance(part, backup.CheckpointRows):
            last = Checkpoint.parse(part.rows[-1][1])
    assert own
    tree, unfinished = Frontier(), {}
    matches_checkpoint = last is None or last.size == 0
    for part in source.parts():
        for text in part.leaves if isinstance(part, backup.Leaves) else ():
            event = from_leaf(text.encode())
            tree.append(text.encode())
            if last and tree.size == last.size:
                matches_checkpoint = tree.root() == last.root
            if type(event.data) in _BEGINNINGS:
                unfinished[event.stream] = type(event.data)
            elif type(event.data) in _ENDINGS:
                unfinished.pop(event.stream, None)
    if not matches_checkpoint:
        raise Damaged(
            f"The events in {source.name} are not those that were signed. Nothing was written."
        )

    def begun_by(*types: type) -> list[str]:
        return [id for id, first in unfinished.items() if first in types]

    return Contents(
        own,
        tree.size,
        tree.root(),
        begun_by(e.MatchCreated),
        begun_by(TournamentCreated),
        begun_by(StaffAppointed, StaffTokenReplaced),
    )


def _check_folder(store: Store, contents: Contents, resume: bool) -> None:
    """Accepts a data folder that is new or was the backed-up store's, but not another store's."""
    folder, folder_keys = store.location.data, contents.keys
    if any((folder / name).exists() for name in _FOLDER_FILES):
        folder_keys = Keys.read(folder).without_retired()
    if folder_keys.token[0] != contents.keys.token[0]:
        raise Unusable(f"{folder} contains the keys of another store. Choose a new --data folder.")
    signed = store.checkpoints.all_on_file(contents.keys.origin)
    if resume and (folder_keys != contents.keys or any(it.size > contents.size for it in signed)):
        raise Unusable(
            "The store has had events that this backup lacks, so --resume would sign a second "
            "history. If it still has them, take a new backup. Otherwise restore without --resume."
        )


def _fill(store: Store, source: BackupReader) -> None:
    for part in source.parts():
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
