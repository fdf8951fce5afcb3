"""Phrases that all evidence texts share.

Anything that a person typed is quoted, so that it cannot pass for the server's own words.
"""

from collections.abc import Sequence

from ceelo_es.domain.events import STAFF_PREFIX
from ceelo_es.domain.players.quoting import quoted

FOR_STAFF = (
    "FOR STAFF ONLY. Remove this line and everything below it before you send this to a player."
)


def join_text(lines: Sequence[str], for_staff: Sequence[str] = ()) -> str:
    """Joins the lines. Those for staff come last, under a warning."""
    return "\n".join([*lines, *(["", FOR_STAFF, "", *for_staff] if for_staff else ())])


def by_whom(actor: str) -> str:
    """Names who acted. The only such act that is open to players is replacing a token."""
    if actor.startswith(STAFF_PREFIX):
        return f"by the operator {quoted(actor.removeprefix(STAFF_PREFIX))}"
    return "by whoever had the old token, or by the player's club"


def end_with_memo(sentence: str, memo: str | None) -> str:
    return f"{sentence}, with the memo {quoted(memo)}." if memo else f"{sentence}."
