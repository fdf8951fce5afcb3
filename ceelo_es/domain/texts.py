"""Text that a person typed: a memo, a title, a reason, a note or the label of a device.

The text is stored outside the log, so that it can be erased. Its event holds a reference, which is
a salted hash of the text. Events of versions 1.0 and 1.1 hold the text itself.
"""

from collections.abc import Mapping
from typing import NamedTuple

from ceelo_es.domain.ids import derived_id

# No version has accepted a control character in a text, so no text can pass for a reference.
REFERENCE_PREFIX = "\x1asha256:"
ERASED = ""  # Every view shows this in place of a text that was erased.


class LoggedText(NamedTuple):
    """One text, as the log has it."""

    author: str  # The id of a player, or the actor of a member of staff.
    time: str  # The time of its event.
    value: str  # A reference, or the text itself.

    @property
    def digest(self) -> str | None:
        """The salted hash of the text, or None if the log has the text itself."""
        is_reference = self.value.startswith(REFERENCE_PREFIX)
        return self.value.removeprefix(REFERENCE_PREFIX) if is_reference else None

    @property
    def redaction_id(self) -> str:
        """The stream of the text's redaction. Both events of a transfer lead to the same one."""
        return derived_id(f"{self.author}|{self.time}|{self.value}|redaction")


# What a view shows for each text.
ShownTexts = Mapping[LoggedText, str]
