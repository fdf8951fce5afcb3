"""`ceelo query`: its formats, its errors, and what it may not do."""

import csv
import io
import subprocess
from contextlib import closing

import duckdb
import pytest

from ceelo_es.store.location import Location
from tests.support.client import LocalApi
from tests.support.server import CEELO
from tests.support.warehouse import Warehouse

VALUES = """
    SELECT name, [4, 5, 6] AS dice, -5 AS net, NULL AS nothing, true AS bot, 1.5 AS half,
        TIMESTAMPTZ '2030-01-01 14:00+02' AS time, '{"a":1}'::JSON AS data
    FROM players"""


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    with closing(LocalApi(Location(folder / "data"))) as api:
        api.register("=1+2")
        made = Warehouse(api, folder / "desk")
        made.update()
    return made


def test_each_format_keeps_the_values(warehouse):
    time = "2030-01-01T12:00:00.000000Z"
    assert warehouse.query(VALUES).out.splitlines() == [
        "name  dice   net  nothing  bot   half  time                         data",
        "----  -----  ---  -------  ----  ----  ---------------------------  -------",
        f'=1+2  4 5 6   -5           true   1.5  {time}  {{"a":1}}',
    ]
    assert warehouse.query(VALUES, "--format", "csv").out == (
        "\ufeffname,dice,net,nothing,bot,half,time,data\r\n"
        f'\'=1+2,4 5 6,-5,,true,1.5,{time},"{{""a"":1}}"\r\n'
    )
    assert warehouse.tuples(VALUES) == [("=1+2", [4, 5, 6], -5, None, True, 1.5, time, {"a": 1})]


def test_users_text_stays_text_in_any_column(warehouse):
    hostile = "SELECT chr(27) || '[2J' || chr(10) || chr(155) || chr(8238) AS it"
    assert warehouse.query(hostile).out.endswith("\\u001b[2J\\u000a\\u009b\\u202e\n")
    assert "\x1b" not in warehouse.query(f"SELECT it::INT FROM ({hostile})").err
    id = "12345678-1234-4123-a123-123456789012"
    said = warehouse.query(f"SELECT name AS \"=a,b\", '{id}' AS id FROM players", "--format", "csv")
    assert list(csv.reader(io.StringIO(said.out[1:]))) == [["'=a,b", "id"], ["'=1+2", id]]


@pytest.mark.long
def test_a_result_of_any_length_is_whole(warehouse):
    for count in (0, 2500):
        sql = f"FROM range({count})"
        assert warehouse.tuples(sql) == [(number,) for number in range(count)]
        assert warehouse.query(sql).out.split()[2:] == list(map(str, range(count)))
        assert warehouse.query(sql, "--format", "csv").out.count("\n") == count + 1


@pytest.mark.long
def test_parquet_keeps_the_types_and_sql_can_come_from_standard_input(warehouse, tmp_path):
    command = [*CEELO, "query", warehouse.file, "-", "--format", "parquet"]
    sql = "\ufeffSELECT amount, time, [4, 5, 6] AS dice\r\nFROM ledger;\r\n".encode()
    (file := tmp_path / "out.parquet").write_bytes(subprocess.check_output(command, input=sql))
    read = duckdb.connect().read_parquet(str(file))
    assert list(map(str, read.types)) == ["BIGINT", "TIMESTAMP", "INTEGER[]"]
    assert read.fetchall()[0][::2] == (10_000, [4, 5, 6])


@pytest.mark.long
@pytest.mark.parametrize(
    ("sql", "status", "said"),
    [
        ("SELECT 'caf\xe9' || '!'\r\n".encode("utf-16"), 0, "caf\xe9!"),
        ("SELECT 'caf\xe9'".encode("cp1252"), 2, "The SQL is not text in UTF-8"),
        (b"SELECT 1" + b" " * 1_000_000, 2, "more than 1,000,000 characters"),
    ],
    ids=["UTF-16", "Windows-1252", "too long"],
)
def test_a_saved_query_is_read_or_refused_with_the_cause(warehouse, sql, status, said):
    command = [*CEELO, "query", warehouse.file, "-", "--format", "json"]
    ran = subprocess.run(command, input=sql, capture_output=True, check=False)
    assert (ran.returncode, said in (ran.stdout + ran.stderr).decode()) == (status, True), ran


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("SELECT amont FROM ledger", '"amount"'),
        ("DELETE FROM ledger", "The warehouse is read-only"),
        ("DROP TABLE verified.ledger", "read-only"),
        ("COPY ledger TO '{folder}/out.csv'", "can only read the warehouse"),
        *(
            pytest.param(*case, marks=pytest.mark.long)
            for case in (
                ("SELEC 1", "syntax error"),
                ("-- nothing", "The SQL is empty"),
                ("SELECT 1 AS a, 2 AS a", "two columns called 'a'"),
                ("ATTACH '{folder}/other.duckdb'", "can only read the warehouse"),
                ("FROM read_text('{folder}/audit.duckdb.state/checkpoint')", "can only read"),
                ("SET enable_external_access = true", "locked"),
            )
        ),
    ],
)
def test_a_query_that_fails_says_why_and_changes_nothing(warehouse, sql, said):
    folder = warehouse.file.parent
    before = (warehouse.content(), sorted(folder.iterdir()))
    ran = warehouse.query(sql.format(folder=folder), "--format", "json")
    assert (ran.status, ran.out, said in ran.err, "Traceback" in ran.err) == (2, "", True, False), (
        ran
    )
    assert (warehouse.content(), sorted(folder.iterdir())) == before


def test_duckdb_may_fetch_no_extension(warehouse):
    names = ("autoinstall_known_extensions", "autoload_known_extensions", "enable_external_access")
    settings = ", ".join(f"current_setting('{name}')" for name in names)
    assert warehouse.tuples(f"SELECT {settings}") == [(False, False, False)]
