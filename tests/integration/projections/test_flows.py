"""Flows account for all the cash that passes between players."""

from collections import Counter

from freezegun import freeze_time

from ceelo_es.domain.ids import is_bot
from projections.ledger import LEDGER
from projections.reports.flows import flows_between
from tests.support import tournaments

BETWEEN_PLAYERS = ("transfer", "reversal", "contest", "entry_fee", "entry_refund", "prize")


def test_the_flows_of_each_player_reconcile_with_the_statement(everything):
    api = everything.api
    flows, gains = api.all("/v1/audit/flows", api.auditor), Counter()
    for row in flows:
        columns = ("transfers", "contests", "earlier_reversals", "tournaments")
        assert row["net"] == sum(row[column] for column in columns)
        gains.update({row["from"]: -row["net"], row["to"]: row["net"]})
    open_pools = {
        it["account"] for it in api.all("/v1/audit/balances", api.auditor) if it["tournament"]
    }
    for row in api.all("/v1/audit/ledger", api.auditor):
        payer, payee = row["from"][-36:], row["to"][-36:]
        is_with_a_bot = row["kind"] == "contest" and (is_bot(payer) or is_bot(payee))
        if is_with_a_bot or open_pools & {row["from"], row["to"]}:
            gains.update({payer: -row["amount"], payee: row["amount"]})
    for row in api.all("/v1/audit/statement", api.auditor)[1:]:
        assert gains[row["player"]] == sum(row["by_kind"].get(it, 0) for it in BETWEEN_PLAYERS)
    assert any(row["tournaments"] for row in flows)
    with api.services.projections.view(LEDGER) as view:
        for row in flows:
            (alone,) = flows_between(view, {"player": row["to"], "with": row["from"]})
            assert alone.items() <= row.items()


def test_the_fees_go_to_the_winners_when_the_prizes_are_paid(lite):
    with freeze_time("2030-01-01") as clock:
        *users, quitter = lite.players(4)
        cup = tournaments.opened(lite, [*users, quitter], entry_fee=30, runner_up_percent=25)
        for action, user in (("leave", quitter), ("leave", users[1]), ("join", users[1])):
            tournaments.act(lite, cup, action, user).ok()
        clock.move_to("2030-01-02")
        cup = tournaments.advanced(lite, tournaments.act(lite, cup, "start", users[0]).ok())
        cup = tournaments.play_out(lite, cup, users)
    assert lite.all("/v1/audit/flows?until=2030-01-02", lite.auditor) == []

    # The runner-up gets 22. The host entered first and pays 8 of that, and the others pay 7.
    prizes = lite.all("/v1/audit/ledger?kind=prize", lite.auditor)
    assert [row["amount"] for row in prizes] == [68, 22]
    champion, runner_up = (row["to"].removeprefix("wallet:") for row in prizes)
    (loser,) = {user.id for user in users} - {champion, runner_up}
    share = {user.id: 8 if user == users[0] else 7 for user in users}
    rows = lite.all("/v1/audit/flows?since=2030-01-02", lite.auditor)
    assert {(row["from"], row["to"]): row["tournaments"] for row in rows} == {
        (loser, champion): 30 - share[loser],
        (loser, runner_up): share[loser],
        (runner_up, champion): 30 - share[runner_up] - share[champion],
    }
    assert [row["contests"] for row in rows] == [0, 0, 0]
