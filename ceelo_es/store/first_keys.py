"""Chooses the keys of a new store. Keys that have signed one history must never begin another."""

import logging
from pathlib import Path

from ceelo_es.errors import Unusable
from ceelo_es.store.checkpoints import LATEST_FILE, Checkpoints
from ceelo_es.store.keys import FILES, Keys, has_key_files
from ceelo_es.store.location import Location

_log = logging.getLogger("ceelo")


def keys_for_new_store(location: Location, checkpoints: Checkpoints) -> Keys:
    """The caller holds the write lock of a store that is still empty."""
    if location.keys:
        return _supplied_keys(location.keys, location.data, checkpoints)
    return _keys_in_data_folder(location.data, checkpoints)


def _keys_in_data_folder(data: Path, checkpoints: Checkpoints) -> Keys:
    has_keys = all((data / name).exists() for name in FILES)
    if (data / LATEST_FILE).exists() or (
        has_keys and checkpoints.all_on_file(Keys.read(data).origin)
    ):
        raise _already_signed(data, "choose a new --data folder")
    if not has_keys:
        Keys.generate().write(data)
    return Keys.read(data)


def _supplied_keys(folder: Path, data: Path, checkpoints: Checkpoints) -> Keys:
    """No key is made here, because a secret that failed to mount looks like an empty folder."""
    try:
        supplied = Keys.read(folder)
    except Unusable as error:
        if has_key_files(folder):
            raise
        raise Unusable(
            f"{error.detail} `ceelo keys generate` makes keys for a new store."
        ) from None
    # Only a store can rotate a key, so rotated keys are known to be used even on a new machine.
    if supplied.were_rotated or checkpoints.all_on_file(supplied.origin):
        raise _already_signed(folder, "make new keys with `ceelo keys generate`")
    if (data / LATEST_FILE).exists():
        raise Unusable(
            f"{data} is the data folder of another store, and this store is empty. Check "
            "--database and --keys, or choose a new --data folder."
        )
    _log.warning(
        "ceelo: Creating a new store with the keys in %s. If they have served another store, stop "
        "now and check --database, because one key must never sign two histories.",
        folder,
    )
    return supplied


def _already_signed(folder: Path, way_to_start_anew: str) -> Unusable:
    return Unusable(
        f"The keys in {folder} have already signed a log, but this store is empty, and one key "
        "must never sign two histories. Check --database, use `ceelo restore`, or "
        f"{way_to_start_anew}."
    )
