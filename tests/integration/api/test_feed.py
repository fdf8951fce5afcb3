import pytest

from api.feed import history
from api.feed.items import feed_page
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.players import narration
from tests.support import scenes, tampering
from tests.support.client import User
from tests.support.reference_feeds import reference_feeds


def types(items):
    return [item["event"]["type"] for item in items]


def listen(api, who):
    return api.services.news.listen(who.id, who.id, lambda _: None)


def test_each_feed_has_just_its_events_in_order_at_any_page_size(everything):
    api, users, _, _ = everything
    log = api.all("/v1/audit/events", api.auditor)
    due = reference_feeds(log)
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
                assert item["says"] == steps[item["event"]["version"] - 1]["says"]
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
        narration._DEBITS.keys() | narration._CREDITS.keys()
        == set(accounts.KINDS) - of_tables_alone
    )


def test_it_never_shows_a_private_match_that_you_may_not_read(api):
    ada, ben, cy, wen = api.players(4)
    listeners = [listen(api, who) for who in (ben, wen)]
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
    api.services.news.pulse()
    seen = (["PlayerSeated", "CashedOut", "PlayerLeft"], ["SideBetPlaced", "SideBetSettled"])
    for who, listener, due in zip((ben, wen), listeners, seen, strict=True):
        page = api.get("/v1/me/feed?after=-1", who).ok()
        assert types(it for it in page["items"] if it["event"]["stream"] == match["id"]) == due
        assert page["matches"] == feed_page(who.id, listener.take(-1), -1).matches == {}


def test_news_as_it_comes_is_what_the_projection_gives(api, monkeypatch):
    club = api.staff("club", "Chat")
    users = [api.member(club), api.register(), api.member(club)]
    start = api.get("/v1/me/feed", club).ok()["after"]
    listeners = {who: listen(api, who) for who in (club, *users)}
    send = api.send
    monkeypatch.setattr(api, "send", lambda *it: (api.services.news.pulse(), send(*it))[1])
    scenes.play_with_side_bets(api, users[:2], users[2], "pot", stake=5, bots=1)
    api.pay(users[0], users[1], 5).ok()
    api.services.news.pulse()
    for who, listener in listeners.items():
        assert feed_page(who.id, listener.take(start), start) == api.services.feeds.page(
            who.id, start, 1000
        )


def test_those_who_wait_cost_no_query_of_their_own(api, monkeypatch):
    news, listeners = api.services.news, [listen(api, who) for who in api.players(20)]
    queries, connection = [], api.store.db.connection
    monkeypatch.setattr(api.store.db, "connection", lambda: queries.append(1) or connection())
    news.pulse()
    assert len(queries) == 1
    for listener in listeners:
        listener.close()
    news.pulse()
    assert (len(queries), news.listeners) == (1, 0)


def test_little_is_held_for_a_listener_that_takes_nothing(lite, monkeypatch):
    monkeypatch.setattr("api.feed.news._MOST_ITEMS_HELD", 3)
    ada, ben = lite.players(2)
    listener = listen(lite, ben)
    for payments, held in ((3, 3), (4, None), (1, 1)):
        for _ in range(payments):
            lite.pay(ada, ben, 1).ok()
            lite.services.news.pulse()
        items = listener.take(-1)
        assert (items and len(items)) == held


def test_after_an_event_that_does_not_fit_a_listener_asks_the_projection(lite):
    users = lite.players(2)
    listener = listen(lite, users[0])
    lite.play(users)
    thrown = tampering.first(tampering.log_of(lite.store), "DiceRolled")
    thrown["data"]["seat"] = 7
    tampering.overwrite(lite.store, thrown)
    lite.services.news.pulse()
    assert listener.take(-1) is None
    assert lite.get("/v1/me/feed", users[0]).refusal == (503, "log_damaged")


def test_a_page_of_many_long_matches_ends_early_and_loses_nothing(lite, monkeypatch):
    users = ada, _ = lite.players(2)
    for _ in range(3):
        lite.play(users)
    whole = lite.feed(ada)
    monkeypatch.setattr(history, "_MOST_EVENTS_BEHIND_A_PAGE", 1)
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


def test_under_a_plain_wsgi_server_it_waits_by_looking_again(lite, monkeypatch):
    ada, ben = lite.players(2)
    monkeypatch.setattr("api.routes.feed.time.sleep", lambda _: lite.pay(ada, ben, 1).ok())
    assert types(lite.get("/v1/me/feed?wait=9", ben).ok()["items"]) == ["CashCredited"]
