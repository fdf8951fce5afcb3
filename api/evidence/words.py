"""What the texts of all evidence share. Whatever a person typed stands in quotes."""

from collections.abc import Sequence

from ceelo_es.domain.events import STAFF_PREFIX
from ceelo_es.domain.players.quoting import quoted

FOR_STAFF = "FOR STAFF ONLY. Cut the rest before you paste this to a player."


def whole_text(lines: Sequence[str], for_staff: Sequence[str] = ()) -> str:
    return "\n".join([*lines, *(["", FOR_STAFF, "", *for_staff] if for_staff else ())])


def by_whom(actor: str) -> str:
    if actor.startswith(STAFF_PREFIX):
        return f"by the operator {quoted(actor.removeprefix(STAFF_PREFIX))}"
    return "by whoever held it, or by their club"


def with_memo(sentence: str, memo: str | None) -> str:
    return f"{sentence}, with the memo {quoted(memo)}." if memo else f"{sentence}."
