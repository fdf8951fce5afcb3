import pytest
from hypothesis import given, settings, strategies

from ceelo_es.cash.nicknames import nickname
from ceelo_es.errors import Invalid


@pytest.mark.parametrize(
    "name",
    [
        *("Ada", "José", "Ада", "Αθηνά", "李小龙", "山田たろう", "김민수", "محمد", "שרה", "प्रिया"),
        *("สมชาย", "Nguyễn Văn A", "O'Neil-7", "🎲", "DJタロウ", "Ivan Иванов", "Ωmega", "x" * 32),
        "علی\u200cرضا",
    ],
)
def test_a_name_in_any_script_is_kept_as_it_is(name):
    assert nickname(name).shown == name


@pytest.mark.parametrize(
    ("spelling", "other"),
    [("ADA", "ada"), ("Ａｄａ", "Ada"), ("  Ada   L ", "Ada L"), ("Jose\u0301", "José")],
)
def test_case_width_form_and_spaces_do_not_make_another_name(spelling, other):
    assert nickname(spelling).folded == nickname(other).folded


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("", "1 to 32"),
        ("   ", "1 to 32"),
        ("x" * 33, "1 to 32"),
        ("\u0301", "1 to 32"),
        ("Ad\u200ba", "U\\+200B"),
        ("Ad\u200da", "U\\+200D"),
        ("Ada\u2800", "U\\+2800"),
        ("Ada\u3164", "U\\+"),
        ("Ada\u202e", "U\\+202E"),
        ("A\nda", "U\\+000A"),
        ("A\ud800", "U\\+D800"),
        ("\u0410da", "U\\+0410 is Cyrillic in a Latin word"),
        ("B\u03bfb", "Greek"),
        ("Ив\u0061н", "Latin in a Cyrillic word"),
    ],
)
def test_what_could_pass_for_another_name_is_refused_with_its_cause(name, cause):
    with pytest.raises(Invalid, match=cause):
        nickname(name)


@settings(max_examples=500)
@given(strategies.text(strategies.characters(), max_size=8))
def test_any_text_is_refused_or_gives_a_name_that_is_its_own_spelling(text):
    try:
        name = nickname(text)
    except Invalid:
        return
    assert nickname(name.shown).shown == name.shown
    assert name.folded
