"""Formats verdicts and errors for the terminal."""

import regex

from ceelo_es.errors import CeeloError
from ceelo_es.proof.notices import NOTICE, WARNING

_CONTROLS = regex.compile(r"[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]")


def format_verdict(checked: list[str]) -> str:
    """Lists the checks that passed, with any warnings above them and any notices below."""

    def bullets(prefix: str) -> list[str]:
        return [f"  - {line.removeprefix(prefix)}" for line in checked if line.startswith(prefix)]

    passed = [f"  - {line}" for line in checked if not line.startswith((NOTICE, WARNING))]
    if warnings := bullets(WARNING):
        lines = ["WARNING. The checks pass, but:", *warnings, "Checked that:", *passed]
    else:
        lines = ["OK. Checked that:", *passed]
    if notices := bullets(NOTICE):
        lines += ["These are allowed by the rules, but worth an auditor's notice:", *notices]
    return "\n".join(lines)


def without_controls(text: str) -> str:
    """Escapes the characters with which a text could control a terminal or reorder its line."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def error_message(error: CeeloError) -> str:
    cause = error.extra.get("cause")
    return f"{error.detail} ({cause})" if cause else error.detail
