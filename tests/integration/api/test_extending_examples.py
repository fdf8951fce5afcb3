"""The three examples of docs/guides/extending.md work as they are written."""

import subprocess
import sys

import pytest
from freezegun import freeze_time

from api import app
from projections.registry import PROJECTIONS
from tests.support.guide import GAME, PROCESS, REPORT
from tests.support.tools import ceelo


@pytest.fixture
def install():
    """Runs an example, and lists its projection."""
    before = list(PROJECTIONS)

    def install_(example, projection):
        names = {}
        exec(example, names)
        PROJECTIONS.append(names[projection])
        return names

    yield install_
    PROJECTIONS[:] = before


def test_the_game(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-c", GAME, *arguments, "--data", tmp_path / "data"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "10 chuck" in run("simulate", "--matches", "40")
    assert "40 matches follow the rules" in run("audit")


def test_the_report(api, open_api, install, monkeypatch):
    users = ada, ben = api.players(2)
    api.act(api.start(users), "leave", ben).ok()
    routes = install(REPORT, "WALKOUTS")["routes"]
    monkeypatch.setattr(app, "BLUEPRINTS", [*app.BLUEPRINTS, routes])

    restarted = open_api(api.location)
    restarted.act(restarted.start(users), "leave", ben).ok()
    report = restarted.get("/v1/audit/walkouts", api.auditor).ok()
    assert report == {"worst": [{"player": ben.id, "times": 2}]}
    assert restarted.get("/v1/audit/walkouts", ada).status == 403
    assert ceelo("audit", at=api.location).status == 0


def test_the_process(location, open_api, install):
    expirer = install(PROCESS, "EXPIRIES")["Expirer"]
    with freeze_time("2030-01-01") as time:
        servers = [open_api(location), open_api(location)]
        processes = [expirer(it.services.bus, it.services.projections) for it in servers]
        auditor = servers[0].auditor
        assert processes[0].tick() == (0, 0)
        time.tick(90 * 86_400)
        assert [process.tick().taken for process in processes] == [1, 0]
        assert servers[1].get("/v1/staff/me", auditor).status == 401
