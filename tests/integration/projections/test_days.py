"""The report by day."""

from collections import Counter
from datetime import date, timedelta

from freezegun import freeze_time

from ceelo_es.domain.ledger.accounts import HOUSE_KINDS
from projections import running_totals
from tests.support import scenes, tournaments


def play_five_days(api, clock):
    """A match, a side bet and a pool are open at some midnights. Nothing happens on one day."""
    users = ada, ben, cy = api.players(3)
    scenes.play_with_side_bets(api, [ada, ben], cy, stake=10, rounds=3, bots=2)
    cup = tournaments.opened(api, users, entry_fee=30, runner_up_percent=25)
    playing = api.start([ada], stake=7, bots=1, turn_seconds=86_400)
    playing = scenes.bet_on_the_roller(api, playing, ben).ok()["match"]
    clock.move_to("2030-01-02")
    api.finish(playing, users)
    api.pay(ada, ben, 70).ok()
    api.post("/v1/grants", api.operator, {"to": cy.id, "amount": 300, "memo": "m"}).ok()
    clock.move_to("2030-01-04 23:59:59.999999")
    api.post("/v1/reclaims", api.operator, {"from": ben.id, "amount": 9500, "memo": "m"}).ok()
    api.post("/v1/me/top-up", ben).ok()
    clock.move_to("2030-01-05")
    cup = tournaments.advanced(api, tournaments.act(api, cup, "start", ada).ok())
    tournaments.play_out(api, cup, users)


def test_each_day_agrees_with_the_balances_the_statement_and_the_settlements(api, monkeypatch):
    monkeypatch.setattr(running_totals, "_GAP", 16)
    with freeze_time("2030-01-01 12:00") as clock:
        play_five_days(api, clock)
    rows, circulation = api.all("/v1/audit/days", api.auditor, limit=2), 0
    assert [row["day"] for row in rows] == [f"2030-01-0{n}" for n in range(1, 6)]
    for row in rows:
        period = f"since={row['day']}&until={date.fromisoformat(row['day']) + timedelta(1)}"
        held = Counter()
        for it in api.all(f"/v1/audit/balances?as_of={row['day']}", api.auditor):
            held["house" if it["bot"] else it["account"].partition(":")[0]] += it["balance"]
        assert (row["circulation"], row["in_pools"]) == (-held["house"], held["pool"])
        circulation += row["issued"] - row["house_result"]
        assert row["circulation"] == circulation

        house, *players = api.all(f"/v1/audit/statement?{period}", api.auditor)
        by_kind = Counter(house["by_kind"])
        assert sum(it["closing"] for it in players) == row["circulation"] - row["in_pools"]
        assert [row[kind] for kind in HOUSE_KINDS] == [abs(by_kind[kind]) for kind in HOUSE_KINDS]
        assert row["issued"] == -sum(by_kind[kind] for kind in HOUSE_KINDS)
        assert row["bots_result"] == by_kind["contest"]
        assert row["side_bets_result"] == by_kind["side_bet"]
        assert row["house_result"] == by_kind["contest"] + by_kind["side_bet"]

        settlements = api.all(f"/v1/audit/settlements?{period}", api.auditor)
        assert row["volume"] == sum(it["amount"] for it in settlements)
    assert [row["transfers"] for row in rows] == [0, 70, 0, 0, 0]
    assert [row["in_pools"] for row in rows] == [90, 90, 90, 90, 0]
    assert any(row["bots_result"] for row in rows)
    assert any(row["side_bets_result"] for row in rows)


def test_the_period_chooses_the_days(lite):
    def days(query):
        rows = lite.all(f"/v1/audit/days?{query}", lite.auditor)
        return [(row["day"], row["issued"]) for row in rows]

    with freeze_time("2030-01-01 12:00") as clock:
        lite.register(), lite.auditor
        clock.move_to("2031-06-01 12:00")
        lite.register()
    assert days("until=2030-01-03") == [("2030-01-01", 10_000), ("2030-01-02", 0)]
    assert days("since=2031-05-31") == [("2031-05-31", 0), ("2031-06-01", 10_000)]
    assert days("since=2030-01-01T13:00Z&until=2030-01-01T14:00Z") == [("2030-01-01", 0)]
    assert days("since=9999-12-31&until=9999-12-31T23:00-05:00") == [("9999-12-31", 0)]
    for nothing in ("size=0", "until=2030-01-01", "since=2031-06-02"):
        assert days(nothing) == []
    assert days("") == days("since=2030-06-01")
    assert len(days("")) == 366
    for path in ("days", "days.csv"):
        refused = lite.get(f"/v1/audit/{path}?since=2030-05-31", lite.auditor)
        assert (refused.status, "which has 367" in refused.json["detail"]) == (422, True)


def test_a_day_reads_only_the_ledger_rows_since_the_last_mark(lite, monkeypatch):
    monkeypatch.setattr(running_totals, "_GAP", 8)
    ada, ben = lite.players(2)
    for _ in range(20):
        lite.pay(ada, ben, 1).ok()
    then = lite.all("/v1/audit/days", lite.auditor)
    lite.services.projections.db.run("DELETE FROM ledger WHERE slot < 32 * 8")
    assert lite.all("/v1/audit/days", lite.auditor) == then
