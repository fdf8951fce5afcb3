"""Recognizes the files that users give to a command by mistake, so that an error can name them."""

import re

CHECKPOINT = "a checkpoint"
_LEAF_LINE = re.compile(r'^\{\s*"index"\s*:\s*\d+\s*,\s*"leaf"', re.MULTILINE)

# The first pattern that matches at the start of the file wins.
_KINDS = {
    r"$": "empty",
    r"(?i)<(!doctype html|html|head|body)": "an HTML page, perhaps from a proxy or a wrong URL",
    r"(?i)<[?!a-z]": "an HTML or XML document",
    r"HTTP/\d": "an HTTP response that was saved with its headers",
    r'\{(?=[^{]*"status"\s*:)(?=[^{]*"(code|title)"\s*:)': "a saved API error response",
    r'\{(?=[^{]*"(match|entries)"\s*:)(?=[^{]*"checkpoint"\s*:)': "a match bundle",
    r'\{(?=[^{]*"format"\s*:)(?=[^{]*"checkpoint"\s*:)': "a log export",
    r"\S+\s*\n\d+\s*\n[A-Za-z0-9+/]{43}=\s*\n": CHECKPOINT,
    r"[^\s+]+\+[0-9a-f]{8}\+[A-Za-z0-9+/=]+\s*$": "a public key",
    r"(\S+ )?[0-9a-f]{64}\s*$|-----BEGIN [A-Z ]*PRIVATE KEY": "a secret key file",
    r"(?s)(.*\n)?[ \t]*quorum[ \t]+\S": "a witness policy",
    r"; The Ceelo ledger": "an hledger journal",
    r'"?\w+"?([,;]"?\w+"?)+\r?(\n|$)': "a CSV file",
}
# This is enough for any first line of an export and the line after it.
_START_CHARACTERS = 16 * 1024


def identify(text: str) -> str | None:
    """Returns what a file appears to be, such as "a CSV file", given the start of its text."""
    start = text.lstrip()[:_START_CHARACTERS]
    return next((kind for pattern, kind in _KINDS.items() if re.match(pattern, start)), None)


def has_export_lines(text: str) -> bool:
    """Whether a line near the start of the text looks like an event of a log export."""
    return bool(_LEAF_LINE.search(text[:_START_CHARACTERS]))
