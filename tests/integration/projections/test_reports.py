import random
from collections import Counter

import pytest
from freezegun import freeze_time

from ceelo_es.domain.games import fairness
from ceelo_es.domain.games.rolls import THROWS
from ceelo_es.domain.ids import is_bot
from ceelo_es.proof.dice import CommittedDice
from projections import balances
from tests.support import reference_ledger, scenes, tampering
from tests.support.tools import ceelo


def held(rows):
    sums = Counter()
    for row in rows:
        sums[row["from"]] -= row["amount"]
        sums[row["to"]] += row["amount"]
    return {account: balance for account, balance in sums.items() if balance}


def owner(account):
    return "house" if account.startswith("pool:") or is_bot(account[-36:]) else account[-36:]


def test_balances_and_statements_at_any_moment_follow_from_the_events(api, monkeypatch):
    monkeypatch.setattr(balances, "_MIN_GAP", 16)
    scenes.everything(api)
    ledger, _ = reference_ledger.fold(tampering.log_of(api.store))
    times = sorted({row["time"] for row in ledger})
    for time in times[::3]:
        rows = api.all(f"/v1/audit/balances?as_of={time}", api.auditor, limit=4)
        due = held(row for row in ledger if row["time"] <= time)
        assert {row["account"]: row["balance"] for row in rows} == due
        assert sum(due.values()) == 0
        for row in rows:
            kind, _, ids = row["account"].partition(":")
            assert row["match"] == (ids[:36] if kind in ("table", "bets") else None)
            assert row["tournament"] == (ids if kind == "pool" else None)
    chance, in_play_at_both_ends = random.Random(1), 0
    for _ in range(20):
        since, until = sorted(chance.sample(times, 2))
        ends = [held(row for row in ledger if row["time"] < time) for time in (since, until)]
        in_play_at_both_ends += all(any(a.startswith("table") for a in end) for end in ends)
        for row in api.all(f"/v1/audit/statement?since={since}&until={until}", api.auditor, 3):
            assert row["opening"] + sum(row["by_kind"].values()) == row["closing"]
            assert row["closing"] == sum(ends[1][a] for a in ends[1] if owner(a) == row["player"])
    assert in_play_at_both_ends


@pytest.mark.quick
def test_a_date_is_its_days_start_but_for_as_of_its_end(api):
    with freeze_time("2030-01-01 23:59:59.999999") as clock:
        ada, ben = api.players(2)
        clock.move_to("2030-01-02")
        api.pay(ada, ben, 5).ok()
    for query, count in [
        ("ledger?until=2030-01-02", 2),
        ("ledger?since=2030-01-02", 1),
        ("ledger?since=2030-01-02T01:00:00+01:00", 1),  # the + arrives as a space
        ("ledger?since=2030-01-01T19:00:01-05:00", 0),
        ("balances?as_of=2029-12-31", 0),
        ("balances?as_of=2030-01-01", 3),
    ]:
        assert len(api.all(f"/v1/audit/{query}", api.auditor)) == count, query


def test_flows_show_who_passes_cash_to_whom(api):
    ada, ben, cy = api.players(3)
    for payer, payee, amount in ((ada, ben, 900), (ben, ada, 100), (cy, ada, 5)):
        api.pay(payer, payee, amount).ok()
    lost = 30 - api.play([ada, ben], stake=10)["seats"][0]["stack"]
    fields = ("from", "to", "transfers", "contests", "net")
    assert [tuple(map(row.get, fields)) for row in api.all("/v1/audit/flows", api.auditor)] == [
        (ada.id, ben.id, 800, lost, 800 + lost),
        (cy.id, ada.id, 5, 0, 5),
    ]


@pytest.mark.parametrize("period", ["", "&since=2000-01-01"])
def test_the_scoreboard_pages_through_ties_with_nobody_twice_or_missing(api, period):
    users = api.players(24)
    due = {user.id: Counter() for user in users}
    for table in (*(users[n : n + 4] for n in range(0, 24, 4)), users[:2]):
        match = api.play(table, stake=1)
        for seat in match["seats"]:
            won, net = seat["seat"] in match["winners"], seat["stack"] - seat["buy_in"]
            due[seat["player"]].update(matches=1, wins=int(won), score=seat["score"], net=net)
    api.play(users[:1], bots=1, stake=5)
    for order in ("wins", "score", "net"):
        rows = api.all(f"/v1/scoreboard?order={order}{period}", limit=5)
        assert sorted(row["player"] for row in rows) == sorted(due)
        assert [row["rank"] for row in rows] == sorted(row["rank"] for row in rows)
        for row in rows:
            assert due[row["player"]].items() <= row.items()
            assert row["rank"] == 1 + sum(it[order] > row[order] for it in due.values())
    assert (
        api.all("/v1/scoreboard?rules=street") == api.all("/v1/scoreboard?until=2000-01-01") == []
    )


@pytest.mark.parametrize(
    "planting",
    [
        "DELETE FROM ledger WHERE kind = 'transfer' AND amount = 70",
        "UPDATE ledger SET amount = 71 WHERE kind = 'transfer' AND amount = 70",
        "INSERT INTO ledger (slot, source, target, amount) "
        "SELECT slot + 1, source, target, 1 FROM ledger WHERE kind = 'transfer' AND amount = 70",
    ],
)
def test_reconciliation_names_the_accounts_of_a_false_row(everything, planting):
    api, (ada, ben, *_), _, _ = everything
    assert api.get("/v1/audit/reconciliation", api.auditor).ok()["findings"] == []
    api.services.projections.db.run(planting)
    report = api.get("/v1/audit/reconciliation", api.auditor).ok()
    assert report["ok"] is False
    assert {it["account"] for it in report["findings"]} == {f"wallet:{ada.id}", f"wallet:{ben.id}"}


@pytest.mark.parametrize(("sixes", "verdict"), [(0, "fair"), (0.2, "suspicious")])
def test_the_dice_report_flags_a_loaded_die(api, monkeypatch, sixes, verdict):
    chance = random.Random(6)

    def throw(self, match):
        a, b, c = chance.choice(THROWS)
        return (6 if chance.random() < sixes else a, b, c)

    monkeypatch.setattr(CommittedDice, "throw", throw)
    assert api.get("/v1/audit/dice", api.auditor).ok()["verdict"] == "too_few"
    ada = api.register()
    for _ in range(16):
        api.play([ada], bots=7, rounds=7)
    report = api.get("/v1/audit/dice", api.auditor).ok()
    assert report["verdict"] == verdict
    own = api.get(f"/v1/audit/dice?player={ada.id}", api.auditor).ok()["throws"]
    assert own == len(api.all(f"/v1/audit/events?type=DiceRolled&actor={ada.id}", api.auditor))


@pytest.mark.parametrize(
    ("statistic", "freedom", "p"),
    [(11.0705, 5, 0.05), (20.515, 5, 0.001), (12.5916, 6, 0.05), (22.4577, 6, 0.001)],
)
def test_p_values_agree_with_the_published_tables(statistic, freedom, p):
    assert fairness.chi_square_tail(statistic, freedom) == pytest.approx(p, rel=1e-4)


def test_simulate_ends_with_the_books_in_balance(location):
    ran = ceelo("simulate", "--matches", 20, at=location)
    assert (ran.status, "Played 20 matches (7 ny, 7 street, 6 pot)" in ran.out) == (0, True)
    assert "the first to throw" in ran.out
    assert "The books balance" in ran.out
    assert ceelo("audit", at=location).status == 0
