"""The forms in which names are compared. Each takes any text, and loses more than the one before.

The store keeps them, so a change here needs a new edition in `store/names.py`.
"""

import unicodedata
from functools import lru_cache

import regex
from confusable_homoglyphs import confusables

_JOINERS = dict.fromkeys((0x200C, 0x200D))
# With the tatweel, which only stretches an Arabic word.
_UNSEEN = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0640]")
# One mark or letter, as different keyboards type it. NFKC makes the acute accent " \u0301".
_KEYBOARDS = (
    (regex.compile(r"[`\u02b9\u02bb\u02bc\u05f3\u2018\u2019\u201b\u2032]| \u0301"), "'"),
    (regex.compile(r"[\u05f4\u201c-\u201f]"), '"'),
    (regex.compile(r"[\p{Dash_Punctuation}\u2212]"), "-"),
    (regex.compile(r"[\u2022\u2027\u2219\u22c5\u30fb]"), "\u00b7"),
    (regex.compile(r"[\u0649\u06cc]"), "\u064a"),  # the Egyptian, Persian and Arabic yeh
    (regex.compile(r"\u06a9"), "\u0643"),  # and kaf
)
# Malayalam's letters with no vowel, which older keyboards type in parts.
_CHILLUS = {0x0D7A + n: f"{letter}\u0d4d" for n, letter in enumerate("ണനരലളക")}
_TONE = r"[\u0300\u0301\u0303\u0309\u0323]"
# The same for letters that have lost their case, and have their accents apart.
_ONE_SPELLING = (
    (regex.compile(r"\u0131|i\u0307"), "i"),  # Turkish
    (regex.compile(r"(?<=[st])\u0326"), "\u0327"),  # Romanian's comma, or a cedilla for it
    (regex.compile(r"(?<=\p{Greek}\u0308?)\u0301"), ""),  # Greek capitals drop the accent
    # Vietnamese keyboards put the tone on either vowel of a last oa, oe or uy.
    (regex.compile(rf"(?|(o)({_TONE})([ae])|(u)({_TONE})(y))\b"), r"\1\3\2"),
)
_ACCENTS = regex.compile(r"[[\u0300-\u036f\p{Hebrew}\p{scx=Arabic}]&&\p{Mn}]", regex.V1)
# Letters whose accent Unicode does not take apart.
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe"})
_LEFT_TO_RIGHT = "\u200e"  # the table of look-alikes has it around each right-to-left letter


def folded(text: str) -> str:
    """Without case, width or extra spaces, as RFC 8266 compares nicknames."""
    return _tidy(_tidy(text).lower()).translate(_JOINERS)


def spelling(text: str) -> str:
    """Equal for one name as any keyboard types it. Accents still tell two names apart."""
    caseless = unicodedata.normalize("NFD", _on_one_keyboard(folded(text))).casefold()
    for variants, usual in _ONE_SPELLING:
        caseless = variants.sub(usual, caseless)
    return unicodedata.normalize("NFC", caseless.translate(_CHILLUS))


def searchable(text: str) -> str:
    """Without accents too."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", spelling(text)))
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def skeleton(text: str) -> str:
    """Equal for two names that look alike, by Unicode's list (UTS 39), whatever their case."""
    letters = unicodedata.normalize("NFD", _on_one_keyboard(text))
    shapes = unicodedata.normalize("NFD", "".join(map(_prototype, letters)))
    # A capital I passes for l, but not for L: Ian and Lan are two people.
    return shapes.replace("l", "|").replace("rn", "m").casefold()


@lru_cache(maxsize=4096)
def look_alikes(letter: str) -> frozenset[str]:
    """Unicode lists each letter against one prototype, so its other look-alikes are a step away."""

    def single(glyph: str) -> set[str]:
        return {entry["c"] for entry in _listed(glyph) if len(entry["c"]) == 1}

    near = single(letter)
    return frozenset({letter}.union(near, *map(single, near)))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _on_one_keyboard(text: str) -> str:
    text = _UNSEEN.sub("", _tidy(text))
    for variants, usual in _KEYBOARDS:
        text = variants.sub(usual, text)
    return _tidy(text)


@lru_cache(maxsize=4096)
def _prototype(letter: str) -> str:
    """The list runs both ways: a prototype has all its look-alikes, and each of them only it."""
    listed = _listed(letter) or _listed(f"{_LEFT_TO_RIGHT}{letter}{_LEFT_TO_RIGHT}")
    if len(listed) != 1:
        return letter
    other = listed[0]["c"].strip(_LEFT_TO_RIGHT)
    is_only_a_pair = len(other) == 1 and len(_listed(listed[0]["c"])) == 1
    return min(letter, other) if is_only_a_pair else other


def _listed(glyph: str) -> list[dict[str, str]]:
    found: list[dict[str, str]] = confusables.confusables_data.get(glyph, [])
    return found
