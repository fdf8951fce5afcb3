"""What may be a name: visible text in any script, as people type it.

`regex` has Unicode's tables of its own, so a new emoji or letter passes on every Python alike.
"""

import unicodedata
from itertools import permutations
from typing import NamedTuple

import regex
from confusable_homoglyphs import categories

from ceelo_es import limits
from ceelo_es.domain.players import name_keys
from ceelo_es.errors import Invalid

_PICTURE = r"\p{Extended_Pictographic}[\p{Emoji_Modifier}\ufe0e\ufe0f]{0,2}"
# What NFKC would spoil, or has invisible parts that belong to it.
_AS_TYPED = regex.compile(
    rf"""(
        \U0001f3f4 [\U000e0030-\U000e007a]{{3,7}} \U000e007f  # a region's flag
      | {_PICTURE} (?: \u200d {_PICTURE} )*
      | [\#*0-9] \ufe0f? \u20e3  # a keycap
      | [\u00a8\u00af\u00b4\u00b8]  # accents alone: some type one for an apostrophe
      | [\u00aa\u00ba\u0e33\u0eb3\u3131-\u3163]  # Spanish, Thai, Lao and Korean keys
    )""",
    regex.VERBOSE,
)
# Persian, Indic, Mongolian and Chinese names shape their letters with these.
_SHAPING = regex.compile(
    r"(?<=[\p{L}--[\p{Latin}\p{Greek}\p{Cyrillic}\p{Common}]]\p{M}*)"
    r"[\u200c\u200d\u180e\p{Variation_Selector}]",
    regex.V1,
)
# The last are blanks: Unicode calls them symbols or letters, and fonts draw nothing.
_NOT_VISIBLE = regex.compile(
    r"[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\p{NFKC_QC=N}"
    r"\u2800\ufffc\U0001d159\U00016fe4\U00013441\U00013442]"
)
# A name that is copied from a page often comes with marks of direction around it.
_AROUND = " \u061c\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_BETWEEN_WORDS = regex.compile(r"[ _\p{Dash_Punctuation}]")
_SPACES = regex.compile(" +")
_NO_SCRIPT = frozenset(("COMMON", "INHERITED", "Unknown"))
_WRITTEN_TOGETHER = frozenset(("HAN", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO"))
_WRONG_LENGTH = f"Must be 1 to {limits.NAME_CHARACTERS} visible characters."


class Nickname(NamedTuple):
    """`name_keys` says what each form is."""

    shown: str
    folded: str
    spelling: str
    searchable: str
    skeleton: str

    @classmethod
    def unchecked(cls, shown: str) -> "Nickname":
        """For a name that is stored already, and stays good whatever today's rules say."""
        keys = (name_keys.folded, name_keys.spelling, name_keys.searchable, name_keys.skeleton)
        return cls(shown, *(key(shown) for key in keys))


def nickname(name: str) -> Nickname:
    _check_length(name.strip())
    parts = _AS_TYPED.split(name.strip(_AROUND))
    parts[::2] = [unicodedata.normalize("NFKC", part) for part in parts[::2]]
    for part in parts[::2]:
        if found := _NOT_VISIBLE.search(_SHAPING.sub("", part)):
            raise _not_allowed(found[0])
    shown = _SPACES.sub(" ", "".join(parts).replace("\u1680", " ")).strip()
    _check_length(shown)
    visible = [it for it in regex.findall(r"\X", shown) if regex.search(r"[^\p{M}\u0640]", it)]
    if not 1 <= len(visible) <= limits.NAME_CHARACTERS or not name_keys.spelling(shown):
        raise Invalid("name", _WRONG_LENGTH)
    for word in _BETWEEN_WORDS.split(shown):
        _refuse_disguise(_letters_by_script(word))
    return Nickname.unchecked(shown)


def _check_length(name: str) -> None:
    if not name:
        raise Invalid("name", _WRONG_LENGTH)
    if len(name) > limits.NAME_CODE_POINTS:
        raise Invalid(
            "name",
            f"{_WRONG_LENGTH} With their accents and the parts of their emoji, they may be "
            f"{limits.NAME_CODE_POINTS} code points.",
        )


def _not_allowed(character: str) -> Invalid:
    called = unicodedata.name(character, "a control or unassigned character")
    return Invalid("name", f"Must be visible characters; U+{ord(character):04X} ({called}) is not.")


def _letters_by_script(word: str) -> dict[str, list[str]]:
    scripts: dict[str, list[str]] = {}
    for letter in unicodedata.normalize("NFD", word):
        if (script := categories.alias(letter)) not in _NO_SCRIPT:
            scripts.setdefault(script, []).append(letter)
    return scripts


def _refuse_disguise(scripts: dict[str, list[str]]) -> None:
    """Refuses a word in which all the letters of one script pass for another of its scripts."""
    for guest, host in permutations(sorted(scripts, key=lambda s: len(scripts[s])), 2):
        if {guest, host} <= _WRITTEN_TOGETHER:
            continue
        if all(host in map(categories.alias, name_keys.look_alikes(c)) for c in scripts[guest]):
            raise Invalid(
                "name",
                f"Mixes look-alike letters: U+{ord(scripts[guest][0]):04X} is {guest.title()} "
                f"in a {host.title()} word. Write each word in one script.",
            )
