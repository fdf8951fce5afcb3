"""Absent and suspended entrants, and an operator's cancellations."""

import pytest
from freezegun import freeze_time

from ceelo_es import limits
from tests.support import tournaments
from tests.support.absence import AbsenceCheck
from tests.support.tampering import log_of
from tests.support.tools import ceelo


@pytest.fixture(autouse=True)
def time():
    with freeze_time("2030-01-01") as frozen:
        yield frozen


def left_alone(api, time, cup):
    """Returns the tournament after the server has played it to the end."""
    while not (cup := tournaments.state(api, cup))["ended"]:
        api.organise()
        time.tick(300)
        api.clock.tick()
    return cup


def gains(api, users):
    return [api.balance(user) - 10_000 for user in users]


def events_of(api, match):
    return api.all(f"/v1/matches/{match['id']}/events")


def cancel(api, cup):
    return tournaments.act(api, cup, "cancellation", api.operator, memo="Rigged")


def assert_fair_and_verified(api):
    AbsenceCheck().follow(log_of(api.store))
    audit = ceelo("audit", at=api.location)
    assert audit.status == 0, audit
    return audit.out


def test_a_host_who_starts_while_everyone_is_away_must_win_by_the_dice(lite, time):
    users = lite.players(16)
    cup = tournaments.started(lite, users, places=16, entry_fee=5000, check_in_seconds=1)
    cup = left_alone(lite, time, cup)
    assert {it["reason"] for stage in cup["stages"] for it in stage} == {"score"}
    assert sorted(gains(lite, users)) == [-5000] * 15 + [75_000]
    assert_fair_and_verified(lite)


def test_after_the_check_in_the_match_starts_and_the_clock_throws_for_the_absent(api, time):
    users = api.players(2)
    (match,) = tournaments.tables(tournaments.started(api, users, check_in_seconds=10))
    away, here = tournaments.paired_at(api, match, users)
    api.act(match, "join", here, seed="mine").ok()
    time.tick(9)
    assert api.clock.tick().taken == 0
    time.tick(1)
    assert api.clock.tick().taken == 1
    state = api.state(match)
    assert [(it["player"], it["left"]) for it in state["seats"]] == [
        (here.id, False),
        (away.id, True),
    ]
    tournaments.rolled_out(api, state, [here])
    said = f"{away.name} did not sit down in time, so the clock throws for them."
    assert said in [item["says"] for item in api.feed(away)]
    assert api.get(f"/v1/matches/{match['id']}/replay").ok()["caveats"] == []


def test_the_dice_decide_for_an_entrant_who_leaves_in_play(lite):
    advanced = set()
    while len(advanced) < 2:
        cup = tournaments.started(lite, users := lite.players(2))
        match = tournaments.seated(lite, tournaments.tables(cup)[0], users)
        tournaments.rolled_out(lite, lite.act(match, "leave", users[0]).ok()["match"], users)
        if champion := tournaments.advanced(lite, cup)["champion"]:
            advanced.add(champion == users[0].id)
    assert_fair_and_verified(lite)


def test_an_absent_entrant_at_the_limit_of_matches_does_not_stall_it(lite, time, monkeypatch):
    monkeypatch.setattr(limits, "UNFINISHED_MATCHES", 1)
    users = lite.players(2)
    lite.start(users, turn_seconds=86_400)
    assert left_alone(lite, time, tournaments.started(lite, users))["status"] == "finished"


def test_a_suspension_before_the_draw_refunds_and_frees_the_place(api):
    host, ben = users = api.players(2)
    cup = tournaments.opened(api, users, entry_fee=100, places=2)
    api.suspend(ben)
    now = tournaments.state(api, cup)
    assert (now["pool"], now["free_places"], gains(api, [ben])) == (100, 1, [0])
    assert api.all(f"/v1/tournaments?player={ben.id}") == []
    api.suspend(ben, False)
    tournaments.act(api, cup, "join", ben).ok()
    drawn = tournaments.advanced(api, tournaments.act(api, cup, "start", host).ok())
    assert (drawn["suspended"], len(tournaments.tables(drawn))) == ([], 1)
    assert_fair_and_verified(api)


def test_suspending_the_host_cancels_each_of_their_open_tournaments(api):
    host, ben, cy = users = api.players(3)
    cups = [tournaments.opened(api, [host, ben], entry_fee=100) for _ in range(2)]
    api.suspend(host)
    assert {tournaments.state(api, it)["cancelled_as"] for it in cups} == {"host_suspended"}
    assert tournaments.act(api, cups[0], "join", cy).refusal == (409, "tournament_over")
    assert gains(api, users) == [0, 0, 0]
    assert_fair_and_verified(api)


@pytest.mark.parametrize("stage", ["drawn", "open", "playing", "won"])
def test_a_suspended_finalist_gets_their_fee_and_no_prize_even_if_it_is_lifted(lite, stage):
    host, ben = users = lite.players(2)
    cup = tournaments.opened(lite, users, entry_fee=100, runner_up_percent=50)
    cup, suspect = tournaments.act(lite, cup, "start", host).ok(), host
    if stage != "drawn":
        (match,) = tournaments.tables(cup := tournaments.advanced(lite, cup))
    if stage in ("playing", "won"):
        match = tournaments.seated(lite, match, users)
    if stage == "won":
        match = tournaments.rolled_out(lite, match, users)
        suspect = next(it for it in users if it.id == match["seats"][match["winners"][0]]["player"])
    for suspended in (True, False, True, False):
        lite.suspend(suspect, suspended)
    lite.organise()
    cup, other = tournaments.state(lite, cup), ben if suspect == host else host
    assert (cup["suspended"], cup["stages"][0][0]["reason"]) == ([suspect.id], "suspended")
    assert (cup["prizes"], gains(lite, users)) == ([{"player": other.id, "amount": 100}], [0, 0])
    if stage in ("open", "playing"):
        assert events_of(lite, match)[-1]["data"]["reason"] == "entrant_suspended"
    assert "put 1 entrant out of one by a suspension" in assert_fair_and_verified(lite)


def at_the_final(api, users):
    cup = tournaments.started(api, users, entry_fee=100, runner_up_percent=25)
    while len(cup["stages"]) < 2:
        tournaments.rolled_out(
            api, tournaments.seated(api, tournaments.tables(cup)[0], users), users
        )
        cup = tournaments.advanced(api, cup)
    return cup, tournaments.paired_at(api, tournaments.tables(cup)[0], users)


def test_a_suspended_runner_ups_share_goes_to_the_champion(lite):
    cup, (suspect, champion) = at_the_final(lite, lite.players(4))
    lite.suspend(suspect)
    lite.organise()
    assert tournaments.state(lite, cup)["prizes"] == [{"player": champion.id, "amount": 300}]
    assert gains(lite, [suspect, champion]) == [0, 200]


def test_with_both_finalists_suspended_it_is_cancelled_and_every_fee_goes_back(lite):
    cup, finalists = at_the_final(lite, users := lite.players(4))
    for user in finalists:
        lite.suspend(user)
    lite.organise()
    assert tournaments.state(lite, cup)["cancelled_as"] == "no_champion"
    assert gains(lite, users) == [0] * 4
    assert_fair_and_verified(lite)


@pytest.mark.parametrize("revision", [1, 2])
def test_an_operator_cancels_a_tournament_with_its_matches(api, request, revision):
    if revision == 1:
        request.getfixturevalue("older_rules")
    *users, bettor = api.players(5)
    waiting = tournaments.opened(api, users, entry_fee=7)
    cup = tournaments.started(api, users, entry_fee=100)
    in_play, unstarted = tournaments.tables(cup)
    seat = tournaments.seated(api, in_play, users)["turn"]["seat"]
    api.act(in_play, "side-bets", bettor, seat=seat, on="trips", amount=10).ok()
    for who in (users[0], api.auditor):
        refused = tournaments.act(api, cup, "cancellation", who, memo="m")
        assert refused.refusal == (403, "wrong_role")
    alone = api.act(unstarted, "cancellation", api.operator, memo="m")
    assert alone.refusal == (409, "in_tournament")
    for it in (waiting, cup):
        done = cancel(api, it).ok()
        assert (done["revision"], done["cancelled_as"], done["pool"]) == (revision, "operator", 0)
        assert cancel(api, it).refusal == (409, "tournament_over")
    assert {api.state(it)["status"] for it in (in_play, unstarted)} == {"cancelled"}
    assert gains(api, [*users, bettor]) == [0] * 5
    assert api.services.organiser.tick() == (0, 0)
    assert "operators cancelled 2 tournaments" in assert_fair_and_verified(api)


def test_under_revision_1_a_suspended_entrant_can_withdraw(lite, older_rules):
    _, ben = users = lite.players(2)
    cup = tournaments.opened(lite, users, entry_fee=100)
    lite.suspend(ben)
    assert gains(lite, [ben]) == [-100]
    tournaments.act(lite, cup, "leave", ben).ok()
    assert gains(lite, [ben]) == [0]


def test_an_operator_cancels_a_match_only_before_its_start(api):
    ada, ben = users = api.players(2)
    match = api.create(ada, stake=100, private=True, guests=[ben.id])
    api.act(match, "join", ben).ok()
    assert api.act(match, "cancellation", ada, memo="m").refusal == (403, "wrong_role")
    assert api.act(match, "cancellation", api.operator).refusal == (422, "invalid")
    first, *_, last = api.act(match, "cancellation", api.operator, memo="Why").ok()["events"]
    assert (first["data"]["memo"], last["data"]["reason"]) == ("Why", "operator")
    assert gains(api, users) == [0, 0]
    assert api.act(match, "cancellation", api.operator, memo="m").refusal == (409, "match_over")
    started = api.act(api.start(users), "cancellation", api.operator, memo="m")
    assert started.refusal == (409, "already_started")
    assert_fair_and_verified(api)
