import pytest
from freezegun import freeze_time

from ceelo_es import system
from ceelo_es.application.commands import ActOnDeadline
from ceelo_es.application.handlers.matches import act_on_deadline
from ceelo_es.application.handlers.registry import HANDLERS
from ceelo_es.application.processes import clock
from ceelo_es.domain.times import DAY


@pytest.fixture
def time():
    with freeze_time("2030-01-01 12:00:00") as frozen:
        yield frozen


def test_the_clock_takes_a_turn_at_its_deadline_and_once(time, api, open_api):
    other = open_api(api.location)
    match = api.start(api.players(2), "street", buy_in=100, turn_seconds=30)
    assert match["turn"]["deadline"] == "2030-01-01T12:00:30.000000Z"
    time.tick(29)
    assert api.clock.tick() == (0, 0)
    time.tick(1)
    assert [server.clock.tick()[0] for server in (api, other)] == [1, 0]
    (posted,) = api.all(f"/v1/matches/{match['id']}/events?after={match['version']}")
    assert (posted["type"], posted["actor"], posted["data"]["amount"]) == ("BankPosted", "clock", 1)


def test_a_late_move_stands_if_it_comes_before_the_clocks(time, api):
    users = api.players(2)
    match = api.start(users)
    time.tick(600)
    api.step(match, users)
    assert api.clock.tick() == (0, 0)


@pytest.mark.parametrize(("turn_seconds", "grace"), [(20, 20), (3600, 60)])
def test_an_outage_costs_nobody_a_turn(time, api, open_api, turn_seconds, grace):
    api.start(api.players(2), turn_seconds=turn_seconds)
    time.tick(86_400)
    restarted = open_api(api.location)
    time.tick(grace - 1)
    assert restarted.clock.tick() == (0, 0)
    time.tick(1)
    assert restarted.clock.tick() == (1, 0)


def test_a_match_that_is_not_started_in_an_hour_is_refunded(time, api):
    ada = api.register()
    match = api.create(ada, stake=10)
    time.tick(3_600)
    api.clock.tick()
    assert (api.state(match)["status"], api.balance(ada)) == ("cancelled", 10_000)


@pytest.fixture
def wall_ahead(time, monkeypatch):
    """Sets the wall clock alone, as freezegun cannot: it moves the steady one too."""
    true = system.now_micros
    return lambda days: monkeypatch.setattr(system, "now_micros", lambda: true() + days * DAY)


def test_a_wall_clock_that_leaps_and_comes_back_costs_no_turn_and_stops_no_deadline(
    time, wall_ahead, api, open_api
):
    other, users = open_api(api.location), api.players(2)
    time.tick(600)
    api.start(users, turn_seconds=30)
    wall_ahead(365)
    open_api(api.location).pay(*users, 1).ok()  # A server that starts now cannot know better.
    wall_ahead(0)
    for server in (api, other, open_api(api.location)):
        assert server.clock.tick() == (0, 0)
    for server in (api, other):
        time.tick(29)
        assert server.clock.tick() == (0, 0)
        time.tick(1)
        assert server.clock.tick() == (1, 0)
        assert server.get("/healthz").ok()["clock_skew_seconds"] == 365 * 86_400
    assert api.pay(*users, 1).ok()["time"] == "2031-01-01T12:11:00.000000Z"


@pytest.mark.parametrize("writes", [True, False])
@pytest.mark.parametrize("days", [365, -365])
def test_a_short_leap_leaves_no_trace(time, wall_ahead, lite, days, writes):
    users = lite.players(2)
    wall_ahead(days)
    lite.clock.tick()
    time.tick(10)
    if writes:
        assert lite.pay(*users, 1).ok()["time"] == "2030-01-01T12:00:10.000000Z"
    wall_ahead(0)
    assert lite.get("/healthz").ok()["clock_skew_seconds"] == 0
    assert lite.pay(*users, 1).ok()["time"] == "2030-01-01T12:00:10.000000Z"


def test_a_leap_is_followed_once_it_has_lasted_ten_minutes(time, wall_ahead, lite):
    users = lite.players(2)
    lite.start(users, turn_seconds=3600)

    def time_after(seconds):
        lite.clock.tick()
        time.tick(seconds)
        return lite.pay(*users, 1).ok()["time"][:19]

    wall_ahead(1)
    assert time_after(599) == "2030-01-01T12:09:59"
    assert lite.get("/healthz").ok()["clock_skew_seconds"] == 86_400
    wall_ahead(2)  # This is another leap, which must last by itself.
    assert time_after(599) == "2030-01-01T12:19:58"
    assert time_after(1) == "2030-01-03T12:19:59"
    assert lite.get("/healthz").ok()["clock_skew_seconds"] == 0
    assert lite.clock.tick() == (0, 0)


def test_matches_that_cannot_be_played_keep_no_other_from_its_turn(time, lite, monkeypatch, caplog):
    def faulty(work, command):
        if command.match == spoilt["id"]:
            raise ZeroDivisionError
        act_on_deadline(work, command)

    monkeypatch.setitem(HANDLERS, ActOnDeadline, faulty)
    monkeypatch.setattr(clock, "_MATCHES_PER_TICK", 1)
    spoilt = lite.start(users := lite.players(2), turn_seconds=5)
    lite.start(users, turn_seconds=10)
    time.tick(10)
    assert [lite.clock.tick().taken for _ in range(2)] == [0, 1]
    assert f"cannot play the match {spoilt['id']}" in caplog.text
