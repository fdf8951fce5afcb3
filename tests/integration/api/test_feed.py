import pytest

from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.players import narration
from projections import feed_events
from tests.support import scenes
from tests.support.client import User
from tests.support.reference_feeds import reference_feeds
from tests.support.sockets import Socket
from tests.support.wording import without_slang


def types(items):
    return [item["event"]["type"] for item in items]


def test_each_feed_has_just_its_events_in_order_at_any_page_size(everything):
    api, users, _, _ = everything
    log = api.all("/v1/audit/events", api.auditor)
    due = reference_feeds(log)
    for event in log:
        event["data"].pop("acting", None)
    for user, limit in zip(users, (1000, 100, 7, 1), strict=True):
        items = api.feed(user, limit=limit)
        assert [item["position"] for item in items] == due[user.id]
        assert all(it["event"].items() <= log[it["position"]].items() for it in items)


def test_it_says_what_the_replay_does_and_gives_present_states(api):
    *users, wen = api.players(3)
    match = scenes.play_with_side_bets(api, users, wen, "street", buy_in=99, bots=1, rounds=4)
    steps = api.get(f"/v1/matches/{match['id']}/replay").ok()["steps"]
    for user in (users[1], wen):
        page = api.get("/v1/me/feed?after=-1&limit=9", user).ok()
        assert page["matches"] == {match["id"]: match}
        for item in api.feed(user, limit=9):
            if item["event"]["stream"] == match["id"]:
                assert without_slang(item["says"]) == steps[item["event"]["version"] - 1]["says"]
    assert {"SideBetPlaced", "SideBetSettled"} == {
        it for it in types(api.feed(wen))[2:] if "Cash" not in it
    }


def test_you_hear_that_you_were_paid_invited_and_ruled_on(lite):
    users = ada, ben = lite.register("Ada"), lite.register("Ben")
    claim = {"match": lite.play(users)["id"], "round": 2, "reason": "Why?"}
    now = lite.get("/v1/me/feed", ben).ok()
    assert (now["items"], now["matches"]) == ([], {})
    lite.post("/v1/transfers", ada, {"to": ben.id, "amount": 70, "memo": "The house says"}).ok()
    lite.create(ada, guests=[ben.id], private=True)
    dispute = lite.post("/v1/disputes", ben, claim).ok()
    ruling = {"decision": "upheld", "note": "Sorry.", "compensation": 25}
    lite.post(f"/v1/disputes/{dispute['id']}/ruling", lite.operator, ruling).ok()
    assert [item["says"] for item in lite.feed(ben, now["after"])] == [
        "Ben is paid 70 by Ada.",
        "A table opens for Ceelo NY: 2 seats, 3 rounds, a stake of 0 and a buy-in of 0. "
        "A seat is kept for Ben.",
        "A dispute is opened for Ben, about round 2 of a match.",
        "Ben's dispute is upheld, with 25 in compensation.",
        "The house pays Ben 25 in compensation.",
    ]


def test_every_kind_of_movement_that_a_wallet_can_have_has_a_sentence():
    of_tables_alone = {accounts.CONTEST, accounts.BOT_FUNDING}
    assert (
        narration._DEBIT_SENTENCES.keys() | narration._CREDIT_SENTENCES.keys()
        == set(accounts.KINDS) - of_tables_alone
    )


def test_it_never_shows_a_private_match_that_you_may_not_read(api):
    ada, ben, cy, wen = api.players(4)
    start = api.get("/v1/me/feed", ben).ok()["after"]
    socket = Socket(api, wen)
    made = api.post("/v1/matches", ada, {"rules": "ny", "private": True}).ok()
    match, invite = made["match"], made["invite"]
    api.act(match, "join", ben, invite=invite).ok()
    assert list(api.get("/v1/me/feed?after=-1", ben).ok()["matches"]) == [match["id"]]
    api.act(match, "leave", ben).ok()
    api.act(match, "join", cy, invite=invite).ok()
    match = api.act(match, "start", ada).ok()["match"]
    bet = {"seat": match["banker"], "on": "trips", "amount": 1}
    api.post(f"/v1/matches/{match['id']}/side-bets?invite={invite}", wen, bet).ok()
    api.finish(match, [ada, cy])
    seen = (["PlayerSeated", "CashedOut", "PlayerLeft"], ["SideBetPlaced", "SideBetSettled"])
    for who, due in zip((ben, wen), seen, strict=True):
        page = api.get("/v1/me/feed?after=-1", who).ok()
        assert types(it for it in page["items"] if it["event"]["stream"] == match["id"]) == due
        assert page["matches"] == {}
    with socket:
        socket.until(lambda: socket.items == api.feed(wen, start))
    assert [page["matches"] for page in socket.pages if page["matches"]] == []


def test_a_page_of_many_long_matches_ends_early_and_loses_nothing(lite, monkeypatch):
    users = ada, _ = lite.players(2)
    for _ in range(3):
        lite.play(users)
    whole = lite.feed(ada)
    monkeypatch.setattr(feed_events, "_MAX_MATCH_EVENTS_PER_PAGE", 1)
    assert len(lite.get("/v1/me/feed?after=-1&limit=1000", ada).ok()["matches"]) == 1
    assert lite.feed(ada) == whole


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("after=-2", "from -1"),
        ("after=2", "at most 1"),
        ("wait=61", "0 to 60"),
        ("limit=0", "1 to"),
    ],
)
def test_a_bad_parameter_is_refused(lite, query, cause):
    reply = lite.get(f"/v1/me/feed?{query}", lite.register())
    assert (reply.status, cause in reply.json["detail"]) == (422, True)


def test_only_players_and_clubs_have_one(lite):
    assert lite.get("/v1/me/feed").refusal == (401, "token_required")
    assert lite.get("/v1/me/feed", User("", "", "made.up")).refusal == (401, "invalid_token")
    assert lite.get("/v1/me/feed", lite.operator).refusal == (403, "wrong_role")
