"""Puts the parts of one dispute's evidence together, in the same order for every subject."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ceelo_es import limits
from projections.queries import Record
from projections.reports.evidence.excerpt import Excerpt
from projections.reports.evidence.text import FOR_STAFF, entry_line, paragraphs


@dataclass
class Draft:
    heading: str
    own: Excerpt
    fields: Record = field(default_factory=dict)
    lines: Sequence[str] = ()
    ending: Sequence[str] = ()
    # A subject's module fills in these two only if the reader is staff.
    others: Sequence[Excerpt] = ()
    staff_lines: Sequence[str] = ()

    def finish(self, is_staff: bool) -> Record:
        excerpts = [self.own, *self.others]
        staff_summary = [sentence for other in self.others for sentence in other.summary]
        for_claimant = paragraphs(
            [self.heading], self.own.summary, self.lines, _timeline_lines(self.own), self.ending
        )
        for_staff = paragraphs(staff_summary, self.staff_lines, *map(_timeline_lines, self.others))
        entries = [entry for excerpt in excerpts for entry in excerpt.entries]
        return {
            **self.fields,
            "summary": self.own.summary,
            **({"staff_summary": staff_summary} if is_staff else {}),
            "timeline": sorted(entries, key=lambda entry: entry.key),
            "timeline_truncated": any(excerpt.is_truncated for excerpt in excerpts),
            "text": "\n".join(
                paragraphs(for_claimant, [FOR_STAFF] if for_staff else (), for_staff)
            ),
        }


def _timeline_lines(excerpt: Excerpt) -> list[str]:
    lines = [entry_line(entry) for entry in excerpt.entries]
    if excerpt.is_truncated:
        lines.append(
            f"  This has only the latest {limits.EVIDENCE_ROWS} entries of each kind. Staff can "
            "read the whole timeline."
        )
    return [f"From the account of {excerpt.name}:", *lines] if lines else []
