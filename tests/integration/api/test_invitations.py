"""Blocking, declining, and what a stranger can do to a table or a feed."""

import pytest

from ceelo_es import limits
from ceelo_es.application.processes.event_quota import EventQuotaUpdater
from ceelo_es.application.rate_limits import EventQuota
from tests.support import tournaments
from tests.support.tools import ceelo

BLOCKED, LIMIT = (403, "blocked"), (409, "limit_reached")
NOBODY = "00000000-0000-4000-8000-000000000000"


def invite(api, host, *guests):
    body = {"rules": "ny", "seats": 1 + len(guests), "guests": [it.id for it in guests]}
    return api.post("/v1/matches", host, body)


def invite_to_a_cup(api, host, guest, title="t"):
    return api.post("/v1/tournaments", host, {"title": title, "guests": [guest.id]})


def come_and_go(api, match, stranger):
    for action in ("join", "leave") * limits.SEATINGS_PER_PLAYER:
        api.act(match, action, stranger).ok()


def test_a_blocked_player_cannot_pay_invite_join_or_bet_until_unblocked(api):
    ada, pest = users = api.players(2)
    ended, table, cup = api.play(users), api.create(ada), tournaments.opened(api, [ada])
    playing = api.start([ada, api.register()])
    attempts = (
        lambda: api.act(playing, "side-bets", pest, seat=playing["banker"], on="trips", amount=1),
        lambda: api.pay(pest, ada, 1),
        lambda: invite(api, pest, ada),
        lambda: invite_to_a_cup(api, pest, ada),
        lambda: api.act(ended, "rematch", pest),
        lambda: api.act(table, "join", pest),
        lambda: tournaments.act(api, cup, "join", pest),
    )
    assert api.block(ada, pest).ok() == {"player": pest.id, "blocked": True}
    api.block(ada, pest).ok()
    assert [attempt().refusal for attempt in attempts] == [BLOCKED] * len(attempts)
    assert api.all("/v1/me/blocks", ada) == [
        {"player": pest.id, "blocked": True, "name": pest.name}
    ]
    assert api.all("/v1/me/blocks", pest) == []
    assert "BlockChanged" not in {item["event"]["type"] for item in api.feed(pest)}
    api.pay(ada, pest, 1).ok()
    api.block(ada, pest, False).ok()
    for attempt in attempts:
        attempt().ok()
    assert ceelo("audit", at=api.location).status == 0


def test_blocks_have_a_limit_and_must_name_another_player(lite, monkeypatch):
    monkeypatch.setattr(limits, "BLOCKED_PLAYERS", 2)
    ada, *others, last = lite.players(4)
    assert lite.block(ada, ada).refusal == (422, "invalid")
    assert lite.block(ada, ada._replace(id=NOBODY)).refusal == (404, "not_found")
    lite.suspend(ada)
    for other in (*others, others[0]):
        lite.block(ada, other).ok()
    assert lite.block(ada, last).refusal == LIMIT
    assert {it["player"] for it in lite.all("/v1/me/blocks", ada, 1)} == {it.id for it in others}


@pytest.mark.parametrize("waiting_one_blocks", [True, False])
def test_quick_match_never_pairs_them_and_keeps_both_tables(lite, waiting_one_blocks):
    host, ben, cy, dee, eve = lite.players(5)
    lite.block(*((ben, cy) if waiting_one_blocks else (cy, ben))).ok()
    first, same, second = (lite.quick_match(it, seats=3).ok()["match"] for it in (host, ben, cy))
    assert first["id"] == same["id"] != second["id"]
    for user, table in ((dee, first), (eve, second)):
        assert lite.quick_match(user, seats=3).ok()["match"]["id"] == table["id"]


def test_quick_match_looks_at_a_bounded_number_of_tables(lite, monkeypatch):
    monkeypatch.setattr(limits, "QUEUED_TABLES", 3)
    ada, ben = lite.players(2)
    tables = [lite.quick_match(ada).ok()["match"]["id"] for _ in range(5)]
    assert lite.quick_match(ben).ok()["match"]["id"] == tables[2]


def test_a_guest_who_declines_gives_up_the_seat_or_place(api):
    ada, ben, cy = api.players(3)
    match = invite(api, ada, ben).ok()["match"]
    cup = tournaments.opened(api, [ada], places=2, guests=[ben.id])
    for act, it, free in (
        (api.act, match, "free_seats"),
        (lambda *a: tournaments.act(api, *a), cup, "free_places"),
    ):
        assert act(it, "decline", cy).refusal == (403, "not_invited")
        reply = act(it, "decline", ben).ok()
        assert (reply.get("match", reply)["awaited"], reply.get("match", reply)[free]) == ([], 1)
        assert act(it, "decline", ben).refusal == (403, "not_invited")
        assert "declines the" in api.feed(ada)[-1]["says"]
        act(it, "join", cy).ok()
        assert act(it, "join", ben).status == 409
    assert api.all("/v1/matches?guest=me", ben) == []
    assert ceelo("audit", at=api.location).status == 0


def test_a_guest_lists_the_tournaments_that_await_them(api):
    host, guest, other = api.players(3)
    entered, declined, started, cancelled = cups = [
        tournaments.opened(api, [host, other], guests=[host.id, guest.id]) for _ in range(4)
    ]

    def awaiting(player):
        return [cup["id"] for cup in api.all("/v1/tournaments?guest=me", player)]

    assert awaiting(guest) == [cup["id"] for cup in reversed(cups)]
    assert awaiting(host) == awaiting(other) == []
    tournaments.act(api, entered, "join", guest).ok()
    tournaments.act(api, declined, "decline", guest).ok()
    tournaments.act(api, started, "start", host).ok()
    tournaments.act(api, cancelled, "leave", host).ok()
    assert awaiting(guest) == []
    tournaments.act(api, entered, "leave", guest).ok()
    assert awaiting(guest) == [entered["id"]]
    assert api.get("/v1/tournaments?guest=me").refusal == (401, "token_required")


def test_one_who_declined_cannot_take_another_guests_seat(lite):
    ada, ben, cy, dee = lite.players(4)
    match = invite(lite, ada, ben, cy).ok()["match"]
    lite.act(match, "decline", ben).ok()
    lite.act(match, "join", dee).ok()
    assert lite.act(match, "join", ben).refusal == (403, "seat_reserved")


def test_declining_tells_an_outsider_nothing_and_does_not_apply_to_a_pairing(lite):
    ada, ben, eve = lite.players(3)
    assert lite.act(lite.create(ada, private=True), "decline", eve).status == 404
    (pairing,) = tournaments.tables(tournaments.started(lite, [ada, ben]))
    assert lite.act(pairing, "decline", ben).refusal == (409, "in_tournament")


def test_five_invitations_to_one_player_may_be_pending(lite):
    pest, ada, ben = lite.players(3)
    ended = lite.play([pest, ada])
    matches = [invite(lite, pest, ada).ok()["match"] for _ in range(4)]
    invite_to_a_cup(lite, pest, ada).ok()
    assert invite(lite, pest, ben, ada).refusal == invite_to_a_cup(lite, pest, ada).refusal == LIMIT
    invite(lite, pest, ben).ok(), invite(lite, ben, ada).ok(), lite.act(ended, "rematch", pest).ok()
    for match, answer in zip(matches, ("join", "decline"), strict=False):
        lite.act(match, answer, ada).ok()
        invite(lite, pest, ada).ok()
        assert invite(lite, pest, ada).refusal == LIMIT


def test_blocking_declines_that_players_invitations_and_no_others(lite):
    pest, ada, ben = lite.players(3)
    invite(lite, pest, ada).ok()
    cup, wanted = invite_to_a_cup(lite, pest, ada).ok(), invite(lite, ben, ada).ok()["match"]
    lite.block(ada, pest).ok()
    assert [it["id"] for it in lite.all("/v1/matches?guest=me", ada)] == [wanted["id"]]
    assert tournaments.state(lite, cup)["awaited"] == []
    assert ceelo("audit", at=lite.location).status == 0


def test_no_text_of_a_stranger_is_said_to_someone_who_has_not_joined(lite):
    club = lite.staff("club", "Chat")
    ada, pest, friend = lite.member(club), lite.register("everyone 1"), lite.register("everyone 2")
    cup = invite_to_a_cup(lite, pest, ada, "@everyone").ok()
    match = invite(lite, pest, ada, friend).ok()["match"]
    tournaments.act(lite, cup, "decline", ada).ok()
    lite.act(match, "decline", ada).ok()
    lite.block(ada, pest).ok()
    for reader in (ada, club):
        assert [item["says"] for item in lite.feed(reader)][2:] == [
            "A tournament opens: 8 places, and no entry fee. 1 place is kept by invitation.",
            "A table opens for Ceelo NY: 3 seats, 3 rounds, a stake of 0 and a buy-in of 0. Seats "
            "are kept for 2 guests.",
            f"{ada.name} declines the place that was kept for them in a tournament.",
            f"{ada.name} declines the seat that was kept for them.",
            f"{ada.name} blocks a player.",
        ]


def test_a_stranger_who_comes_and_goes_locks_out_only_themselves(lite):
    host, guest, pest, other = lite.players(4)
    match = lite.create(host, seats=3, guests=[guest.id])
    come_and_go(lite, match, pest)
    assert lite.act(match, "join", pest).refusal == LIMIT
    for user in (guest, other):
        lite.act(match, "join", user).ok()


def test_quick_match_gives_them_another_table_and_the_first_still_fills(lite):
    host, pest, other = lite.players(3)
    match = lite.quick_match(host, seats=3).ok()["match"]
    come_and_go(lite, match, pest)
    assert lite.quick_match(pest, seats=3).status == 201
    assert lite.quick_match(other, seats=3).ok()["match"]["id"] == match["id"]


def test_nor_do_they_use_up_the_hosts_quota_of_events(lite):
    host, pest = lite.players(2)
    meter = EventQuotaUpdater(lite.store, quota := EventQuota(5, 600, "Too much."))
    come_and_go(lite, lite.create(host), pest)
    cup = tournaments.opened(lite, [host], entry_fee=1)
    for action in ("join", "leave") * 10:
        tournaments.act(lite, cup, action, pest).ok()
    meter.tick()
    lite.services.bus.house = lite.services.bus.house._replace(hosting=quota)
    assert lite.post("/v1/matches", host, {"rules": "ny"}).status == 201


@pytest.mark.parametrize("bots", [0, 1])
def test_a_rematch_has_no_seat_for_a_stranger_even_after_a_decline(lite, bots):
    ada, ben, eve = lite.players(3)
    match = lite.create(ada, seats=5, bots=bots, stake=10)
    lite.act(match, "join", ben).ok()
    ended = lite.finish(lite.act(match, "start", ada).ok()["match"], [ada, ben])
    again = lite.act(ended, "rematch", ada).ok()["match"]
    assert (again["options"]["seats"], again["free_seats"]) == (2 + bots, 0)
    declined = lite.act(again, "decline", ben).ok()["match"]
    assert (declined["awaited"], declined["free_seats"]) == ([], 0)
    assert lite.act(again, "join", eve).refusal == (403, "seat_reserved")
    assert lite.act(ended, "rematch", ben).ok()["match"]["id"] == again["id"]


def test_a_host_whom_nobody_joined_has_no_rematch(lite):
    ada = lite.register()
    alone = lite.act(lite.create(ada), "leave", ada).ok()["match"]
    assert lite.act(alone, "rematch", ada).refusal == (409, "too_few_players")
