"""A command that is given a damaged export, or another kind of file, says what the file is."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from api.http.exports import cut_short
from ceelo_es.store.location import Location
from tests.support.client import LocalApi
from tests.support.tools import ceelo

NO_HEADING = "is a log export whose first line, with the checkpoint, is missing or damaged"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    with closing(LocalApi(Location(folder / "data"))) as api:
        api.players(3)
        key, export = api.get("/v1/log/key").text, api.get("/v1/audit/log", api.auditor).text
        files = {
            "export": export,
            "empty": "",
            "problem": api.get("/v1/audit/log").text,
            "page": api.get("/").text,
            "headers": f"HTTP/1.1 200 OK\r\nVary: Accept-Encoding\r\n\r\n{export}",
            "csv": api.get("/v1/audit/ledger?format=csv", api.auditor).text,
            "checkpoint": api.get("/v1/log/checkpoint").text,
            "key": key,
            "secret": (folder / "data/signing.key").read_text(),
            "policy": f"log {key.strip()}\nquorum none\n",
        }
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return SimpleNamespace(folder=folder, key=key, lines=export.splitlines(keepends=True))


def run(saved, *arguments):
    return ceelo(*arguments, "--key", saved.key)


def replacing(number, line):
    return lambda lines: "".join([*lines[:number], line, *lines[number + 1 :]])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[0][:40], "is cut off or is not valid JSON (line 1:"),
        (lambda lines: "".join(lines)[:-20], "is cut off or is not valid JSON (line 8:"),
        (replacing(3, cut_short("Gone.").decode()), "is an incomplete export: the server stopped"),
        (replacing(0, ""), NO_HEADING),
        (replacing(0, "oops\n"), NO_HEADING),
        (replacing(0, "{}\n"), NO_HEADING),
        (replacing(0, '{"format": 1}\n'), "is a log export with a bad first line"),
        (replacing(0, '{"format": 1, "checkpoint": "x"}\n'), "is damaged. Not a checkpoint"),
        (replacing(3, "oops\n"), "is not JSON at line 4"),
        (replacing(3, "{}\n"), "is a log export with a bad line at event position 2"),
    ],
)
def test_a_damaged_export_is_never_called_a_bundle(saved, damage, cause):
    file = saved.folder / "damaged"
    file.write_text(damage(saved.lines))
    for ran in (
        run(saved, "verify", file),
        run(saved, "report", "ledger", file),
        run(saved, "compare", file, saved.folder / "checkpoint"),
    ):
        assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1), ran
        assert (str(file) in ran.err, cause in ran.err, "bundle" in ran.err) == (True, True, False)


def test_an_export_that_ends_after_a_whole_line_is_incomplete(saved):
    file = saved.folder / "short"
    file.write_text("".join(saved.lines[:-2]))
    for ran, status in (
        (run(saved, "verify", file), 1),
        (run(saved, "report", "ledger", file), 1),
        (run(saved, "compare", file, saved.folder / "checkpoint"), 2),
    ):
        assert ran.status == status
        assert "is incomplete: it has 5 events, but its checkpoint covers 7" in ran.out + ran.err


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("empty", "empty"),
        ("problem", "a saved API error response"),
        ("page", "an HTML page"),
        ("headers", "an HTTP response that was saved with its headers"),
        ("csv", "a CSV file"),
        ("key", "a public key"),
        ("secret", "a secret key file"),
        ("policy", "a witness policy"),
    ],
)
def test_another_kind_of_file_is_named(saved, name, kind):
    file, export = saved.folder / name, saved.folder / "export"
    for ran in (
        run(saved, "verify", file),
        run(saved, "verify", export, "--checkpoint", file),
        run(saved, "report", "ledger", file),
        run(saved, "compare", export, file),
        run(saved, "audit", "--checkpoint", file, "--data", saved.folder / "data"),
    ):
        assert (ran.status, ran.out, f"{file} is {kind}" in ran.err) == (2, "", True), ran


def test_a_checkpoint_and_an_export_are_not_mistaken_for_each_other(saved):
    checkpoint, export = saved.folder / "checkpoint", saved.folder / "export"
    for ran, said in (
        (run(saved, "verify", checkpoint), f"{checkpoint} is a checkpoint."),
        (run(saved, "report", "ledger", checkpoint), f"{checkpoint} is a checkpoint."),
        (run(saved, "audit", "--checkpoint", export), f"{export} is a log export."),
    ):
        assert (ran.status, said in ran.err) == (2, True), ran
