"""The casework aggregate: who handles a dispute, and the notes that only staff may read.

It has a stream of its own, so nothing that shows a dispute to its claimant can include it.
"""

from collections.abc import Callable
from typing import Any, Self

from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.disputes.dispute import NOTE, Note
from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData
from ceelo_es.domain.ids import derived_id
from ceelo_es.domain.texts import LoggedText, ShownTexts
from ceelo_es.errors import Refusal


class DisputeAssigned(EventData, frozen=True):
    """An operator assigns a `dispute` to the operator with the id `assignee`, or to nobody.

    `assignee_name` is that operator's name. This event and `InternalNoteAdded` share a stream,
    which is not the dispute's own.
    """

    dispute: str
    assignee: str | None
    assignee_name: str | None


class InternalNoteAdded(EventData, frozen=True):
    """An operator adds a `note` to a `dispute`, which only staff can read."""

    text_field = "note"

    dispute: str
    note: str


class Casework(Aggregate, frozen=True):
    assignee: str | None = None
    assignee_name: str | None = None
    notes: tuple[Note, ...] = ()

    def texts(self) -> list[LoggedText]:
        return [note.text() for note in self.notes]

    def with_text(self, shown: ShownTexts) -> Self:
        return replace(self, notes=tuple(note.with_text(shown) for note in self.notes))

    def check_note(self) -> None:
        if len(self.notes) >= (maximum := limits.INTERNAL_NOTES_PER_DISPUTE):
            raise Refusal("limit_reached", f"A dispute can have at most {maximum} internal notes.")

    def check_assignment(self) -> None:
        if self.version - len(self.notes) >= (maximum := limits.ASSIGNMENTS_PER_DISPUTE):
            raise Refusal("limit_reached", f"A dispute can be assigned at most {maximum} times.")


def casework_id(dispute: str) -> str:
    return derived_id(f"{dispute}|casework")


def casework_or_empty(dispute: str, found: Aggregate | None) -> Casework:
    """A dispute's casework is empty until its first assignment or internal note."""
    return found if isinstance(found, Casework) else Casework(casework_id(dispute), 0)


def _apply_assigned(casework: Casework | None, event: Event[DisputeAssigned]) -> Casework:
    data = event.data
    return replace(
        casework_or_empty(data.dispute, casework),
        version=event.version,
        assignee=data.assignee,
        assignee_name=data.assignee_name,
    )


def _apply_note_added(casework: Casework | None, event: Event[InternalNoteAdded]) -> Casework:
    before = casework_or_empty(event.data.dispute, casework)
    note = Note(NOTE, event.actor, event.time, event.data.note, None)
    return replace(before, version=event.version, notes=(*before.notes, note))


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Casework]] = {
    DisputeAssigned: _apply_assigned,
    InternalNoteAdded: _apply_note_added,
}
