"""What holds for every sentence: amounts have digit groups, and only table talk has slang."""

import re
from contextlib import closing
from types import SimpleNamespace

import pytest

from ceelo_es.store.location import Location
from tests.support import scenes, tournaments
from tests.support.client import LocalApi, mover
from tests.support.seeding import seed_randomness
from tests.support.tampering import CHEAT, first, log_of, signed_export
from tests.support.tools import ceelo
from tests.support.wording import without_slang

SLANG = (
    *("ass betting", "head crack", "two alike six high", "an ace", "aced out", "triple aces"),
    *("center bet", "the straight"),
)
ANY_SLANG = re.compile(rf"\b({'|'.join(SLANG)}|aces?)\b", re.IGNORECASE)
# These have long runs of digits, but are not amounts: ids, keys, URLs, dates and log sizes.
IDENTIFIERS = re.compile(
    r"[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{16,}|http\S+|\d{4}-\d\d-\d\d"
    r"|\d+ (of the log's \d+ )?events|version \d+|^ *\d+(?=  )",
    re.MULTILINE,
)


def play_for_high_stakes(api, users, watcher, rules, **options):
    match = api.start(users, rules, **options)
    while turn := match["turn"]:
        body = {"amount": min(turn["max"], 12_345)} if turn["max"] is not None else {}
        if turn["action"] == "roll":
            scenes.bet_on_the_roller(api, match, watcher, amount=2_500)
        match = api.act(match, turn["action"], mover(match, users), **body).ok()["match"]
    return match


def play_matches(api, users):
    """Plays every game, and `street` until it has shown the rarest throw that has a nickname."""
    *players, wen = users
    matches = [
        play_for_high_stakes(api, players, wen, "ny", stake=3_000, rounds=7),
        play_for_high_stakes(api, players, wen, "pot", stake=3_000, rounds=2),
        api.play(players, "pot", stake=3_000, rounds=1, sealed=True),
    ]
    street = {"buy_in": 200_000, "rounds": 20, "triple_aces_push": True}
    while not any("1-1-1 pushes every" in says for says in said_in(api, matches[-1], "replay")):
        matches.append(play_for_high_stakes(api, players, wen, "street", **street))
    return matches


def said_in(api, match, view):
    reply = api.get(f"/v1/matches/{match['id']}/{view}")
    return [it["says"] for it in (reply.frames if view == "stream" else reply.ok()["steps"])]


def move_cash_and_dispute(api, users, matches):
    """Returns the evidence of each dispute."""
    ada, ben, *_ = users
    olu, paid = api.operator, api.pay(ada, ben, 45_000).ok()["id"]
    api.post(f"/v1/transfers/{paid}/reversal", olu, {"memo": "m"}).ok()
    api.pay(ada, ben, 67_000).ok()
    api.post("/v1/grants", olu, {"to": ada.id, "amount": 8_000, "memo": "m"}).ok()
    evidence, ruling = [], {"decision": "upheld", "note": "n", "compensation": 1_500}
    rounds = [{"match": match["id"], "round": 1} for match in matches[:4]]
    for claim in (*rounds, {"transfer": paid}, {"about": ben.id}):
        id = api.post("/v1/disputes", ada, {"reason": "r", **claim}).ok()["id"]
        api.post(f"/v1/disputes/{id}/ruling", olu, {**ruling, "even_if_repaid": True}).ok()
        found = api.get(f"/v1/disputes/{id}", olu).ok()["evidence"]
        evidence += [found["text"], *(step["says"] for step in found.get("steps", ()))]
    return evidence


def refuse(api, users):
    ada, ben, _, wen = users
    street = api.start([ada, ben], "street", buy_in=5_000)
    ny = api.start([ada, ben])
    refusals = [
        api.pay(ada, ben, 999_999_999),
        api.pay(ada, ben, 10**10),
        api.post("/v1/me/top-up", ada),
        api.act(street, "bank", mover(street, users), amount=6_000),
        scenes.bet_on_the_roller(api, ny, wen, amount=1),
        api.post("/v1/matches", ada, {"rules": "ny", "stake": 5_000, "bots": 1}),
        api.post("/v1/matches", ada, {"rules": "pot", "stake": 10**8}),
        api.post("/v1/matches", ada, {"rules": "street"}),
    ]
    return [reply.json["detail"] for reply in refusals]


def run_checks(api, matches, folder):
    def verify(content, key):
        (folder / "file").write_text(content)
        return ceelo("verify", folder / "file", "--key", key)

    key = api.get("/v1/log/key").text
    passed = [
        verify(api.get(f"/v1/matches/{matches[0]['id']}/bundle").text, key),
        verify(api.get("/v1/audit/log", api.operator).text, key),
        ceelo("audit", at=api.location),
        *(ceelo("replay", match["id"], at=api.location) for match in matches),
    ]
    log = log_of(api.store)
    first(log, "CashedOut")["data"]["amount"] += 1
    failed = verify(signed_export(log), CHEAT.verifier)
    assert ({ran.status for ran in passed}, failed.status) == ({0}, 1)
    return [ran.out for ran in (*passed, failed)]


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    """Everything that is said about a varied history in which every amount is large."""
    folder = tmp_path_factory.mktemp("wording")
    with pytest.MonkeyPatch.context() as patches:
        seed_randomness("wording", patches.setattr)
        with closing(LocalApi(Location(folder / "data"), starting_cash=5_000_000)) as api:
            users = [api.register(name) for name in ("Ada", "Ben", "Cy", "Wen")]
            matches = play_matches(api, users)
            tournaments.play_out(api, tournaments.started(api, users[:3], entry_fee=4_000), users)
            called_off = tournaments.opened(api, users[:2], entry_fee=4_000)
            tournaments.act(api, called_off, "leave", users[0]).ok()
            return SimpleNamespace(
                evidence=move_cash_and_dispute(api, users, matches),
                refusals=refuse(api, users),
                verdicts=run_checks(api, matches, folder),
                simulation=[ceelo("simulate", "--matches", 30, "--data", folder / "sim").out],
                replays=[says for match in matches for says in said_in(api, match, "replay")],
                streams=[says for match in matches for says in said_in(api, match, "stream")],
                feeds=[item["says"] for user in users for item in api.feed(user)],
            )


@pytest.mark.parametrize(
    ("place", "example"),
    [
        ("replays", "fades 12,345"),
        ("streams", "puts 2,500 on"),
        ("feeds", "wins a prize of 12,000"),
        ("evidence", '"Ada" pays "Ben" 45,000'),
        ("refusals", "from 1 to 100,000,000"),
        ("verdicts", "starting_cash 20,000,000"),
        ("simulation", "side bets staked"),
    ],
)
def test_every_amount_has_digit_groups(said, place, example):
    text = "\n".join(getattr(said, place))
    assert example in text
    assert re.findall(r".*\d{4}.*", IDENTIFIERS.sub("", text)) == []


@pytest.mark.parametrize("place", ["replays", "evidence", "refusals", "verdicts", "simulation"])
def test_no_record_has_slang(said, place):
    assert [text for text in getattr(said, place) if ANY_SLANG.search(text)] == []


@pytest.mark.parametrize("place", ["streams", "feeds"])
def test_table_talk_has_all_the_slang(said, place):
    text = "\n".join(getattr(said, place)).lower()
    assert [slang for slang in SLANG if slang not in text] == []


def test_table_talk_is_the_replays_sentence_and_then_a_remark(said):
    assert [*map(without_slang, said.streams)] == said.replays
