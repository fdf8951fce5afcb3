"""Escaping users' text so that a spreadsheet treats it as text, in any locale."""

from functools import lru_cache

import regex

from ceelo_es.domain.players.name_keys import searchable

_FORMULA = regex.compile(r"\s*[=+\-@'\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_ERROR = regex.compile(r"#[\p{L}/0_. ]+[!?]|#n/?[a-z]")
# The words for true and false, and the numbers that are written without a digit.
_CONSTANTS = regex.compile(
    "true|false|wahr|falsch|vrai|faux|verdadero|verdadeiro|falso|vero|waar|onwaar|sant|falskt|sand"
    "|falsk|sann|usann|tosi|epatosi|prawda|falsz|pravda|nepravda|igaz|hamis|dogru|yanlis|истина"
    "|ложь|inf|infinity|nan"
)
# The first letters of months and weekdays in Europe's Latin-script languages, taken from CLDR.
_CALENDAR = (
    "abr ago agu aou apr ara aug avg avr bal bir bre cer cvc cvn cze dec des det dez dic dub eki "
    "elo ene eyl feb fev geg gen giu gru haz hei hel huh ian iul iun jaa jan jou jui jul jun juu "
    "kas kes kol kov kve kwi lap led lie lip lis lok lug lut maa mag mai maj mar may mei mrt nis "
    "noi nov oca oct okt ott out ozu paz pro rij rug ruj sau sep set sie sij spa srp stu sty sub "
    "svi syy sze tam tem tou tra uno vas vee vel wrz zar "
    "die dim din dom don fre fri gio jeu jue lun mer mie mit mon qua qui sab sam sat seg sex son "
    "sun ter thu tue ven vie vri wed woe zat zon"
)
# Words that can be part of a number or a date: those above, joining words, and currencies.
_PART_OF_A_NUMBER = regex.compile(
    rf"({_CALENDAR.replace(' ', '|')}).*|de|del|of|at|feira|uhr|r|kr|zl|ft|kc|rp|rs|rm|lei|fr|tl"
)
# Suffixes as in 3 p.m., 1e5, 2nd and 2026-12-25T20:00Z, and currency codes as in USD 20 or US$20.
_SUFFIX_OR_CODE = regex.compile(
    r"(?<=\d\s*)(?i:[ap]\.?m?|[ehtz]|st|nd|rd|th|er)(?!\p{L})"
    r"|(?<!\p{L})([A-Z]{3}(?!\p{L})|[A-Z]{1,2}(?=\p{Sc}))"
)
_DIGIT = regex.compile(r"\p{N}")
_LATIN_WORD = regex.compile(r"\p{Latin}+")


@lru_cache(maxsize=4096)  # An export repeats the same names in many rows.
def as_text(text: str) -> str:
    """Prefixes an apostrophe if the text might be read as a formula or a non-text value."""
    return f"'{text}" if _FORMULA.match(text) or _is_a_value(text) else text


def _is_a_value(text: str) -> bool:
    """Errs towards True, for example for any digit among words in a non-Latin script."""
    if _CONSTANTS.fullmatch(bare := searchable(text)) or _ERROR.fullmatch(bare):
        return True
    if not _DIGIT.search(text):
        return False
    words = _LATIN_WORD.findall(searchable(_SUFFIX_OR_CODE.sub(" ", text)))
    return all(map(_PART_OF_A_NUMBER.fullmatch, words))
