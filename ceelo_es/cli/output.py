"""Formats verdicts and errors for the terminal."""

import regex

from ceelo_es.errors import CeeloError
from ceelo_es.proof.notices import NOTICE, WARNING

_CONTROL_CLASSES = r"\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}"
_CONTROLS = regex.compile(f"[{_CONTROL_CLASSES}]")
# A sentence isolates a right-to-left name in this pair, which affects nothing outside it.
_ISOLATED_NAME = regex.compile(f"(\u2068[^{_CONTROL_CLASSES}]*\u2069)")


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


def sentence_without_controls(text: str) -> str:
    """Escapes the same characters, except the pair that isolates a right-to-left name."""
    parts = _ISOLATED_NAME.split(text)
    parts[::2] = map(without_controls, parts[::2])
    return "".join(parts)


def error_message(error: CeeloError) -> str:
    cause = error.extra.get("cause")
    return f"{error.detail} ({cause})" if cause else error.detail
