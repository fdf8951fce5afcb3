"""Phrases that all evidence texts share.

Anything that a person typed is quoted, so that it cannot pass for the server's own words.
"""

from collections.abc import Sequence

from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.players.events import SessionStarted
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.domain.times import SECOND, to_the_second
from projections.reports.timeline.entry import Entry

FOR_STAFF = (
    "FOR STAFF ONLY. Remove this line and everything below it before you send this to a player."
)
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def paragraphs(*groups: Sequence[str]) -> list[str]:
    """Joins groups of lines, with an empty line between them. Empty groups are left out."""
    return [line for group in groups if group for line in ("", *group)][1:]


def entry_line(entry: Entry) -> str:
    parts = [f"  {to_the_second(entry.time)}  {entry.says}"]
    if entry.by:
        parts.append(f"Sent by {entry.by}.")
    if entry.memo:
        label = "Device" if entry.type == SessionStarted.__name__ else "Memo"
        parts.append(f"{label}: {quoted(entry.memo)}.")
    if entry.balance is not None:
        parts.append(f"Wallet: {entry.balance:,}.")
    return " ".join(parts)


def duration(micros: int) -> str:
    """Rounds down to the largest unit of which there are at least two."""
    seconds = micros // SECOND
    for unit, length in _UNITS:
        if seconds >= 2 * length:
            return counted(seconds // length, unit)
    return counted(seconds, "second") if seconds else "less than a second"
