import pytest
from hypothesis import given, settings, strategies

from ceelo_es.domain.players import name_keys
from ceelo_es.domain.players.nicknames import nickname
from ceelo_es.domain.players.quoting import impersonates_system, quoted
from ceelo_es.errors import Invalid


@pytest.mark.parametrize(
    "name",
    [
        *("Ada", "José", "Ада", "Αθηνά", "李小龙", "山田たろう", "김민수", "محمد", "שרה", "प्रिया"),
        *("สมชาย", "Nguyễn Văn A", "O'Neil-7", "🎲", "DJタロウ", "Ivan Иванов", "Ωmega", "x" * 32),
        *("علی\u200cرضا", "محمد\u200cرضا", "ශ්\u200dරී", "葛\U000e0100城", "买买提·艾力", "Gal·la"),
        *("Mia ❤️", "Dev 👩‍💻", "👍🏽", "🏳️‍🌈", "1️⃣", "🇩🇪", "™️", "ㅋㅋ", "D´Arcy", "👩‍💻" * 32),
        *("น้ำ", "ສົມຄຳ", "Mª José", "¯\\_(ツ)_/¯", "Анна-Maria", "Alex_Саша"),
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        *("\U0001fae8", "\U0001fae9", "\U0001e4d0"),  # newer than Python 3.11's tables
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


def test_marks_of_direction_that_were_copied_with_a_name_are_dropped():
    assert [nickname(it).shown for it in ("\u2068דנה\u2069", "Sam\u200e ")] == ["דנה", "Sam"]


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
        ("Ada\ufe0f", "U\\+FE0F"),
        ("Ada\U000e0067", "U\\+E0067"),
        ("👩\u200d", "U\\+200D"),
        ("\u200cمحمد", "U\\+200C"),
        ("A\ue000", "U\\+E000"),
        ("\u0640", "1 to 32"),
        ("👨‍👩‍👧‍👦" * 19, "128 code points"),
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
    assert name.spelling
    assert name_keys.spelling(text) == name.spelling == name_keys.spelling(name.spelling)


@pytest.mark.parametrize(
    "name",
    [
        *("house", "The House", "[HOUSE]", "h0use", "Clock", "C1ock", "system", "Systern", "bot"),
        *("Bones (bot)", "Bones ( BOT )", "Ace [bot]", "Bones ❨bоt❩", "(unknown)", "Olu (staff)"),
        *("staff:Olu", "STAFF : Olu", "staff꞉Olu", "wallet:x", "The clock, playing for Nia,"),
        *("Clock, playing for Nia,", "operator:Olu", "club:Chat", "bot:1"),
    ],
)
def test_a_name_can_pass_for_the_system_in_any_disguise(name):
    assert impersonates_system(name)


@pytest.mark.parametrize("name", ["Dr House", "Clockwork", "Bones", "Abbot", "Stafford", "Botha"])
def test_a_name_that_only_holds_one_of_its_words_does_not(name):
    assert not impersonates_system(name)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("D'Arcy", '"D\'Arcy"'),
        ('A" wins. "B', r'"A\" wins. \"B"'),
        ("A” wins", r'"A\” wins"'),
        ("A'' wins", r'''"A'\' wins"'''),
        ("A\\", r'"A\\"'),
        ("a\nb\u202e", r'"a\u000ab\u202e"'),
        ("שרה", '"\u2068שרה\u2069"'),
    ],
)
def test_nothing_in_quoted_text_closes_its_quotes(text, shown):
    assert quoted(text) == shown
