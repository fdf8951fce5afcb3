import pytest
from freezegun import freeze_time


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
