"""Keeps a process's keys in step with its store, in which another process may rotate them."""

import threading

from ceelo_es.errors import Unusable
from ceelo_es.store.continuity import StoreState
from ceelo_es.store.keys import Keys, KeysOutdated
from ceelo_es.store.store import Store


class Keyring:
    def __init__(self, store: Store, keys: Keys) -> None:
        self.origin = keys.origin  # No rotation changes this.
        self._store, self._keys = store, keys
        self._head = 0  # The latest point of the log at which the keys were compared.
        self._problem: str | None = None
        self._lock = threading.Lock()

    @property
    def last_known(self) -> Keys:
        """The keys as of the last comparison. It makes no query, and may raise KeysOutdated."""
        if problem := self._problem:
            raise KeysOutdated(problem)
        return self._keys

    def refresh(self) -> Keys:
        """Asks the store which keys are in force, and returns them."""
        return self.follow(self._store.continuity.state())

    def follow(self, state: StoreState) -> Keys:
        """Returns the keys in force, and reads the files again if they have been rotated."""
        with self._lock:
            # A slow thread may bring a state from before a rotation that is already known.
            if state.head >= self._head:
                self._head, self._problem = state.head, self._load(state)
            return self.last_known

    def _load(self, state: StoreState) -> str | None:
        try:
            if state.key_ids != self._keys.ids:
                self._keys = Keys.read(self._store.location.keys_folder, state.key_ids)
        except Unusable as error:
            return error.detail
        return None
