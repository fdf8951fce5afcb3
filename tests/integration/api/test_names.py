from urllib.parse import quote

import pytest


def found(api, who=None, limit=1000, **query):
    ((parameter, text),) = query.items()
    return [it["name"] for it in api.all(f"/v1/players?{parameter}={quote(text)}", who, limit)]


def test_a_name_in_any_script_is_kept_and_found(api):
    for name in (
        *("李小龙", "Ζωή", "محمد", "O'Brien; DROP--", "%s ?", "🎲"),
        *("Mia ❤️", "Dev 👩‍💻", "买买提·艾力", "محمد\u200cرضا"),
    ):
        user = api.register(name)
        assert api.all(f"/v1/players?name={quote(name)}") == [{"id": user.id, "name": name}]


SPELLINGS = {
    "Zoë": ("zoë", " ZOË ", "Zoe\u0308", "Ｚｏë"),
    "D'Arcy": ("D’Arcy", "d‘arcy", "DʼArcy", "D`Arcy", "D´Arcy"),
    "İpek": ("ipek", "IPEK", "İPEK"),
    "Işık": ("ışık", "IŞIK"),
    "Anne-Marie": ("Anne–Marie", "Anne‑Marie"),
    "Mia ❤️": ("Mia ❤",),
    "买买提·艾力": ("买买提•艾力", "买买提・艾力"),
    "علی\u200cرضا": ("عليرضا", "علـــیرضا"),
    "Strauß": ("STRAUSS",),
    "Νίκος": ("ΝΊΚΟΣ", "νίκοσ", "ΝΙΚΟΣ"),
    "مصطفى": ("مصطفی",),
    "Ștefan": ("Ştefan",),
    "അവൻ": ("അവന്\u200d",),
    "Hoà": ("Hòa",),
    "Thúy An": ("Thuý An",),
}


def test_a_name_is_found_and_taken_however_a_keyboard_spells_it(api):
    for name, others in SPELLINGS.items():
        api.register(name)
        for other in others:
            assert found(api, name=other) == [name], other
            assert api.post("/v1/players", body={"name": other}).refusal == (409, "name_taken")


@pytest.mark.parametrize(
    "twins",
    [("Alice", "AIice"), ("Alice", "A1ice"), ("Coco", "Сосо"), ("Tom", "T0m"), ("Sam", "Sarn")],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_name_that_looks_like_another_is_taken_and_finds_nobody(lite, twins, order):
    first, second = twins[::order]
    lite.register(first)
    assert lite.post("/v1/players", body={"name": second}).refusal == (409, "name_taken")
    renamed = lite.post(f"/v1/players/{lite.register().id}/name", lite.operator, {"name": second})
    assert renamed.refusal == (409, "name_taken")
    assert found(lite, name=second) == []


def test_accents_tell_people_apart_and_a_search_finds_them_all_with_the_exact_one_first(api):
    for name in ("Zoella", "Zoë", "Zoe", "Ana Díaz", "Søren", "İpek", "Ian", "Lan"):
        api.register(name)
    assert [found(api, name=it) for it in ("zoe", "zoë", "ana diaz")] == [["Zoe"], ["Zoë"], []]
    for limit in (1, 2, 9):
        assert found(api, api.auditor, limit, q="zoe") == ["Zoe", "Zoella", "Zoë"]
        assert found(api, api.auditor, limit, q="ZOË") == ["Zoë", "Zoella", "Zoe"]
    for part, name in {"diaz": "Ana Díaz", "soren": "Søren", "ipe": "İpek"}.items():
        assert found(api, api.auditor, q=part) == [name]


@pytest.mark.parametrize(
    "name", ["house", "Bones (bot)", "staff:Olu", "The clock, playing for Nia,"]
)
def test_nobody_is_given_a_name_that_passes_for_the_system(lite, name):
    for path in ("/v1/players", f"/v1/players/{lite.register().id}/name"):
        refused = lite.post(path, lite.operator, {"name": name})
        assert (refused.status, "Must not look like" in refused.json["detail"]) == (422, True)
