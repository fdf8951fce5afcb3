"""Quotes users' text, so that it cannot be mistaken for the server's own words."""

from collections.abc import Mapping
from functools import lru_cache

import regex

from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.players import name_keys

UNKNOWN = "(unknown)"  # This placeholder stands for a name that is not stored.
DELETED = "a deleted player"  # This stands for the name of a player who has been erased.

# Before matching, i and | are replaced with l, so these patterns are spelled without an i.
_ROLES = "house|clock|system|server|bot|staff|operator|audltor|unknown|nobody"
_SYSTEM_NAMES = regex.compile(
    rf"""^\W* (the\W*)? ({_ROLES}) \W*$
      | [(\[{{<] \s* ({_ROLES}) \s* [)\]}}>]
      | ^\W* ({_ROLES}|club|wallet|table|bets|pool) \s* :
      | ^\W* the \W* clock \b
      | clock \W* playlng
      | ^\W* (a\W*)? deleted \W* player \W*$""",
    regex.VERBOSE,
)
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")
# This matches a backslash, and anything that could be mistaken for the closing quote.
_NEEDS_ESCAPE = regex.compile(
    r"""[\\"\u02ba\u02dd\u02ee\u02f6\u05f2\u05f4\u201c-\u201f\u2033\u2036\u275d\u275e\u3003"""
    r"""\u301d-\u301f\uff02]|(?<=['`\u00b4\u02b9-\u02bd\u2018-\u201b\u2032])"""
    r"""['`\u00b4\u02b9-\u02bd\u2018-\u201b\u2032]"""
)
_CONTROLS = regex.compile(r"[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]")


@lru_cache(maxsize=4096)
def impersonates_system(name: str) -> bool:
    """Returns whether a name looks like the house, the clock, a bot, staff or an account."""
    forms = (name_keys.searchable(name), name_keys.searchable(name_keys.skeleton(name)))
    return any(_SYSTEM_NAMES.search(form.replace("|", "l").replace("i", "l")) for form in forms)


def for_sentences(names: Mapping[str, str]) -> dict[str, str]:
    """Prepares names, keyed by player id, for use in the server's sentences.

    A name that impersonates the system is quoted. Such names are refused today, but a store may
    hold one that was registered earlier.
    """
    return {
        id: quoted(name)
        if impersonates_system(name) and not is_bot(id) and name not in (UNKNOWN, DELETED)
        else _isolate_direction(name)
        for id, name in names.items()
    }


def all_quoted(names: Mapping[str, str]) -> dict[str, str]:
    return {id: quoted(name) for id, name in names.items()}


def quoted(text: str) -> str:
    """Returns the text on one line, in quotes, with anything that could close them escaped."""
    escaped = _NEEDS_ESCAPE.sub(lambda found: f"\\{found[0]}", text)
    plain = _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", escaped)
    return f'"{_isolate_direction(plain)}"'


def _isolate_direction(text: str) -> str:
    """Isolates right-to-left text, which would otherwise reorder the words and numbers near it."""
    return f"\u2068{text}\u2069" if not text.isascii() and _RIGHT_TO_LEFT.search(text) else text
