"""Keeping any text in a database whose encoding is not UTF-8, as version 1.0 let one be made.

A character that the encoding lacks is kept as control characters, which no name can hold: a mark,
and one for each of its six hex digits. So old rows read as ever, and a search matches no escape.
"""

import re

_MARK = "\x01"
_DIGITS, _CONTROLS = "0123456789abcdef", "".join(map(chr, range(0x10, 0x20)))
_HIDE, _SHOW = str.maketrans(_DIGITS, _CONTROLS), str.maketrans(_CONTROLS, _DIGITS)
_ESCAPE = re.compile("\x01([\x10-\x1f]{6})")


def escaped(value: object, codec: str) -> object:
    if not isinstance(value, str) or (value.isascii() and _MARK not in value):
        return value
    return "".join(
        it if _fits(it, codec) else _MARK + f"{ord(it):06x}".translate(_HIDE) for it in value
    )


def unescaped(value: object) -> object:
    if not isinstance(value, str) or _MARK not in value:
        return value
    return _ESCAPE.sub(lambda found: chr(int(found[1].translate(_SHOW), 16)), value)


def _fits(character: str, codec: str) -> bool:
    return character != _MARK and character.encode(codec, "ignore").decode(codec) == character
