"""The dispute aggregate: a player's claim, the notes on it, and the operator's ruling."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

from msgspec import field
from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.events import Aggregate, AnyEvent, Event, EventData
from ceelo_es.domain.ids import derived_id
from ceelo_es.domain.texts import LoggedText, ShownTexts
from ceelo_es.errors import Invalid, Refusal

OPEN = "open"
UPHELD = "upheld"
REJECTED = "rejected"
STATUSES = (OPEN, UPHELD, REJECTED)

ROUND = "round"
MATCH = "match"
TOURNAMENT = "tournament"
TRANSFER = "transfer"
PLAYER = "player"
SELF = "self"
SUBJECTS = (ROUND, MATCH, TOURNAMENT, TRANSFER, PLAYER, SELF)

NOTE = "note"
RULING = "ruling"
REOPENING = "reopening"
NOTE_KINDS = (NOTE, RULING, REOPENING)


class DisputeOpened(EventData, frozen=True):
    """The `claimant` disputes a `round` of a `match`, and gives a `reason`."""

    text_field = "reason"

    match: str
    round: int
    claimant: str
    reason: str

    def author(self, actor: str) -> str:
        return self.claimant  # An operator who opens a dispute passes on the claimant's words.

    @property
    def subject(self) -> str:
        return ROUND

    @property
    def accused(self) -> list[str]:
        return []


class ComplaintOpened(EventData, frozen=True, omit_defaults=True):
    """The `claimant` opens a dispute that is not about a round, and gives a `reason`.

    `subject` is `match`, `tournament`, `transfer`, `player` or `self`. For the first three, the
    field of that name has the id of what is disputed. `about` is the accused player, and `with` is
    a player accused of colluding with them. `since` and `until` are the period in question.
    """

    text_field = "reason"

    subject: str
    claimant: str
    reason: str
    # Version 1.1 wrote the next five even as nulls. With a default, they would be left out.
    transfer: str | None
    about: str | None
    partner: str | None = field(name="with")
    since: str | None
    until: str | None
    match: str | None = None
    tournament: str | None = None

    @classmethod
    def of(cls, subject: str, claimant: str, reason: str, **disputed: str) -> Self:
        """Returns a complaint about one `match`, `tournament` or `transfer`."""
        return replace(cls(subject, claimant, reason, None, None, None, None, None), **disputed)

    def author(self, actor: str) -> str:
        return self.claimant

    @property
    def accused(self) -> list[str]:
        return [player for player in (self.about, self.partner) if player]


class DisputeNoted(EventData, frozen=True):
    """The claimant or an operator adds a `note`."""

    text_field = "note"

    note: str


class DisputeRuled(EventData, frozen=True):
    """An operator rules on the dispute, with a `note`.

    `decision` is `upheld` or `rejected`. The house pays any `compensation`.
    """

    text_field = "note"

    decision: str
    note: str
    compensation: int


class DisputeReopened(EventData, frozen=True):
    """An operator reopens the dispute, with a `note`."""

    text_field = "note"

    note: str


Claim = DisputeOpened | ComplaintOpened


class Note(NamedTuple):
    kind: str
    by: str
    time: str
    note: str
    ruling: DisputeRuled | None

    def text(self) -> LoggedText:
        return LoggedText(self.by, self.time, self.note)

    def with_text(self, shown: ShownTexts) -> "Note":
        note = shown[self.text()]
        return self._replace(note=note, ruling=self.ruling and replace(self.ruling, note=note))


class Dispute(Aggregate, frozen=True):
    claim: Claim
    opened: str
    opened_by: str
    ruling: DisputeRuled | None = None
    ruled: str | None = None
    ruled_by: str | None = None
    notes: tuple[Note, ...] = ()
    paid: int = 0  # The total compensation that all its rulings have paid.

    @property
    def status(self) -> str:
        return self.ruling.decision if self.ruling else OPEN

    @property
    def match(self) -> str | None:
        return self.claim.match

    @property
    def transfer(self) -> str | None:
        return self.claim.transfer if isinstance(self.claim, ComplaintOpened) else None

    def people(self) -> list[str]:
        return [self.claim.claimant, *self.claim.accused]

    def texts(self) -> list[LoggedText]:
        return [self._reason(), *(note.text() for note in self.notes)]

    def with_text(self, shown: ShownTexts) -> Self:
        notes = tuple(note.with_text(shown) for note in self.notes)
        rulings = [note.ruling for note in notes if note.ruling]
        claim = replace(self.claim, reason=shown[self._reason()])
        return replace(self, claim=claim, notes=notes, ruling=self.ruling and rulings[-1])

    def check_note(self, actor: str) -> None:
        """Refuses a note past its side's limit. Neither side can use up the other's."""
        by_claimant = sum(it.kind == NOTE and it.by == self.claim.claimant for it in self.notes)
        if actor == self.claim.claimant:
            who, written, maximum = "Its claimant", by_claimant, limits.NOTES_PER_DISPUTE
        else:
            by_staff = self._count_notes(NOTE) - by_claimant
            who, written, maximum = "Staff", by_staff, limits.STAFF_NOTES_PER_DISPUTE
        if written >= maximum:
            raise Refusal("limit_reached", f"{who} can add at most {maximum} notes to a dispute.")

    def check_ruling(self, ruling: DisputeRuled) -> None:
        if ruling.compensation and ruling.decision != UPHELD:
            raise Invalid("compensation", "Compensation can be paid only when a dispute is upheld.")
        if self.ruling:
            raise Refusal("already_ruled", f"This dispute was already {self.status}.")

    def check_reopening(self) -> None:
        if not self.ruling:
            raise Refusal("not_ruled", "This dispute is open, so it cannot be reopened.")
        if self._count_notes(REOPENING) >= limits.REOPENINGS_PER_DISPUTE:
            detail = f"A dispute can be reopened at most {limits.REOPENINGS_PER_DISPUTE} times."
            raise Refusal("limit_reached", detail)

    def _reason(self) -> LoggedText:
        return LoggedText(self.claim.claimant, self.opened, self.claim.reason)

    def _count_notes(self, kind: str) -> int:
        return sum(note.kind == kind for note in self.notes)


def unique_id(claim: Claim) -> str | None:
    """Returns the id for a dispute about one thing, and None for one about a period.

    The id is derived from the thing and the claimant, so a player can dispute each only once.
    """
    if isinstance(claim, DisputeOpened):
        return derived_id(f"{claim.match}|dispute|{claim.round}|{claim.claimant}")
    disputed = claim.transfer or claim.match or claim.tournament
    return disputed and dispute_id(disputed, claim.claimant)


def dispute_id(disputed: str, claimant: str) -> str:
    """Returns the id of a player's dispute about a transfer, a whole match or a tournament."""
    return derived_id(f"{disputed}|dispute|{claimant}")


def _apply_opened(_: None, event: Event[Claim]) -> Dispute:
    return Dispute(event.stream, event.version, event.data, event.time, event.actor)


def _with_note(dispute: Dispute, event: AnyEvent, kind: str) -> Dispute:
    ruling = event.data if kind == RULING else None
    note = Note(kind, event.actor, event.time, event.data.note, ruling)
    return replace(dispute, version=event.version, notes=(*dispute.notes, note))


def _apply_noted(dispute: Dispute, event: Event[DisputeNoted]) -> Dispute:
    return _with_note(dispute, event, NOTE)


def _apply_ruled(dispute: Dispute, event: Event[DisputeRuled]) -> Dispute:
    return replace(
        _with_note(dispute, event, RULING),
        ruling=event.data,
        ruled=event.time,
        ruled_by=event.actor,
        paid=dispute.paid + event.data.compensation,
    )


def _apply_reopened(dispute: Dispute, event: Event[DisputeReopened]) -> Dispute:
    return replace(_with_note(dispute, event, REOPENING), ruling=None, ruled=None, ruled_by=None)


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Dispute]] = {
    DisputeOpened: _apply_opened,
    ComplaintOpened: _apply_opened,
    DisputeNoted: _apply_noted,
    DisputeRuled: _apply_ruled,
    DisputeReopened: _apply_reopened,
}
