import csv
import io
import subprocess

import pytest
from freezegun import freeze_time

from api.routes import audit_lists
from ceelo_es.application.callers import as_player
from ceelo_es.application.commands import Transfer
from ceelo_es.domain.ledger import accounts
from projections.reports import export
from projections.reports.spreadsheets import as_text
from tests.support import scenes
from tests.support.tools import need

NASTY = ["=1+1", "@SUM(A1)", "007", 'a,"b"', "x  ; date:nonsense", "[2026-99-99]", "é 李"]


def rows_of(reply):
    return list(csv.DictReader(io.StringIO(reply.body.decode("utf-8-sig"), newline="")))


def pay_with_nasty_text(api):
    payer, payee = api.register("=cmd|x"), api.register("date:1 ; [1/1]")
    for memo in NASTY:
        api.post("/v1/transfers", payer, {"to": payee.id, "amount": 1, "memo": memo}).ok()


@pytest.mark.quick
def test_each_csv_is_the_whole_list(everything, monkeypatch):
    monkeypatch.setattr(export, "_PAGE_ROWS", 3)
    api = everything.api
    keys = {"settlements": "position", "ledger": "id", "events": "position", "flows": "net"}
    for name, key in {
        **keys,
        "pairs": "matches",
        "balances": "account",
        "statement": "closing",
    }.items():
        listed = api.all(f"/v1/audit/{name}", api.auditor)
        exported = rows_of(api.get(f"/v1/audit/{name}?format=csv&limit=1", api.auditor))
        assert [row[key] for row in exported] == [str(row[key]) for row in listed] != []


def test_a_spreadsheet_finds_no_formula_and_no_number_in_users_text(lite):
    pay_with_nasty_text(lite)
    rows = rows_of(lite.get("/v1/audit/ledger?kind=transfer&format=csv", lite.auditor))
    assert [row["memo"] for row in rows] == [
        "'=1+1",
        "'@SUM(A1)",
        "'007",
        *NASTY[3:5],
        "'[2026-99-99]",
        "é 李",
    ]
    assert rows[0]["from_name"] == "'=cmd|x"


@pytest.mark.parametrize(
    "text", ["May 5", "Dec 25", "(50)", "£20", "3 pm", "true", "#N/A", "5月5日"]
)
def test_what_a_spreadsheet_would_take_for_a_value_gets_an_apostrophe(text):
    assert as_text(text) == f"'{text}"


@pytest.mark.parametrize(
    "text", ["May", "Ada 1000", "P1", "Sim 1a2b", "Lunch for 2", "#1 fan", "李"]
)
def test_other_text_is_left_as_it_is(text):
    assert as_text(text) == text


def test_the_statements_closing_comes_after_every_column_that_it_sums(lite):
    def heading(name):
        return lite.get(f"/v1/audit/{name}.csv", lite.auditor).text.splitlines()[0]

    assert heading("statement").split(",")[2:] == ["opening", *accounts.KINDS, "closing"]
    assert heading("ledger").endswith(",memo,from_balance,to_balance,reverses")


def test_an_export_stops_at_the_position_at_which_it_began(api, monkeypatch):
    monkeypatch.setattr(export, "_PAGE_ROWS", 1)
    ada, ben = api.players(2)
    auditor, download, chunks_made = api.auditor, audit_lists.download, []

    def with_writes_between(chunks):
        for chunk in chunks:
            chunks_made.append(chunk)
            yield chunk
            api.services.bus.handle(as_player(ada.id), Transfer(ben.id, 1))
            api.services.projections.rebuild()  # This would wait for a reader's open transaction.

    monkeypatch.setattr(
        audit_lists,
        "download",
        lambda request, chunks, *rest: download(request, with_writes_between(chunks), *rest),
    )
    assert api.get("/v1/audit/ledger?format=csv", auditor).body.count(b"\r\n") == 3
    assert api.balance(ben) - 10_000 == len(chunks_made) > 2


@pytest.mark.parametrize("time", ["0001-01-01T00:00+05:00", "9999-12-31T23:00-05:00"])
def test_an_export_takes_a_time_whose_offset_puts_it_outside_the_calendar(lite, time):
    lite.register()
    paths = [path for path in lite.get("/openapi.json").json["paths"] if "." in path]
    assert "/v1/audit/ledger.journal" in paths
    for path in paths:
        period = f"as_of={time}" if "balances" in path else f"since={time}&until={time}"
        reply = lite.get(f"{path.format(id=lite.register().id)}?{period}", lite.auditor)
        assert (reply.status, "CUT SHORT" in reply.text) == (200, False), path


def hledger(journal, *arguments):
    command = [need("hledger"), "-f", "-", *arguments]
    return subprocess.run(command, input=journal, capture_output=True, env={"LC_ALL": "C"})


@pytest.mark.parametrize("query", ["", "&since=2030-01-02"])
@pytest.mark.long
def test_hledger_checks_the_journal_and_its_balances_are_ours(api, query):
    with freeze_time("2030-01-01 23:59:00", auto_tick_seconds=0.5):
        scenes.everything(api)
        pay_with_nasty_text(api)
    journal = api.get(f"/v1/audit/ledger?format=hledger{query}", api.auditor).body
    assert (b"opening balances" in journal) == bool(query)
    checked = hledger(journal, "check", "ordereddates", "commodities")
    assert checked.returncode == 0, checked.stderr.decode()
    theirs = csv.reader(hledger(journal, "balance", "-N", "-O", "csv").stdout.decode().splitlines())
    ours = {
        row["account"]: f"{row['balance']} CC" for row in api.all("/v1/audit/balances", api.auditor)
    }
    assert dict(theirs) == {"account": "balance", **ours}
    assert hledger(journal, "tags").stdout.split() == [b"id"]
    planted = journal.replace(b" 70 CC", b" 71 CC").replace(b" -70 CC", b" -71 CC")
    assert b"balance assertion" in hledger(planted, "check").stderr
