"""Moves a store out of a PostgreSQL database that is not in UTF-8.

Version 1.0 could create a store in any encoding. Version 1.1 then stored each character that the
encoding lacks as an escape: U+0001, followed by the six hex digits of the code point, written as
the control characters U+0010 to U+001F. No name can contain those characters.

Now only `ceelo backup` opens such a store. It writes the original text, and
`ceelo restore --resume` puts that in a UTF-8 database.
"""

import re
from collections.abc import Callable
from typing import Any

from ceelo_es.errors import Unusable
from ceelo_es.store.database import Database

_ESCAPE = re.compile("\x01([\x10-\x1f]{6})")
_HEX_DIGITS = {0x10 + digit: f"{digit:x}" for digit in range(16)}

Decoder = Callable[[Any], Any]


def require_utf8(db: Database) -> None:
    """Raises Unusable, with the steps to migrate, if the store is in another encoding."""
    if encoding := db.unsupported_encoding():
        raise Unusable(
            f"The store's database has the encoding {encoding}, not UTF8. Nothing is lost. Stop "
            "every server, and move the store in two steps:\n"
            "  1. ceelo backup FILE, with the same --data and --database\n"
            "  2. ceelo restore FILE --resume, with the same --data and a new UTF8 --database"
        )


def begin_reading(db: Database) -> Decoder:
    """Returns a function that gives the original of any value read in the open transaction."""
    if not db.unsupported_encoding():
        return lambda value: value
    # Python encoded this text, so Python must decode it. PostgreSQL's own conversion to UTF-8
    # maps a few characters of the East Asian encodings differently.
    db.run("SELECT set_config('client_encoding', getdatabaseencoding(), true)")
    return _unescape


def _unescape(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return _ESCAPE.sub(lambda escape: chr(int(escape[1].translate(_HEX_DIGITS), 16)), value)
