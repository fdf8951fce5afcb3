"""Keeping what people typed from passing for the server's own words."""

from collections.abc import Mapping
from functools import lru_cache

import regex

from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.players import name_keys

UNKNOWN = "(unknown)"  # in place of a name that is not on record

# Its l stands for every upright stroke, so the words are written without an i.
_ROLES = "house|clock|system|server|bot|staff|operator|audltor|unknown|nobody"
_THE_SYSTEMS = regex.compile(
    rf"""^\W* (the\W*)? ({_ROLES}) \W*$
      | [(\[{{<] \s* ({_ROLES}) \s* [)\]}}>]
      | ^\W* ({_ROLES}|club|wallet|table|bets|pool) \s* :
      | ^\W* the \W* clock \b
      | clock \W* playlng""",
    regex.VERBOSE,
)
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")
# A backslash, and whatever could be taken for the closing quote.
_NEEDS_ESCAPE = regex.compile(
    r"""[\\"\u02ba\u02dd\u02ee\u02f6\u05f2\u05f4\u201c-\u201f\u2033\u2036\u275d\u275e\u3003"""
    r"""\u301d-\u301f\uff02]|(?<=['`\u00b4\u02b9-\u02bd\u2018-\u201b\u2032])"""
    r"""['`\u00b4\u02b9-\u02bd\u2018-\u201b\u2032]"""
)
_CONTROLS = regex.compile(r"[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]")


@lru_cache(maxsize=4096)
def impersonates_system(name: str) -> bool:
    """Whether it reads as the house, the clock, a bot, staff or an account, in any disguise."""
    forms = (name_keys.searchable(name), name_keys.searchable(name_keys.skeleton(name)))
    return any(_THE_SYSTEMS.search(it.replace("|", "l").replace("i", "l")) for it in forms)


def for_sentences(names: Mapping[str, str]) -> dict[str, str]:
    """By id. A player who took one of the system's names before that was refused is in quotes."""
    return {
        id: quoted(name)
        if impersonates_system(name) and not is_bot(id) and name != UNKNOWN
        else _isolated(name)
        for id, name in names.items()
    }


def all_quoted(names: Mapping[str, str]) -> dict[str, str]:
    return {id: quoted(name) for id, name in names.items()}


def quoted(text: str) -> str:
    """On one line, between quotes that nothing inside can close."""
    escaped = _NEEDS_ESCAPE.sub(lambda found: f"\\{found[0]}", text)
    plain = _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", escaped)
    return f'"{_isolated(plain)}"'


def _isolated(text: str) -> str:
    """Right-to-left text would reorder the words and figures beside it."""
    return f"\u2068{text}\u2069" if not text.isascii() and _RIGHT_TO_LEFT.search(text) else text
