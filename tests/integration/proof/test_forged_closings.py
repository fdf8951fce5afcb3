"""The verifier recomputes every closing, and fails a false one."""

import random
import sqlite3
from base64 import b64encode
from contextlib import closing

import pytest
from freezegun import freeze_time

from ceelo_es.proof import past_roots, past_statements
from ceelo_es.proof.past_roots import PastRoots
from ceelo_es.tlog.merkle import EMPTY_ROOT, Frontier
from projections.reports import closings
from tests.support.forks import key_of, saved
from tests.support.scenes import close_the_period_before
from tests.support.tampering import CHEAT, first, log_of, signed_export
from tests.support.tools import ceelo


@pytest.fixture(autouse=True)
def _short_rows(monkeypatch):
    monkeypatch.setattr(past_roots, "_PEAKS_PER_ROW", 7)
    monkeypatch.setattr(past_statements, "_PAYMENTS_PER_ROW", 3)


def test_every_past_root_is_kept():
    with closing(sqlite3.connect(":memory:")) as db:
        roots, tree, due = PastRoots(db), Frontier(), []
        for size in range(70):
            roots.add(tree)
            due.append(tree.root())
            tree.append(bytes([size]))
        assert [roots.root_at(size) for size in range(70)] == due


def test_the_verifier_and_the_server_agree_on_any_period(everything, tmp_path):
    api, chance = everything.api, random.Random(7)
    times = sorted({event["time"] for event in log_of(api.store)})
    for _ in range(15):
        since, until = sorted(chance.sample(times, 2))
        api.post("/v1/audit/closings", api.auditor, {"since": since, "until": until}).ok()
    log = saved(api, "/v1/audit/log", tmp_path / "log", api.auditor)
    assert "16 closings of periods have" in ceelo("verify", log, "--key", key_of(api)).out


def test_a_false_closing_fails(lite, tmp_path):
    with freeze_time("2030-01-01") as clock:
        (ada, ben), _, _ = lite.players(2), lite.auditor, lite.operator
        lite.pay(ada, ben, 5).ok()
        clock.move_to("2030-01-02")
        size = close_the_period_before(lite, "2030-01-02", lite.auditor)["size"]

    def verify(actor="staff:Audrey", **data):
        events = log_of(lite.store)
        closed = first(events, "PeriodClosed")
        closed["actor"], closed["data"] = actor, closed["data"] | data
        (tmp_path / "log").write_text(signed_export(events))
        return ceelo("verify", tmp_path / "log", "--key", CHEAT.verifier)

    assert verify().status == 0
    empty_root = b64encode(EMPTY_ROOT).decode()
    for forged, said in (
        ({"digest": "0" * 64}, "has a digest that is not"),
        ({"until": "2030-01-01T00:00:00.000000Z"}, "has a digest that is not"),
        ({"root": empty_root}, "has a root that is not"),
        ({"size": 0, "root": empty_root}, "leaves out cash of its period"),
        ({"size": size + 1}, "the log had not reached"),
        ({"size": -1}, "has a size that"),
        ({"until": "2030-01-02T00:00:00.000001Z"}, "has not ended"),
        ({"since": "2020"}, "is malformed"),
        ({"actor": "staff:Olu"}, "was not made by the auditor"),
        ({"actor": "staff:Olu", "auditor": lite.operator.id}, "was not made by the auditor"),
    ):
        ran = verify(**forged)
        assert (ran.status, said in ran.out) == (1, True), (forged, ran)


def test_the_monitor_and_the_audit_check_a_period_from_before_their_last_run(
    lite, tmp_path, monkeypatch
):
    def monitor():
        flags = "--key", key_of(lite), "--state", tmp_path / "state", "--token", lite.auditor.token
        return ceelo("monitor", lite.url, *flags)

    users, times = lite.players(2), []
    for amount in range(1, 4):
        times.append(lite.pay(*users, amount).ok()["time"])
        lite.play(users, stake=5)
        assert monitor().status == 0
    close_the_period_before(lite, times[1], lite.auditor)
    assert "1 closing of a period has the root" in monitor().out

    monkeypatch.setattr(closings, "digest_of_figures", lambda _: "0" * 64)
    close_the_period_before(lite, times[2], lite.auditor)
    for ran in (monitor(), ceelo("audit", at=lite.location)):
        assert (ran.status, "has a digest that is not" in ran.out) == (1, True), ran
