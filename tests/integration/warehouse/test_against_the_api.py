"""The tables equal the API's lists, and SQL on them gives every fixed report."""

import itertools
import random
from collections import Counter
from contextlib import closing
from datetime import date, timedelta
from pathlib import PurePosixPath

import pytest
from freezegun import freeze_time

from api.app import BLUEPRINTS
from api.schemas import audit_replies, dispute_replies, replies
from ceelo_es.application.simulation import Simulation
from ceelo_es.domain.catalog import event_types
from ceelo_es.domain.disputes import dispute
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.closing import digest_of_figures
from ceelo_es.store.location import Location
from tests.support import reports_in_sql, scenes, tournaments
from tests.support.client import LocalApi
from tests.support.forks import size_of
from tests.support.frozen import each_format, thaw
from tests.support.seeding import seed_randomness
from tests.support.warehouse import Warehouse

LISTS = {
    "matches": ("/v1/matches", replies.Match, "id"),
    "players": ("/v1/players", replies.PlayerName, "id"),
    "disputes": ("/v1/disputes?subject=any&evidence=false", dispute_replies.Dispute, "id"),
    "settlements": ("/v1/audit/settlements", audit_replies.Settlement, "position"),
    "ledger": ("/v1/audit/ledger", audit_replies.LedgerRow, "position"),
    "closings": ("/v1/audit/closings", audit_replies.ClosingRow, "position"),
    "events": ("/v1/audit/events", audit_replies.LoggedEvent, "position"),
}
TEXT_FIELDS = ("memo", "reason", "note")


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Days of every kind of play, loaded in increments from the server and from exports."""
    folder = tmp_path_factory.mktemp("history")
    with pytest.MonkeyPatch.context() as patches:
        seed_randomness("warehouse", patches.setattr)
        patches.setattr("api.warehouse.row_maker._EVENTS_IN_MEMORY", 50)
        patches.setattr("api.warehouse.loader._BATCH_EVENTS", 200)
        with (
            freeze_time("2030-01-01") as clock,
            closing(LocalApi(Location(folder / "data"))) as api,
        ):
            warehouse = Warehouse(api, folder / "desk")
            send, commands = api.send, itertools.count(1)

            def updating_now_and_then(method, *rest):
                reply = send(method, *rest)
                if method == "POST" and (number := next(commands)) % 40 == 0:
                    warehouse.update(*(("--log", warehouse.export()) if number % 80 else ()))
                return reply

            api.send = updating_now_and_then
            (ada, ben, *_), finished, playing = scenes.everything(api)
            mistake = api.pay(ada, ben, 40).ok()["id"]
            simulation = Simulation(api.services.bus, random.Random(0), ("ny", "street", "pot"))
            for _ in range(2):
                clock.tick(timedelta(hours=30))
                simulation.play(30)
                warehouse.update()
            entrants = api.players(3)
            cup = tournaments.started(api, entrants, entry_fee=35, runner_up_percent=25)
            tournaments.play_out(api, cup, entrants)
            for who, subject in (
                (entrants[0], {"tournament": cup["id"]}),
                (ada, {"match": finished["id"]}),
                (ben, {"since": "2030-01-01"}),
            ):
                api.post("/v1/disputes", who, subject | {"reason": "Unfair"}).ok()
            api.post(f"/v1/transfers/{mistake}/reversal", api.operator, {"memo": "Late"}).ok()
            api.step(playing, [ada, ben])
            scenes.close_the_period_before(api, "2030-01-03", api.auditor)
            warehouse.update()
            # Only the casework of this dispute is new to the last update.
            oldest = api.all("/v1/disputes?evidence=false", api.auditor)[0]["id"]
            assigned = {"assignee": api.operator.id}
            api.post(f"/v1/disputes/{oldest}/assignment", api.operator, assigned).ok()
            warehouse.update()
            assert warehouse.value("SELECT count(*) FROM verified.updates") > 6
    with closing(LocalApi(api.location)) as later:
        later.auditor = api.auditor
        yield later, warehouse


def as_loaded(value, is_nested=False):
    """Drops what a warehouse leaves out: text, nested names, and the nulls of absent fields."""
    if isinstance(value, list):
        return [as_loaded(item, is_nested) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        field: "" if field in TEXT_FIELDS else as_loaded(member, True)
        for field, member in value.items()
        if member is not None and field != "former_names" and not (is_nested and field == "name")
    }


def without_text(event):
    field = event_types()[event["type"]].text_field
    return event | {"data": event["data"] | ({field: ""} if event["data"].get(field) else {})}


def check_list(api, warehouse, table):
    path, schema, key = LISTS[table]
    expected = sorted(api.all(path, api.auditor), key=lambda row: row[key])
    columns = ", ".join(f'"{name}"' for name in schema().fields)
    order = f"{key}, leg" if table in ("settlements", "ledger") else key
    where = "WHERE NOT erased" if table == "players" else ""
    found = warehouse.rows(f"SELECT {columns} FROM {table} {where} ORDER BY {order}")
    assert len(found) == len(expected) > 0
    if table == "events":
        assert found == list(map(without_text, expected))
    else:
        assert as_loaded(found) == as_loaded(expected)
        assert {row.get(field) for row in found for field in TEXT_FIELDS} <= {None, ""}


def test_each_table_has_the_fields_of_its_list_as_typed_columns(warehouse):
    warehouse.update()
    types = {
        (table, column): kind
        for table, column, kind in warehouse.tuples(
            "SELECT table_name, column_name, data_type FROM information_schema.columns "
            "WHERE table_schema = 'main'"
        )
    }
    for table, (_, schema, _) in LISTS.items():
        assert [name for name in schema().fields if (table, name) not in types] == []
    times = ("time", "created", "ended", "opened", "ruled", "since", "until")
    assert {kind for (_, name), kind in types.items() if name in times} == {"TIMESTAMP"}
    assert {kind for (_, name), kind in types.items() if name.endswith("dice")} == {"BIGINT[]"}
    assert (types["ledger", "amount"], types["ledger", "to_bot"]) == ("BIGINT", "BOOLEAN")


@pytest.mark.long
@pytest.mark.parametrize("table", LISTS)
def test_a_table_equals_its_list(history, table):
    check_list(*history, table)


@pytest.mark.long
@each_format()
def test_the_store_of_each_release_loads_without_the_text_in_its_log(folder, open_api, tmp_path):
    api = open_api(thaw(folder, Location(tmp_path / "data")))
    api.auditor = api.staff("auditor", "Newcomer")
    warehouse = Warehouse(api, tmp_path / "desk")
    warehouse.update()
    for table in LISTS.keys() - {"closings"}:  # The earlier releases had no closings.
        check_list(api, warehouse, table)


@pytest.mark.long
def test_increments_give_the_same_tables_as_one_load(history):
    api, in_parts = history
    whole = Warehouse(api, in_parts.file.parent, "whole.duckdb")
    whole.update()
    assert whole.everything() == in_parts.everything()
    assert whole.value("SELECT size FROM coverage") == size_of(api)


PERIODS = [("2029-12-31", "2030-01-05"), ("2030-01-01", "2030-01-02"), ("2030-01-02", "2030-01-04")]


@pytest.mark.long
@pytest.mark.parametrize(("since", "until"), PERIODS)
@pytest.mark.parametrize("name", reports_in_sql.REPORTS)
def test_sql_gives_the_report(history, name, since, until):
    api, warehouse = history
    path, sql = reports_in_sql.REPORTS[name]
    last_day = (date.fromisoformat(until) - timedelta(days=1)).isoformat()
    expected = api.all(path.format(since=since, until=until, last_day=last_day), api.auditor)
    found = warehouse.rows(reports_in_sql.for_period(sql, since, until))
    names = ("name", "from_name", "to_name", "other_name", "bot", "from_bot", "to_bot")
    assert found == [{k: v for k, v in row.items() if k not in names} for row in expected] != []


@pytest.mark.long
@pytest.mark.parametrize(("since", "until"), PERIODS)
def test_sql_gives_the_counts_of_the_dice_report(history, since, until):
    api, warehouse = history
    report = api.get(f"/v1/audit/dice?since={since}&until={until}", api.auditor).ok()
    throws = f"FROM throws WHERE time >= '{since}' AND time < '{until}'"
    for fit, key, values in (("faces", "face", "unnest(dice)"), ("results", "result", "result")):
        found = warehouse.tuples(
            f"SELECT it, count(*) FROM (SELECT {values} it {throws}) GROUP BY it"
        )
        assert Counter(dict(found)) == Counter(
            {it[key]: it["count"] for it in report[fit]["counts"]}
        )
    assert warehouse.value(f"SELECT count(*) {throws}") == report["throws"] > 0


@pytest.mark.long
def test_sql_gives_the_digest_that_an_auditor_signed(history):
    _, warehouse = history
    closing = warehouse.rows("FROM closings ORDER BY position")[-1]
    sql = reports_in_sql.for_period(reports_in_sql.STATEMENT, closing["since"], closing["until"])
    figures = [
        (row["player"], column, amount)
        for row in warehouse.rows(sql)
        for column, amount in {**row["by_kind"], "closing": row["closing"]}.items()
    ]
    assert digest_of_figures(figures) == closing["digest"] != digest_of_figures([])


@pytest.mark.long
def test_sql_reconciles_the_ledger_with_the_wallets(history):
    api, warehouse = history
    assert api.get("/v1/audit/reconciliation", api.auditor).ok()["ok"]
    pairs = warehouse.tuples(reports_in_sql.RECONCILIATION)
    assert [own for own, _ in pairs] == [in_ledger for _, in_ledger in pairs] != []


@pytest.mark.long
def test_the_history_has_something_for_every_column_of_the_reports(history):
    _, warehouse = history
    flows = warehouse.rows(reports_in_sql.for_period(reports_in_sql.FLOWS, *PERIODS[2]))
    assert all(any(row[it] for row in flows) for it in ("earlier_reversals", "tournaments"))
    assert warehouse.value("SELECT count(DISTINCT kind) FROM ledger") == len(accounts.KINDS)
    assert warehouse.value("SELECT count(DISTINCT rules) FROM settlements") == 3
    assert warehouse.value("SELECT count(DISTINCT subject) FROM disputes") == len(dispute.SUBJECTS)
    assert warehouse.value("SELECT count(assignee_name) FROM disputes") > 1


def test_no_report_is_left_out():
    paths = [route.path for blueprint in BLUEPRINTS for route in blueprint.declared]
    reports = {PurePosixPath(it).stem for it in paths if it.startswith("/v1/audit/")}
    checked = {*LISTS, *reports_in_sql.REPORTS, "dice", "reconciliation"}
    # The access log is outside the signed log. A player's timeline lists events, and has no totals.
    assert reports - checked == {"log", "access", "timeline"}
