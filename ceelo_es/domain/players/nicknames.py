"""Validates players' names. A name is visible text in any script, stored as people type it.

The `regex` package has its own Unicode tables, so a new emoji or letter is treated the same way on
every version of Python.
"""

import unicodedata
from itertools import permutations
from typing import NamedTuple

import regex
from confusable_homoglyphs import categories

from ceelo_es import limits
from ceelo_es.domain.players import name_keys, unicode_14
from ceelo_es.errors import Invalid

_EMOJI = r"\p{Extended_Pictographic}[\p{Emoji_Modifier}\ufe0e\ufe0f]{0,2}"
# These sequences are not normalized, because NFKC would damage them or because they need their
# invisible characters.
_KEEP_AS_TYPED = regex.compile(
    rf"""(
        \U0001f3f4 [\U000e0030-\U000e007a]{{3,7}} \U000e007f  # a region's flag
      | {_EMOJI} (?: \u200d {_EMOJI} )*
      | [\#*0-9] \ufe0f? \u20e3  # a keycap
      | [\u00a8\u00af\u00b4\u00b8]  # lone accents, which some type as an apostrophe
      | [\u00aa\u00ba\u0e33\u0eb3\u3131-\u3163]  # Spanish, Thai, Lao and Korean keys
    )""",
    regex.VERBOSE,
)
# Persian, Indic, Mongolian and Chinese names need these invisible characters to shape letters.
_SHAPING = regex.compile(
    r"(?<=[\p{L}--[\p{Latin}\p{Greek}\p{Cyrillic}\p{Common}]]\p{M}*)"
    r"[\u200c\u200d\u180e\p{Variation_Selector}]",
    regex.V1,
)
# The characters on the second line are blank: Unicode classes them as symbols or letters, but fonts
# draw nothing for them.
_NOT_VISIBLE = regex.compile(
    r"[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\p{NFKC_QC=N}"
    r"\u2800\ufffc\U0001d159\U00016fe4\U00013441\U00013442]"
)
# A name copied from a web page often has text direction marks around it.
_SURROUNDING_MARKS = " \u061c\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_WORD_SEPARATORS = regex.compile(r"[ _\p{Dash_Punctuation}]")
_SPACES = regex.compile(" +")
_NO_SCRIPT = frozenset(("COMMON", "INHERITED", "Unknown"))
# These scripts are normally mixed within one word.
_EAST_ASIAN_SCRIPTS = frozenset(("HAN", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO"))
_WRONG_LENGTH = f"Must be 1 to {limits.NAME_CHARACTERS} visible characters."


class Nickname(NamedTuple):
    """A name as it is displayed, with the comparison forms that `name_keys` defines."""

    shown: str
    folded: str
    spelling: str
    searchable: str
    skeleton: str

    @classmethod
    def unchecked(cls, shown: str) -> "Nickname":
        """Skips validation, because a stored name stays valid even if the rules change."""
        keys = (name_keys.folded, name_keys.spelling, name_keys.searchable, name_keys.skeleton)
        return cls(shown, *(key(shown) for key in keys))


def nickname(name: str) -> Nickname:
    """Normalizes and validates a name, and raises `Invalid` if it is not allowed."""
    _check_length(name.strip())
    parts = _KEEP_AS_TYPED.split(name.strip(_SURROUNDING_MARKS))
    parts[::2] = [unicode_14.normalize("NFKC", part) for part in parts[::2]]
    for part in parts[::2]:
        if found := _NOT_VISIBLE.search(_SHAPING.sub("", part)):
            raise _invisible_character_error(found[0])
    shown = _SPACES.sub(" ", "".join(parts).replace("\u1680", " ")).strip()
    _check_length(shown)
    visible = [
        glyph for glyph in regex.findall(r"\X", shown) if regex.search(r"[^\p{M}\u0640]", glyph)
    ]
    if not 1 <= len(visible) <= limits.NAME_CHARACTERS or not name_keys.spelling(shown):
        raise Invalid("name", _WRONG_LENGTH)
    for word in _WORD_SEPARATORS.split(shown):
        _refuse_mixed_look_alikes(_letters_by_script(word))
    return Nickname.unchecked(shown)


def _check_length(name: str) -> None:
    if not name:
        raise Invalid("name", _WRONG_LENGTH)
    if len(name) > limits.NAME_CODE_POINTS:
        raise Invalid(
            "name",
            f"{_WRONG_LENGTH} Including accents and the parts of emoji, the limit is "
            f"{limits.NAME_CODE_POINTS} code points.",
        )


def _invisible_character_error(character: str) -> Invalid:
    description = unicodedata.name(character, "a control or unassigned character")
    return Invalid(
        "name", f"Must be visible characters; U+{ord(character):04X} ({description}) is not."
    )


def _letters_by_script(word: str) -> dict[str, list[str]]:
    scripts: dict[str, list[str]] = {}
    for letter in unicode_14.normalize("NFD", word):
        if (script := categories.alias(letter)) not in _NO_SCRIPT:
            scripts.setdefault(script, []).append(letter)
    return scripts


def _refuse_mixed_look_alikes(scripts: dict[str, list[str]]) -> None:
    """Refuses a word in which all the letters of one script look like another of its scripts."""
    for script, other in permutations(sorted(scripts, key=lambda s: len(scripts[s])), 2):
        if {script, other} <= _EAST_ASIAN_SCRIPTS:
            continue
        if all(other in map(categories.alias, name_keys.look_alikes(c)) for c in scripts[script]):
            raise Invalid(
                "name",
                f"Mixes look-alike letters: U+{ord(scripts[script][0]):04X} is {script.title()} "
                f"in a {other.title()} word. Write each word in one script.",
            )
