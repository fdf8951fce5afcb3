"""Restores a backup into an empty store."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from eventsourcing.persistence import StoredEvent

from ceelo_es import atomic_files, system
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
from ceelo_es.store.location import Location, make_private_folder
from ceelo_es.store.migrations.missing_tables import add_cosignatures_table
from ceelo_es.store.store import Store
from ceelo_es.store.webhooks import PAUSED, Health
from ceelo_es.tlog.merkle import Frontier
from ceelo_es.tlog.notes import Checkpoint

_FOLDER_FILES = (*keys.FILES, checkpoints.LATEST_FILE, checkpoints.HALT_FILE)
# The events that begin and end each thing that a restore after a loss must end.
_BEGINNINGS = (e.MatchCreated, TournamentCreated, StaffAppointed, StaffTokenReplaced)
_ENDINGS = (
    *(e.MatchFinished, e.MatchCancelled, TournamentFinished, TournamentCancelled),
    *(StaffRevoked, StaffTokenEnded),
)
_BACKUP_IS_BEHIND = (
    "The store has had events that this backup lacks, so --resume would sign a second history. If "
    "it still has them, take a new backup. Otherwise restore without --resume."
)
_USE_A_NEW_KEYS_FOLDER = (
    "Set --keys to a new, writable folder that you will keep, and then give the keys that the "
    "restore writes there to every server."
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
    cancelled, the tokens of staff and clubs end, and webhooks are paused.
    """
    contents = _inspect(source)
    old = contents.keys
    new = old if resume else replace(Keys.generate(), token=old.token)
    if location.keys:
        _check_keys_folder(location.keys, contents, resume)
    location.make_folder()
    with closing(Store(location)) as store, store.db.write():
        if store.meta():
            raise Unusable("That store is not empty. Restore into a new folder or database.")
        _check_data_folder(store, contents, resume)
        store.check_can_create()
        store.create(new)
        _fill(store, source)
        if not resume:
            # A cancelled match reveals its seed, which needs its old dice key.
            _record_loss(Bus(store, replace(new, dice=(*old.dice, *new.dice))), contents)
            _pause_webhooks(store)
            _retire_files(location.data)
        if not location.keys:
            new.write(location.data)
        elif not (resume and keys.has_key_files(location.keys)):
            new.write_new(location.keys)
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


def _pause_webhooks(store: Store) -> None:
    """A webhook's removal may have been lost, and a drill's copy must not send anything."""
    for webhook in store.webhooks.all():
        if webhook.health.status != PAUSED:
            store.webhooks.set_health(webhook.id, Health(PAUSED, "The store was restored."))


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


def _check_keys_folder(folder: Path, contents: Contents, resume: bool) -> None:
    """Keys in a --keys folder are never replaced, since servers of another store may use them."""
    if not keys.has_key_files(folder):
        make_private_folder(folder, f"Nothing was restored. {_USE_A_NEW_KEYS_FOLDER}")
    elif resume:
        _check_present_keys(folder, "--keys", contents, resume)
    else:
        raise Unusable(
            f"{folder} already has keys, and a restore without --resume makes new ones. Nothing "
            f"was restored. {_USE_A_NEW_KEYS_FOLDER}"
        )


def _check_data_folder(store: Store, contents: Contents, resume: bool) -> None:
    """Accepts a data folder that is new or was the backed-up store's, but not another store's."""
    folder, origin = store.location.data, contents.keys.origin
    if store.location.keys:
        if (latest := store.checkpoints.on_file()) and latest.origin != origin:
            raise Unusable(
                f"{folder} is the data folder of another store. Choose a new --data folder."
            )
    elif any((folder / name).exists() for name in _FOLDER_FILES):
        _check_present_keys(folder, "--data", contents, resume)
    if resume and any(it.size > contents.size for it in store.checkpoints.all_on_file(origin)):
        raise Unusable(_BACKUP_IS_BEHIND)


def _check_present_keys(folder: Path, option: str, contents: Contents, resume: bool) -> None:
    present = Keys.read(folder).without_retired()
    if present.token[0] != contents.keys.token[0]:
        raise Unusable(
            f"{folder} contains the keys of another store. Choose a new {option} folder."
        )
    if resume and present != contents.keys:
        raise Unusable(_BACKUP_IS_BEHIND)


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
            atomic_files.rename(folder / name, retired / name)
