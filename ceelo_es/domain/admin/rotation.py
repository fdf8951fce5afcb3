"""The stream that records each rotation of one of the server's secret keys."""

from collections.abc import Callable
from typing import Any

from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData
from ceelo_es.domain.ids import derived_id

STREAM = derived_id("key rotations")

SIGNING = "signing"
DICE = "dice"
TOKEN = "token"
KEY_KINDS = (SIGNING, DICE, TOKEN)


class KeyRotated(EventData, frozen=True, omit_defaults=True):
    """The operator replaces the secret `key`, which is `signing`, `dice` or `token`.

    `old_id` and `new_id` are the keys' public ids. For the signing key they are the verifier keys,
    and `handover` is a note in which both keys sign the change.
    """

    key: str
    old_id: str
    new_id: str
    handover: str | None = None


class Rotations(Aggregate, frozen=True):
    handovers: tuple[str, ...]  # These are oldest first.


def _apply_rotated(rotations: Rotations | None, event: Event[KeyRotated]) -> Rotations:
    handovers = rotations.handovers if rotations else ()
    if event.data.handover:
        handovers = (*handovers, event.data.handover)
    return Rotations(event.stream, event.version, handovers)


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Rotations]] = {KeyRotated: _apply_rotated}
