"""The normalized forms in which names are compared.

Each function accepts any text, and discards more detail than the one before it. The store saves
these forms, so a change here must increment `EDITION` in `store/names.py`.
"""

from functools import lru_cache

import regex
from confusable_homoglyphs import confusables

from ceelo_es.domain.players.unicode_14 import casefold, lower, normalize

_JOINERS = dict.fromkeys((0x200C, 0x200D))
# This includes the tatweel (U+0640), which only stretches an Arabic word.
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0640]")
# Different keyboards type the same mark or letter as different characters. NFKC turns the acute
# accent into " \u0301".
_KEYBOARD_VARIANTS = (
    (regex.compile(r"[`\u02b9\u02bb\u02bc\u05f3\u2018\u2019\u201b\u2032]| \u0301"), "'"),
    (regex.compile(r"[\u05f4\u201c-\u201f]"), '"'),
    (regex.compile(r"[\p{Dash_Punctuation}\u2212]"), "-"),
    (regex.compile(r"[\u2022\u2027\u2219\u22c5\u30fb]"), "\u00b7"),
    (regex.compile(r"[\u0649\u06cc]"), "\u064a"),  # Egyptian, Persian and Arabic yeh.
    (regex.compile(r"\u06a9"), "\u0643"),  # Persian and Arabic kaf.
)
# Chillus are Malayalam letters with no vowel. Older keyboards type them in several parts.
_CHILLUS = {0x0D7A + n: f"{letter}\u0d4d" for n, letter in enumerate("ണനരലളക")}
_TONE = r"[\u0300\u0301\u0303\u0309\u0323]"
# These variants are replaced after case folding, while accents are separate characters (NFD).
_SPELLING_VARIANTS = (
    (regex.compile(r"\u0131|i\u0307"), "i"),  # Turkish has a dotted and a dotless i.
    (regex.compile(r"(?<=[st])\u0326"), "\u0327"),  # Romanian's comma is often typed as a cedilla.
    (regex.compile(r"(?<=\p{Greek}\u0308?)\u0301"), ""),  # Greek capitals drop the accent.
    # Vietnamese keyboards put the tone mark on either vowel of a final oa, oe or uy.
    (regex.compile(rf"(?|(o)({_TONE})([ae])|(u)({_TONE})(y))\b"), r"\1\3\2"),
)
_ACCENTS = regex.compile(r"[[\u0300-\u036f\p{Hebrew}\p{scx=Arabic}]&&\p{Mn}]", regex.V1)
# Unicode does not decompose these letters into a base letter and an accent.
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe"})
_LEFT_TO_RIGHT = "\u200e"  # The confusables table puts this mark around each right-to-left letter.


def folded(text: str) -> str:
    """Removes differences of case, width and spacing, as RFC 8266 does for nicknames."""
    return _normalize(lower(_normalize(text))).translate(_JOINERS)


def spelling(text: str) -> str:
    """Returns a form that is the same on any keyboard. Accents still distinguish two names."""
    caseless = casefold(normalize("NFD", _unify_keyboard_variants(folded(text))))
    for variants, canonical in _SPELLING_VARIANTS:
        caseless = variants.sub(canonical, caseless)
    return normalize("NFC", caseless.translate(_CHILLUS))


def searchable(text: str) -> str:
    """Returns the `spelling` form without its accents."""
    bare = _ACCENTS.sub("", normalize("NFD", spelling(text)))
    return normalize("NFC", bare).translate(_STROKED)


def skeleton(text: str) -> str:
    """Returns a form that is equal for names that look alike (UTS 39), in any case."""
    letters = normalize("NFD", _unify_keyboard_variants(text))
    shapes = normalize("NFD", "".join(map(_prototype, letters)))
    # A capital I looks like l, but not like L, so Ian and Lan must stay different names.
    return casefold(shapes.replace("l", "|").replace("rn", "m"))


def look_the_same(one: str, other: str) -> bool:
    return spelling(one) == spelling(other) or skeleton(one) == skeleton(other)


@lru_cache(maxsize=4096)
def look_alikes(letter: str) -> frozenset[str]:
    """Returns the letter and all the letters that look like it.

    Unicode maps each letter to one prototype, so the other look-alikes are found through that
    prototype.
    """

    def single_letter_confusables(glyph: str) -> set[str]:
        return {entry["c"] for entry in _confusables_of(glyph) if len(entry["c"]) == 1}

    near = single_letter_confusables(letter)
    return frozenset({letter}.union(near, *map(single_letter_confusables, near)))


def _normalize(text: str) -> str:
    return " ".join(normalize("NFKC", text).split())


def _unify_keyboard_variants(text: str) -> str:
    text = _INVISIBLE.sub("", _normalize(text))
    for variants, canonical in _KEYBOARD_VARIANTS:
        text = variants.sub(canonical, text)
    return _normalize(text)


@lru_cache(maxsize=4096)
def _prototype(letter: str) -> str:
    """Returns the character that represents all the look-alikes of `letter`.

    The table has entries in both directions: a prototype lists all its look-alikes, and each
    look-alike lists only its prototype.
    """
    marked = f"{_LEFT_TO_RIGHT}{letter}{_LEFT_TO_RIGHT}"
    entries = _confusables_of(letter) or _confusables_of(marked)
    if len(entries) != 1:
        return letter
    other = entries[0]["c"].strip(_LEFT_TO_RIGHT)
    is_only_a_pair = len(other) == 1 and len(_confusables_of(entries[0]["c"])) == 1
    return min(letter, other) if is_only_a_pair else other


def _confusables_of(glyph: str) -> list[dict[str, str]]:
    found: list[dict[str, str]] = confusables.confusables_data.get(glyph, [])
    return found
