"""`ceelo_es.client`, against real servers."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date

import httpx
import pytest
from freezegun import freeze_time

from ceelo_es.client import Client, Refused, Unreachable
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.store.store import Store
from tests.support import tampering
from tests.support.client import User
from tests.support.tools import ceelo, eventually, free_port


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def anyone(server):
    with Client(server.url + "/") as client:
        yield client


def finish(match, *players):
    while match.mover:
        match = next(it for it in players if it.id == match.mover.player).move(match)
    return match


@pytest.mark.parametrize("socket", [False, True], ids=["long poll", "socket"])
def test_a_feed_is_followed_through_100_matches_and_a_killed_server(serve, location, socket):
    server = serve(location)
    players = ada, ben = [Client(server.url).register(name) for name in ("Ada", "Ben")]
    feeds, heard = [it.feed(-1, socket=socket) for it in players], {ada: [], ben: []}

    def play(player, feed):
        cashed_out = 0
        for page in feed:
            heard[player] += page.items
            cashed_out += sum(it.event.data.get("kind") == "cash_out" for it in page.items)
            if cashed_out == 100:
                return
            for match in page.matches.values():
                if match.mover and match.mover.player == player.id:
                    with suppress(Refused):
                        player.move(match)

    for player in players:
        assert len({player.quick_match("ny", stake=5).id for _ in range(100)}) == 100
    with ThreadPoolExecutor(2) as pool:
        playing = [pool.submit(play, *it) for it in zip(players, feeds, strict=True)]
        for events in (900, 1800):
            eventually(lambda events=events: len(heard[ada]) > events, 120)
            server.kill()
            assert not any(it.done() for it in playing)
            server.run()
        for it in playing:
            it.result(240)
    for player in players:
        due = server.feed(User(player.id, "", player.token))
        assert [(it.position, it.says) for it in heard[player]] == [
            (it["position"], it["says"]) for it in due
        ]
        player.close()
    assert [it["status"] for it in server.all("/v1/matches")] == ["finished"] * 100
    assert ceelo("audit", at=location).status == 0


def test_the_log_is_followed_through_a_killed_server(server):
    (ada, ben), heard = server.players(2), []

    def follow(pages):
        for page in pages:
            heard.extend(page.items)
            if any(it.type == "PlayerRenamed" for it in page.items):
                return

    with Client(server.url, server.auditor.token) as auditor, ThreadPoolExecutor(1) as pool:
        following = pool.submit(follow, auditor.follow_log())
        try:
            for _ in range(2):
                last = server.play([ada, ben], stake=5)["id"]
                eventually(lambda last=last: any(it.match == last for it in heard))
                server.kill()
                server.run()
        finally:
            server.post(f"/v1/players/{ada.id}/name", ada, {"name": "Adele"}).ok()
        following.result(120)
    due = server.all("/v1/audit/events", server.auditor)
    assert [(it.position, it.data) for it in heard] == [
        (it["position"], it["data"]) for it in due[: len(heard)]
    ]


def test_a_command_whose_reply_is_lost_happens_once(anyone, monkeypatch):
    send, lost = httpx.Client.send, set()

    def loses_each_first_reply(http, request):
        response = send(http, request)
        if (key := request.headers.get("Idempotency-Key")) and key not in lost:
            lost.add(key)
            raise httpx.ReadError("lost")
        return response

    monkeypatch.setattr(httpx.Client, "send", loses_each_first_reply)
    ada, ben = anyone.register("Ada"), anyone.register("Ben")
    ada.pay(ben.id, 5, "Lunch")
    assert (ben.me().balance, len(lost)) == (10_005, 3)


def test_it_gives_up_with_the_key_by_which_to_find_out(server, anyone):
    ada, ben = anyone.register("Ada"), anyone.register("Ben")
    payment = "/v1/transfers", {"to": ben.id, "amount": 5}
    server.kill()
    with Client(server.url, ada.token, patience=0.5) as hasty, pytest.raises(Unreachable) as raised:
        hasty.post(*payment)
    server.run()
    assert ada.post(*payment, key=raised.value.key) == ada.post(*payment, key=raised.value.key)
    assert ben.me().balance == 10_005


def test_a_rate_limit_that_outlasts_its_patience_is_a_refusal(serve):
    with Client(serve(rate_limit=1).url, patience=5) as client:
        ada = client.register("Ada")
        ada.me()
        with pytest.raises(Refused) as raised:
            ada.me()
    assert (raised.value.code, raised.value.problem["retry_after"] > 5) == ("rate_limited", True)


def test_it_plays_pages_makes_fresh_seeds_and_raises_refusals(anyone):
    ada, ben = anyone.register("Ada"), anyone.register("Ben")
    seen = ada.create("street", buy_in=100, rounds=2, private=True, guests=[ben.id])
    ben.join(seen.id)
    with pytest.raises(Refused) as raised:
        ada.start(seen)
    assert (raised.value.status, raised.value.code) == (412, "stale_version")
    begun = ada.start(seen.id)
    ended = finish(begun, ada, ben)
    with pytest.raises(Refused, match="Round 1 has ended"):
        ada.move(begun)
    assert ben.match(ended.id) == ended
    again = [ada.rematch(ended), ben.rematch(ended)][-1]
    assert ada.leave(again).status == "cancelled"
    assert [it.id for it in ada.matches(limit=1, since=date(2020, 1, 1))] == [again.id, ended.id]
    events = (
        it
        for m in (ended, again)
        for it in ada.items(f"/v1/matches/{m.id}/events?after=1", limit=3)
    )
    seeds = [it["data"]["seed"] for it in events if it["type"] == "PlayerSeated"]
    assert [len(seed) for seed in set(seeds)] == [32] * 4


def test_it_blocks_and_declines(anyone):
    ada, pest = anyone.register("Ada"), anyone.register("Pest")
    match, cup = pest.create("ny", guests=[ada.id]), pest.host("Cup", guests=[ada.id])
    for invitation in (match, cup):
        ada.decline(invitation)
    assert (pest.match(match).awaited, pest.tournament(cup).awaited) == ([], [])
    ada.block(pest.id)
    with pytest.raises(Refused, match="they have blocked you"):
        pest.pay(ada.id, 1)
    assert ada.blocks() == [pest.id]
    ada.unblock(pest.id)
    assert ada.blocks() == []


def test_it_acts_for_a_clubs_members(server, anyone):
    ada = anyone.register("Ada")
    with Client(server.url, server.staff("club", "Chat").token) as club:
        news = club.feed(socket=True)
        mia = club.member(club.register("Mia").id)
        own = mia.feed()
        mia.pay(ada.id, 3)
        assert next(own).items[0].says == "Mia pays Ada 3."
        assert next(news).items[0].says == "Mia registers as a member of a club."
        with pytest.raises(Refused, match="only for its own"):
            club.member(ada.id).me()
        server.revoke("Chat")
        with pytest.raises(Refused, match="revoked"):
            list(news)


def test_verify_passes_an_honest_match_and_catches_a_false_one(server, anyone, monkeypatch):
    ada = anyone.register("Ada")
    match, other = (finish(ada.create("ny", bots=1, auto_start=True), ada) for _ in range(2))
    assert "follow from the seeds" in " ".join(ada.verify(match))
    with pytest.raises(Damaged, match="not signed by the key"):
        ada.verify(match, str(tampering.CHEAT.verifier))
    store = Store.existing(server.location)
    tampering.overwrite(store, tampering.flip_outcome(tampering.log_of(store)))
    store.close()
    with pytest.raises(Damaged, match="not in the signed log"):
        ada.verify(match)
    get = ada.get
    monkeypatch.setattr(ada, "get", lambda path, **it: get(path.replace(match.id, other.id), **it))
    with pytest.raises(Damaged, match="another match"):
        ada.verify(match)


def test_a_bookmark_carries_a_feed_across_the_programs_own_restart(anyone, tmp_path):
    ada, ben, file = anyone.register("Ada"), anyone.register("Ben"), tmp_path / "bookmark"

    def amounts(page):
        return [item.event.data["amount"] for item in page.items]

    ben.feed(bookmark=file)
    ada.pay(ben.id, 1)
    feed = ben.feed(bookmark=file)
    assert amounts(next(feed)) == [1]
    ada.pay(ben.id, 2)
    assert amounts(next(feed)) == [2]
    ada.pay(ben.id, 3)
    assert amounts(next(ben.feed(-1, bookmark=file))) == [2, 3]
    with pytest.raises(Unusable, match="another feed"):
        ada.feed(bookmark=file)
    for unusable in (file.parent, file.parent / "no such folder" / "bookmark"):
        with pytest.raises(Unusable, match=r"Cannot (read|write) the bookmark"):
            ben.feed(bookmark=unusable)
    file.write_text("my notes")
    with pytest.raises(Unusable, match="not a feed's bookmark"):
        ben.feed(bookmark=file)


def test_what_it_cannot_use_is_named(server):
    bad_ends = (f"http://127.0.0.1{end}" for end in (":port", ":99999", "/#lobby"))
    for url in ("dice.example", "ftp://127.0.0.1", "http://", *bad_ends):
        with pytest.raises(Unusable, match="a scheme and a host"):
            Client(url)
    with pytest.raises(Unusable, match="not a token") as raised:
        Client(server.url, "secret\nline")
    assert "secret" not in str(raised.value)
    with Client(server.url) as client, pytest.raises(Unusable, match="one slash"):
        client.get(f"http://127.0.0.1:{free_port()}/")


def test_its_patience_does_not_count_the_wait_of_a_long_poll(server, monkeypatch):
    send, ada = httpx.Client.send, server.register()

    def lost_after_a_wait(http, request):
        monkeypatch.setattr(httpx.Client, "send", send)
        clock.tick(20)
        raise httpx.ReadError("lost")

    monkeypatch.setattr(httpx.Client, "send", lost_after_a_wait)
    with freeze_time() as clock, Client(server.url, ada.token, patience=5) as client:
        assert len(next(client.feed(-1)).items) == 2
