"""Follows the server's keys through a log, and checks that a replaced key is never used again."""

from msgspec import Struct

from ceelo_es.domain.admin import rotation
from ceelo_es.domain.admin.rotation import KeyRotated
from ceelo_es.domain.catalog import describe
from ceelo_es.domain.events import SYSTEM, AnyEvent
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.times import to_the_second
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.proof.notices import NOTICE
from ceelo_es.tlog.handovers import Handover
from ceelo_es.tlog.notes import VerifierKey

_MAX_LISTED = 50
_CONSEQUENCES = {
    rotation.SIGNING: "The old key {old} signed the change to the new key {new}",
    rotation.DICE: "Matches and tournaments that already existed kept the old one",
    rotation.TOKEN: "That ended every invite, and every token that the old key could derive",
}


class KeyHistory(Struct):
    # These are the log's keys so far, oldest first, once one has been replaced.
    _signing_keys: list[str] = []
    _dice_keys: set[str] = set()
    _retired_dice_keys: set[str] = set()
    _notices: list[str] = []
    _unlisted: int = 0

    def add_rotation(self, event: AnyEvent) -> None:
        data: KeyRotated = event.data
        is_in_place = (event.actor, event.stream) == (SYSTEM, rotation.STREAM)
        has_due_handover = (data.key == rotation.SIGNING) == (data.handover is not None)
        if not (is_in_place and has_due_handover and data.key in rotation.KEY_KINDS):
            raise Damaged(f"{describe(event)} is not a valid rotation of a key.")
        if data.handover is not None:
            _check_handover(event, data.handover)
            self.change_signing_key(event, data.old_id, data.new_id)
        elif data.key == rotation.DICE:
            self._dice_keys.add(data.old_id)
            self.retire_dice_keys()
        if len(self._notices) == _MAX_LISTED:
            self._unlisted += 1
            return
        consequence = _CONSEQUENCES[data.key].format(old=data.old_id, new=data.new_id)
        self._notices.append(
            f"{to_the_second(event.time)}: the operator rotated (replaced) the {data.key} key. "
            + consequence
        )

    def change_signing_key(self, event: AnyEvent, old: str, new: str) -> None:
        earlier = self._signing_keys or [old]
        if event.actor != SYSTEM or earlier[-1] != old or new in earlier:
            raise Damaged(
                f"{describe(event)} is not a valid change from the log's current key to a new one."
            )
        try:
            VerifierKey.parse(old), VerifierKey.parse(new)
        except Unusable:
            raise Damaged(f"{describe(event)} records a key that is malformed.") from None
        self._signing_keys = [*earlier, new]

    def use_dice_key(self, event: AnyEvent) -> None:
        if event.data.dice_key in self._retired_dice_keys:
            raise Damaged(
                f"{describe(event)} uses a dice key that a restore or a rotation retired."
            )
        self._dice_keys.add(event.data.dice_key)

    def retire_dice_keys(self) -> None:
        self._retired_dice_keys |= self._dice_keys

    def finish(self, key: VerifierKey) -> list[str]:
        """Returns a notice of each rotation. `key` is the key that signs the log now."""
        if self._signing_keys and self._signing_keys[-1] != str(key):
            raise Damaged(
                "The log is signed by a different key from the one that its last restore or key "
                "rotation recorded."
            )
        lines = [*self._notices]
        if self._unlisted:
            later = counted(self._unlisted, "later key rotation is", "later key rotations are")
            lines.append(f"{later} not listed")
        return [NOTICE + line for line in lines]

    def signing_keys(self) -> list[VerifierKey]:
        return [VerifierKey.parse(key) for key in self._signing_keys]


def _check_handover(event: AnyEvent, text: str) -> None:
    try:
        old, new, _ = Handover.open(text)
    except Damaged as damage:
        raise Damaged(f"{describe(event)}: {damage.detail}") from None
    if (str(old), str(new)) != (event.data.old_id, event.data.new_id):
        raise Damaged(f"{describe(event)} has the handover of two other keys.")
