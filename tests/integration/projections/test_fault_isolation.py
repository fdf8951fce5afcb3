"""A broken projection costs its own routes, and nothing else."""

import pytest
from freezegun import freeze_time

from projections.engine.faults import ProjectionBroken
from projections.registry import PROJECTIONS
from tests.support import scenes, tampering
from tests.support.tools import ceelo

ROUTES = {
    "lobby": ["matches"],
    "ledger": [
        "audit/ledger",
        "audit/ledger.csv",
        "audit/balances",
        "audit/days",
        "audit/flows",
        "audit/reconciliation",
    ],
    "settlements": ["audit/settlements"],
    "side_bets": ["players/{player}/side-bets"],
    "scoreboard": ["scoreboard", "players/{player}"],
    "dice": ["audit/dice"],
    "pairs": ["audit/pairs"],
    "disputes": ["disputes"],
    "feed": ["me/feed"],
    "tournaments": ["tournaments"],
    "accounts": ["players?club={player}"],
    "deadlines": [],
    "tournament_steps": [],
    "seat_keys": [],  # only the evidence on a sealed round
}


@pytest.fixture
def time():
    with freeze_time("2030-01-01") as frozen:
        yield frozen


@pytest.fixture
def plant(monkeypatch):
    """Makes a projection fail after it has written its rows. Gives the way to mend it."""

    def plant_(name):
        projection = next(it for it in PROJECTIONS if it.name == name)
        project = projection.project

        def faulty(db, batch):
            project(db, batch)
            raise ZeroDivisionError("planted")

        monkeypatch.setitem(vars(projection), "project", faulty)
        return lambda: monkeypatch.setitem(vars(projection), "project", project)

    return plant_


def failing(api, player):
    """By route, the projection that its 503 names."""
    paths = [path for some in ROUTES.values() for path in some]
    replies = {
        path: api.get(
            f"/v1/{path.format(player=player.id)}", player if "me/" in path else api.auditor
        )
        for path in paths
    }
    return {path: it.json["projection"] for path, it in replies.items() if it.status != 200}


def test_every_projection_but_the_tree_is_tried():
    assert {it.name for it in PROJECTIONS} == {*ROUTES, "tree"}


@pytest.mark.parametrize("name", ROUTES)
def test_a_broken_projection_costs_only_its_own_routes_and_heals(time, lite, plant, name):
    users = lite.players(2)
    mend = plant(name)
    lite.play(users, stake=5)
    assert failing(lite, users[0]) == dict.fromkeys(ROUTES[name], name)
    assert lite.get("/healthz").ok()["broken"] == [name]
    mend()
    lite.play(users, stake=5)
    time.tick(5)
    lite.services.projections.keep_up()
    assert (failing(lite, users[0]), lite.get("/healthz").ok()["broken"]) == ({}, [])
    assert ceelo("audit", at=lite.location).status == 0  # so no row of a failed batch was kept


def drop_its_table(api, plant):
    api.services.projections.db.run("DROP TABLE totals")


@pytest.mark.parametrize("fault", [lambda api, plant: plant("scoreboard"), drop_its_table])
def test_a_fault_in_the_scoreboard_leaves_play_the_clock_and_bundles_working(
    time, api, plant, fault, open_api, tmp_path
):
    users = api.players(2)
    fault(api, plant)
    api.play(users, stake=5)
    refused = api.get("/v1/scoreboard")
    assert refused.refusal == (503, "projection_broken")
    assert "'scoreboard'" in refused.json["detail"]

    api = open_api(api.location)  # it does not keep a server from starting
    match = api.start(users, stake=5, turn_seconds=10)
    while api.state(match)["turn"]:
        time.tick(10)
        assert api.clock.tick() == (1, 0)
    (tmp_path / "bundle").write_bytes(api.get(f"/v1/matches/{match['id']}/bundle").body)
    assert ceelo("verify", tmp_path / "bundle", "--key", api.get("/v1/log/key").text).status == 0

    audited = ceelo("audit", at=api.location)
    assert (audited.status, "'scoreboard' is broken" in audited.out) == (1, True)
    assert api.get("/v1/log/checkpoint").status == 200


def test_a_table_that_cannot_be_read_is_named_and_a_rebuild_mends_it(api):
    api.play(api.players(2))
    board = api.all("/v1/scoreboard")
    api.services.projections.db.run("DROP TABLE totals")
    assert api.get("/v1/scoreboard").json["projection"] == "scoreboard"
    assert ceelo("rebuild", at=api.location).status == 0
    assert api.all("/v1/scoreboard") == board


def test_a_rebuild_names_what_it_could_not_make_and_makes_the_rest(api, plant):
    (ada, *_), _, _ = scenes.everything(api)
    plant("settlements")
    ran = ceelo("rebuild", at=api.location)
    assert (ran.status, "'settlements' is broken (ZeroDivisionError" in ran.out) == (1, True)
    assert failing(api, ada) == {"audit/settlements": "settlements"}


def test_a_broken_tree_costs_proofs_and_periods_but_not_lists_or_the_clock(time, api, plant):
    plant("tree")
    api.start(api.players(2), turn_seconds=10)
    for path in ("log/checkpoint", "matches?since=2030-01-01", "audit/statement", "audit/events"):
        assert api.get(f"/v1/{path}", api.auditor).json["projection"] == "tree"
    time.tick(10)
    assert (len(api.all("/v1/matches")), api.clock.tick()) == (1, (1, 0))


def test_a_match_whose_events_do_not_fit_stops_neither_the_tree_nor_the_clock(time, api):
    users = api.players(2)
    spoilt = api.play(users)
    thrown = tampering.first(tampering.log_of(api.store), "DiceRolled")
    thrown["data"]["seat"] = 7
    tampering.overwrite(api.store, thrown)
    api.start(users, turn_seconds=10)
    time.tick(10)
    assert api.clock.tick() == (1, 0)
    assert api.get("/v1/log/checkpoint").status == 200
    assert api.get("/v1/scoreboard").refusal == (503, "log_damaged")
    assert spoilt["id"] in api.services.projections.broken()["ledger"].extra["cause"]


def test_the_clock_makes_up_for_its_own_projections_fault_without_a_second_grace(time, api, plant):
    mend = plant("deadlines")
    api.start(api.players(2), turn_seconds=10)
    time.tick(10)
    with pytest.raises(ProjectionBroken):
        api.clock.tick()
    mend()
    time.tick(5)
    assert api.clock.tick() == (1, 0)
