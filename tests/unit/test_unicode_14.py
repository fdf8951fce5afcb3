"""Names are compared in the same forms on every Python. The newest one runs this file too."""

import sys
import unicodedata
from hashlib import sha256

import pytest

from ceelo_es.domain.players import unicode_14
from ceelo_es.domain.players.nicknames import Nickname

EVERY_CHARACTER = [chr(code) for code in range(sys.maxunicode + 1) if not 0xD800 <= code < 0xE000]


@pytest.mark.skipif(unicodedata.unidata_version != "14.0.0", reason="This needs Python 3.11.")
def test_the_table_is_that_of_unicode_14():
    assigned = "".join(it for it in EVERY_CHARACTER if unicodedata.category(it) != "Cn")
    assert "".join(unicode_14._ASSIGNED_RUN.findall("".join(EVERY_CHARACTER))) == assigned


def test_every_character_has_the_forms_that_python_3_11_gives():
    text = "a".join(EVERY_CHARACTER[:0x32000])
    forms = [unicode_14.normalize(form, text) for form in ("NFC", "NFD", "NFKC")]
    forms += [unicode_14.lower(text), unicode_14.casefold(text)]
    assert sha256("".join(forms).encode()).hexdigest()[:16] == "2cef7502d8aef287"


@pytest.mark.parametrize(
    "name",
    ["\U00010d50\U00010d71", "\ua7cb", "\U000105d2\u0307"],
    ids=["a Garay capital", "a Latin capital", "a Todhri letter and its dot"],
)
def test_later_letters_stay_as_they_are(name):
    assert Nickname.unchecked(name).spelling == name
