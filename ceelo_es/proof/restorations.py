"""Holds each match and tournament that was cancelled as `restored` to a real restore.

A real one costs what an operator would not pay to void one match: it cancels every match in play,
and retires the log's key, which everyone who kept it will notice.
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ceelo_es.domain.admin.restoration import StoreRestored
from ceelo_es.domain.catalog import describe
from ceelo_es.domain.events import SYSTEM, AnyEvent
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.domain.match.commands import RESTORED
from ceelo_es.domain.match.events import MatchCancelled, MatchCreated
from ceelo_es.domain.times import to_the_second
from ceelo_es.domain.tournament.events import TournamentCancelled, TournamentCreated
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.proof.notices import WARNING
from ceelo_es.tlog.merkle import Frontier
from ceelo_es.tlog.notes import Checkpoint, VerifierKey

RESTORE_NOT_SHOWN = (
    "NOT CHECKED: the match was cancelled for a restore from a backup, and its own events cannot "
    "tell whether there was one. `ceelo verify` of the log export can"
)


def was_cancelled_as_restored(event: AnyEvent) -> bool:
    return (
        type(event.data) in (MatchCancelled, TournamentCancelled) and event.data.reason == RESTORED
    )


class Restorations(Struct):
    _all: list[StoreRestored] = []
    _warnings: list[str] = []
    _to_cancel: set[str] = set()
    _dice_keys: set[str] = set()
    _retired_dice_keys: set[str] = set()

    def begins(self, event: AnyEvent, before: Frontier, time_before: str) -> None:
        """A StoreRestored, with the tree of the events before it and the last one's time."""
        fact: StoreRestored = event.data
        if (fact.size, fact.root) != (before.size, b64encode(before.root()).decode()):
            raise Damaged(f"{describe(event)} does not name the log that stands before it.")
        used = {fact.old_key, *(it.old_key for it in self._all)}
        follows = not self._all or self._all[-1].new_key == fact.old_key
        if event.actor != SYSTEM or not follows or fact.new_key in used:
            raise Damaged(f"{describe(event)} does not retire the log's key for a new one.")
        try:
            VerifierKey.parse(fact.old_key), VerifierKey.parse(fact.new_key)
        except Unusable:
            raise Damaged(f"{describe(event)} names something that is not a key.") from None
        self._all.append(fact)
        ending = f", up to {to_the_second(time_before)}" if time_before else ""
        self._warnings.append(
            f"at {to_the_second(event.time)} the store was restored from a backup of "
            f"{n_events(fact.size)}{ending}. Any that were written after those are lost, and "
            f"this log cannot show how many. The key changed from {fact.old_key} to {fact.new_key}"
        )

    def follow(self, command: Sequence[AnyEvent], unfinished: Iterable[str]) -> None:
        """`unfinished` are the matches and tournaments in play just before this command."""
        must_cancel = len(self._to_cancel)
        restored = False
        for event in command:
            fact = event.data
            if type(fact) is StoreRestored:
                restored = True
            elif type(fact) in (MatchCreated, TournamentCreated):
                if fact.dice_key in self._retired_dice_keys:
                    raise Damaged(f"{describe(event)} uses a dice key that a restore retired.")
                self._dice_keys.add(fact.dice_key)
            elif was_cancelled_as_restored(event):
                if event.stream not in self._to_cancel:
                    raise Damaged(f"{describe(event)} is put down to a restore, and follows none.")
                self._to_cancel.remove(event.stream)
        if len(self._to_cancel) == must_cancel:
            self._check_all_cancelled()
        if restored:
            self._to_cancel = set(unfinished)
            self._retired_dice_keys |= self._dice_keys

    def finish(self, key: VerifierKey) -> list[str]:
        """`key` signs the log now. Tells what was checked."""
        self._check_all_cancelled()
        if self._all and self._all[-1].new_key != str(key):
            raise Damaged("The log's last restore gave it another key than the one that signs it.")
        checked = [
            f"the restore at position {it.size} cancelled every match in play, and retired the "
            f"key {it.old_key}. If that was never this log's key, the restore is false"
            for it in self._all
        ]
        return [*checked, *(WARNING + warning for warning in self._warnings)]

    def keys(self, present: VerifierKey) -> dict[str, VerifierKey]:
        """Every key that the log has had, by name."""
        retired = (VerifierKey.parse(it.old_key) for it in self._all)
        return {key.name: key for key in (present, *retired)}

    def that_retired(self, origin: str) -> StoreRestored | None:
        return next((it for it in self._all if VerifierKey.parse(it.old_key).name == origin), None)

    def check_signed_after(self, checkpoint: Checkpoint) -> None:
        """A key that a restore made cannot have signed anything before it."""
        for it in self._all:
            if (
                VerifierKey.parse(it.new_key).name == checkpoint.origin
                and checkpoint.size <= it.size
            ):
                raise Damaged(
                    f"The restore at position {it.size} is false: the key that it calls new had "
                    f"already signed {n_events(checkpoint.size)}."
                )

    def _check_all_cancelled(self) -> None:
        if self._to_cancel:
            raise Damaged(
                f"A restore left the match or tournament {min(self._to_cancel)!r} in play."
            )
