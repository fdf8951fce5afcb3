"""Checks that each match or tournament that was cancelled as `restored` follows a real restore.

A real restore costs too much to use for voiding one match. It cancels every match in play, and it
retires the log's key, which everyone who saved that key will notice.
"""

from base64 import b64encode
from collections.abc import Callable, Sequence

from msgspec import Struct

from ceelo_es.domain.admin.restoration import StoreRestored
from ceelo_es.domain.catalog import describe
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.domain.match.commands import RESTORED
from ceelo_es.domain.match.events import MatchCancelled
from ceelo_es.domain.times import to_the_second
from ceelo_es.domain.tournament.events import TournamentCancelled
from ceelo_es.errors import Damaged
from ceelo_es.proof.notices import WARNING
from ceelo_es.tlog.merkle import Frontier
from ceelo_es.tlog.notes import Checkpoint, VerifierKey

_CANCELLATIONS = frozenset((MatchCancelled, TournamentCancelled))


class Restorations(Struct):
    _restores: list[StoreRestored] = []
    _warnings: list[str] = []
    _to_cancel: set[str] = set()

    def add_restore(self, event: AnyEvent, before: Frontier, time_before: str) -> None:
        """Checks a StoreRestored, given the log's tree and time just before it."""
        data: StoreRestored = event.data
        if (data.size, data.root) != (before.size, b64encode(before.root()).decode()):
            raise Damaged(
                f"{describe(event)} records a size or root hash that does not match the log "
                "before it."
            )
        self._restores.append(data)
        ending = f", up to {to_the_second(time_before)}" if time_before else ""
        self._warnings.append(
            f"at {to_the_second(event.time)} the store was restored from a backup of "
            f"{n_events(data.size)}{ending}. Any events written after that backup are lost, and "
            f"this log cannot show how many. The key changed from {data.old_key} to {data.new_key}"
        )

    def follow(self, command: Sequence[AnyEvent], unfinished: Callable[[], set[str]]) -> None:
        """Checks one command. `unfinished` gives the matches and tournaments in play before it."""
        must_cancel = len(self._to_cancel)
        restored = False
        for event in command:
            data = event.data
            if type(data) is StoreRestored:
                restored = True
            elif type(data) in _CANCELLATIONS and data.reason == RESTORED:
                if event.stream not in self._to_cancel:
                    raise Damaged(
                        f"{describe(event)} gives a restore as its reason, but follows no restore."
                    )
                self._to_cancel.remove(event.stream)
        if must_cancel and len(self._to_cancel) == must_cancel:
            self._check_all_cancelled()
        if restored:
            self._to_cancel = unfinished()

    def finish(self) -> list[str]:
        """Returns what was checked."""
        self._check_all_cancelled()
        checked = [
            f"the restore at position {restore.size} cancelled every match in play, and retired "
            f"the key {restore.old_key}. Compare that with the key that you saved earlier: if it "
            "was never this log's key, the restore is fake"
            for restore in self._restores
        ]
        return [*checked, *(WARNING + warning for warning in self._warnings)]

    def that_retired(self, origin: str) -> StoreRestored | None:
        """Returns the restore that retired the key of this name, if there was one."""
        return next(
            (
                restore
                for restore in self._restores
                if VerifierKey.parse(restore.old_key).name == origin
            ),
            None,
        )

    def check_signed_after(self, checkpoint: Checkpoint) -> None:
        """Checks that a key which a restore created has signed nothing from before that restore."""
        for restore in self._restores:
            if (
                VerifierKey.parse(restore.new_key).name == checkpoint.origin
                and checkpoint.size <= restore.size
            ):
                raise Damaged(
                    f"The restore at position {restore.size} is fake: its supposedly new key had "
                    f"already signed {n_events(checkpoint.size)}."
                )

    def _check_all_cancelled(self) -> None:
        if self._to_cancel:
            raise Damaged(
                "A restore must cancel everything in play, but it left the match or tournament "
                f"{min(self._to_cancel)!r} in play."
            )
