"""Names in any script that cannot pass for one another."""

import unicodedata
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from confusable_homoglyphs import categories, confusables
from precis_i18n import get_profile

from ceelo_es import limits
from ceelo_es.errors import Invalid

_AS_SHOWN = get_profile("NicknameCasePreserved")
_AS_COMPARED = get_profile("NicknameCaseMapped")
# RFC 8266 allows these, though fonts draw nothing for them.
_BLANKS = frozenset("\u2800\ufffc\U0001d159\U00016fe4\U00013441\U00013442")
# Persian and Indic names need these, but they must not tell two names apart.
_JOINERS = dict.fromkeys((0x200C, 0x200D))
_NO_SCRIPT = frozenset(("COMMON", "INHERITED", "Unknown"))
_WRITTEN_TOGETHER = frozenset(("HAN", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO"))
_MOST_CODE_POINTS = 4 * limits.NAME_CHARACTERS
_WRONG_LENGTH = f"Must be 1 to {limits.NAME_CHARACTERS} visible characters."


class Nickname(NamedTuple):
    shown: str
    folded: str  # equal for two spellings of one RFC 8266 nickname
    skeleton: str  # equal for two names that look alike
    mixed: bool  # some word has letters of two scripts


def nickname(name: str) -> Nickname:
    if not name.strip() or len(name.strip()) > _MOST_CODE_POINTS:
        raise Invalid("name", _WRONG_LENGTH)
    try:
        shown = _AS_SHOWN.enforce(name)
        folded = _AS_COMPARED.enforce(name).translate(_JOINERS)
    except UnicodeEncodeError as error:
        raise _not_allowed(error.object[error.start : error.end][:1] or name[0]) from None
    for character in shown:
        if character in _BLANKS:
            raise _not_allowed(character)
    visible = [c for c in shown if unicodedata.category(c)[0] not in "MC"]
    if not 1 <= len(visible) <= limits.NAME_CHARACTERS or len(shown) > _MOST_CODE_POINTS:
        raise Invalid("name", _WRONG_LENGTH)
    words = [_letters_by_script(word) for word in shown.split()]
    for scripts in words:
        _refuse_disguise(scripts)
    letters = unicodedata.normalize("NFD", shown.translate(_JOINERS))
    skeleton = "".join(map(_prototype, "".join(map(_prototype, letters)).lower()))
    return Nickname(shown, folded, skeleton, mixed=any(len(scripts) > 1 for scripts in words))


def folded_nickname(name: str) -> str:
    """What `nickname` folds it to, or "" if it is nobody's name."""
    try:
        return nickname(name).folded
    except Invalid:
        return ""


def searchable(text: str) -> str:
    """Any text in the form in which names are compared, for searching among them."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().translate(_JOINERS).split())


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
        if all(host in map(categories.alias, _look_alikes(c)) for c in scripts[guest]):
            raise Invalid(
                "name",
                f"Mixes look-alike letters: U+{ord(scripts[guest][0]):04X} is {guest.title()} "
                f"in a {host.title()} word. Write each word in one script.",
            )


@lru_cache(maxsize=4096)
def _look_alikes(letter: str) -> frozenset[str]:
    """Unicode lists each letter against one prototype, so its other look-alikes are a step away."""

    def listed(glyph: str) -> set[str]:
        found = confusables.confusables_data.get(glyph, ())
        return {entry["c"] for entry in found if len(entry["c"]) == 1}

    near = listed(letter)
    return frozenset({letter}.union(near, *map(listed, near)))


def _prototype(letter: str) -> str:
    return min(_look_alikes(letter))
