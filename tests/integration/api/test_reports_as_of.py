"""Reports as of a size, the log from a position, and `ceelo report`."""

import csv
import gzip
import io
import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from freezegun import freeze_time

from api.app import BLUEPRINTS
from ceelo_es.errors import Unavailable
from tests.support import scenes
from tests.support.forks import copy_of, key_of, saved, size_of
from tests.support.tampering import CHEAT, flip_outcome, log_of, signed_export
from tests.support.tools import ceelo

NOT_FROM_ONE_SIZE = ("/v1/audit/log", "/v1/audit/access")


def without_names(text):
    """An export has no names, and no memos but those that the server wrote."""
    header, *rows = csv.reader(io.StringIO(text, newline=""))

    def cell(column, value):
        is_typed = column == "memo" and not value.startswith("dispute ")
        return "" if is_typed or column.endswith("name") else value

    out = io.StringIO()
    csv.writer(out).writerows([header, *(map(cell, header, row) for row in rows)])
    return out.getvalue()


def test_report_prints_the_servers_csv_at_that_size(api, tmp_path, monkeypatch):
    monkeypatch.setattr("ceelo_es.store.scratch._EVENTS_IN_A_COMMIT", 50)
    monkeypatch.setattr("ceelo_es.proof.streams._MAX_CACHED", 3)
    early = api.play(first := api.players(2), stake=5)
    api.pay(*first, 3).ok()
    smaller = size_of(api)
    (ada, ben, *_), ny, playing = scenes.everything(api)
    api.post("/v1/transfers", ada, {"to": ben.id, "amount": 1, "memo": '=1+"é"'}).ok()
    log, size = saved(api, "/v1/audit/log", tmp_path / "log", api.auditor), size_of(api)
    root = api.get("/v1/log/checkpoint").text.split("\n")[2]
    api.finish(playing, [ada, ben]), api.register()

    period = {"since": ny["created"], "until": playing["created"]}
    both = [{}, {"player": ada.id, "with": ben.id}, {"match": ny["id"], "order": "newest"}, period]
    cases = {
        "ledger": [*both, {"kind": "reversal"}, {"account": f"wallet:{ben.id}"}],
        "settlements": [
            *both,
            {"kind": "pot"},
            {"outcome": "banker", "rules": "street", "min_amount": 2},
        ],
        "balances": [{}, {"as_of": early["ended"]}, {"as_of": "2999-01-01"}],
        "statement": [{}, period, {"until": "2999-01-01"}],
        "flows": [{}],
        "pairs": [{"player": ada.id}],
        "days": [period],
    }
    for name, filters in cases.items():
        for given in (*filters, {"size": smaller}):
            query = "&".join(f"{it}={value}" for it, value in ({"size": size} | given).items())
            served = api.get(f"/v1/audit/{name}.csv?{query}", api.auditor)
            flags = [f"--{it.replace('_', '-')}={value}" for it, value in given.items()]
            ran = ceelo("report", name, log, "--key", key_of(api), *flags)
            assert ran.out == without_names(served.text), (name, given)
            assert ran.out.count("\r\n") > 1
            stamp = served.headers["Ceelo-Log-Size"], served.headers["Ceelo-Log-Root"]
            assert "the first {} events, whose root is {}".format(*stamp) in ran.err
            assert "size" in given or stamp == (str(size), root)


def test_reports_help_says_which_lists_take_each_filter():
    text = " ".join(ceelo("report", "--help").out.split())
    assert "{balances|days|flows|ledger|pairs|settlements|statement}" in text
    about = "Returns only the rows in which at least this much cash was paid."
    assert f"--min-amount N {about} It applies to: settlements." in text


@pytest.mark.parametrize("name", ["ledger", "settlements"])
def test_a_cursor_whose_key_is_a_bare_number_is_refused(lite, name):
    lite.play(lite.players(2), stake=5)
    path = f"/v1/audit/{name}?limit=1"
    cursor = lite.get(path, lite.auditor).ok()["next"]
    list_id, (position, _), size, _ = msgspec.msgpack.decode(urlsafe_b64decode(cursor + "=="))
    bare = urlsafe_b64encode(msgspec.msgpack.encode((list_id, position, size))).decode()
    refused = lite.get(f"{path}&cursor={bare.rstrip('=')}", lite.auditor)
    assert (refused.status, list(refused.json["errors"])) == (422, ["cursor"])


def test_report_prints_nothing_from_a_false_log_or_for_a_wrong_filter(lite, tmp_path):
    match, key = lite.play(lite.players(2), stake=5), key_of(lite)
    log = saved(lite, "/v1/audit/log", tmp_path / "log", lite.auditor)
    bundle = saved(lite, f"/v1/matches/{match['id']}/bundle", tmp_path / "bundle")
    for arguments, said in (
        (("balances", log, "--since", "2026-01-01"), "balances takes no --since, only --as-of"),
        (("ledger", log, "--kind", "pot"), "--kind: Must be one of"),
        (("ledger", log, "--size", 1), "--size: Must be a size at which a command ends"),
        (("ledger", log, "--size", 9999), "Must be at most"),
        (("ledger", bundle), "is a bundle"),
    ):
        ran = ceelo("report", *arguments, "--key", key)
        assert (ran.status, ran.out, said in ran.err) == (2, "", True), ran
    events = log_of(lite.store)
    flip_outcome(events)
    log.write_text(signed_export(events))
    ran = ceelo("report", "ledger", log, "--key", CHEAT.verifier)
    assert (ran.status, ran.out, "FAILED: ContestSettled" in ran.err) == (1, "", True)


@pytest.mark.parametrize("name", ["ledger", "settlements", "balances", "statement", "events"])
def test_a_size_gives_what_was_given_then(api, name):
    users, path = api.players(2), f"/v1/audit/{name}"
    api.play(users, stake=5), api.auditor
    size, (_, _, root, *_) = size_of(api), api.get("/v1/log/checkpoint").text.split("\n")
    then = {it: api.get(path + it, api.auditor) for it in ("", ".csv")}
    api.play(users, stake=7), api.register()
    for ending, reply in then.items():
        now = api.get(f"{path}{ending}?size={size}", api.auditor)
        assert now.body == reply.body != api.get(path + ending, api.auditor).body
        for it in (reply, now):
            assert (it.headers["Ceelo-Log-Size"], it.headers["Ceelo-Log-Root"]) == (str(size), root)
    assert (then[""].json["size"], then[""].json["root"]) == (size, root)
    assert api.all(f"{path}?size={size}", api.auditor, limit=2) == then[""].json["items"]
    cursor = api.get(f"{path}?size={size}&limit=1", api.auditor).ok()["next"]
    assert api.get(f"{path}?cursor={cursor}", api.auditor).ok()["size"] == size
    for query, field in (
        ("size=1", "size"),
        (f"size={size_of(api) + 1}", "size"),
        (f"size={size_of(api)}&cursor={cursor}", "cursor"),
    ):
        assert list(api.get(f"{path}?{query}", api.auditor).json["errors"]) == [field]
    assert api.get(f"{path}.csv?size=1", api.auditor).refusal == (422, "invalid")
    assert len(api.get(f"{path}?size=0", api.auditor).ok()["items"]) == (name == "statement")


def test_every_route_that_takes_a_size_refuses_one_that_the_log_never_had(lite):
    ada, auditor = lite.register(), lite.auditor
    paths = [
        route.path.replace("<id>", ada.id)
        for routes in BLUEPRINTS
        for route in routes.declared
        if "size" in route.query_schema.fields
    ]
    assert {"/v1/disputes.csv", f"/v1/audit/players/{ada.id}/timeline"} < set(paths)
    inside_a_command, end = 1, size_of(lite)
    for path in paths:
        assert lite.get(f"{path}?size={end}", auditor).status == 200, path
        for size in (inside_a_command, end + 1):
            refused = lite.get(f"{path}?size={size}", auditor)
            assert refused.status == 422, (path, size)
            assert list(refused.json["errors"]) == ["size"]


def test_every_report_is_pinned_by_its_size(everything):
    api, users, _, playing = everything
    auditor, size = api.auditor, size_of(api)
    root = api.get("/v1/log/checkpoint").text.split("\n")[2]
    reports = {path for path in api.get("/openapi.json").json["paths"] if "/audit/" in path}
    paths = {it for it in reports if "{" not in it and not it.startswith(NOT_FROM_ONE_SIZE)}
    assert {"/v1/audit/flows.csv", "/v1/audit/dice", "/v1/audit/reconciliation"} < paths
    then = {path: api.get(path, auditor) for path in paths}
    with freeze_time(datetime.now(UTC) + timedelta(hours=23)):
        api.finish(playing, users), api.pay(users[0], api.register(), 9)
        for path, reply in then.items():
            now = api.get(f"{path}?size={size}", auditor)
            if "." in path:
                assert now.body == reply.body, path
            else:  # The cursor also holds the size, if one was given.
                assert now.json | {"next": None} == reply.json | {"next": None}, path
                assert (now.json["size"], now.json["root"]) == (size, root)
            for it in (reply.headers, now.headers):
                assert (it["Ceelo-Log-Size"], it["Ceelo-Log-Root"]) == (str(size), root), path
            assert api.get(f"{path}?size=1", auditor).refusal == (422, "invalid")


@pytest.mark.parametrize(
    ("name", "january"),
    [
        ("statement", "until=2030-02-01"),
        ("days", "until=2030-02-01"),
        ("balances", "as_of=2030-01-31"),
    ],
)
def test_a_summary_is_provisional_until_its_period_has_ended(lite, name, january):
    def is_provisional(query):
        said = lite.get(f"/v1/audit/{name}?{query}", lite.auditor).ok()["provisional"]
        header = lite.get(f"/v1/audit/{name}.csv?{query}", lite.auditor).headers
        assert header["Ceelo-Provisional"] == json.dumps(said)
        return said

    with freeze_time("2030-01-31 12:00") as time:
        lite.register(), lite.auditor
        part = size_of(lite)
        lite.register()
        whole = size_of(lite)
        assert is_provisional(january)
        time.move_to("2030-02-01")
        assert not is_provisional(january)
        lite.register()
        assert not is_provisional(f"{january}&size={whole}")
        assert is_provisional(f"{january}&size={part}")
        assert is_provisional("")


def test_the_log_from_a_position(api, tmp_path):
    api.players(3)
    heading, *whole = api.get("/v1/audit/log", api.auditor).text.splitlines()
    assert api.get("/v1/audit/log?from=0", api.auditor).text.splitlines() == [heading, *whole]
    for start in (1, 4, len(whole)):
        file = saved(api, f"/v1/audit/log?from={start}", tmp_path / "part", api.auditor)
        first, *rest = file.read_text().splitlines()
        assert json.loads(first) == {**json.loads(heading), "format": 2, "from": start}
        assert rest == whole[start:]
        ran = ceelo("verify", file, "--key", key_of(api))
        assert (ran.status, f"partial log export, from position {start}" in ran.err) == (2, True)
    assert api.get(f"/v1/audit/log?from={len(whole) + 1}", api.auditor).refusal == (422, "invalid")


@pytest.mark.parametrize("export", ["log", "ledger.csv", "ledger.journal", "events?format=csv"])
def test_an_export_comes_in_gzip_if_asked(lite, export, monkeypatch):
    lite.players(3)
    path = f"/v1/audit/{export}"
    plain = lite.get(path, lite.auditor)
    for accepted in ("br", "gzip;q=0", "identity"):
        assert lite.get(path, lite.auditor, Accept_Encoding=accepted).body == plain.body
    packed = lite.get(path, lite.auditor, Accept_Encoding="br, gzip")
    assert (packed.headers["Content-Encoding"], packed.headers["Vary"]) == (
        "gzip",
        "Accept-Encoding",
    )
    assert gzip.decompress(packed.body) == plain.body

    def fails(*_, **__):
        raise Unavailable("store_unavailable", "Gone.")
        yield

    monkeypatch.setattr("projections.reports.export.Export.pages", fails)
    cut = gzip.decompress(lite.get(path, lite.auditor, Accept_Encoding="gzip").body)
    assert cut.endswith(b"\nEXPORT CUT SHORT, FETCH IT AGAIN: Gone.\n")


def test_verify_tells_a_restore_an_older_export_and_a_fork_apart(lite, open_api, tmp_path):
    lite.register(), lite.auditor
    fork, restored = open_api(copy_of(lite)), open_api(copy_of(lite, "restored", resume=False))
    fork.auditor = lite.auditor
    older = saved(lite, "/v1/audit/log", tmp_path / "older", lite.auditor)
    lite.players(2), fork.players(3)
    kept = ("--checkpoint", saved(lite, "/v1/log/checkpoint", tmp_path / "kept"))

    def verify(api, *flags):
        file = saved(api, "/v1/audit/log", tmp_path / "log", api.auditor)
        return ceelo("verify", file, "--key", key_of(api), *flags)

    for ran in (verify(restored), ceelo("audit", at=restored.location)):
        assert (ran.status, ran.out.splitlines()[0]) == (0, "WARNING. The checks pass, but:")
        assert "restored from a backup of 3 events" in ran.out
        assert "Any events written after that backup are lost" in ran.out
        assert f"The key changed from {key_of(lite)} to {key_of(restored)}" in ran.out
    assert verify(lite).out.startswith("OK. Checked that:")
    shorter = ceelo("verify", older, "--key", key_of(lite), *kept)
    for ran, said in (
        (
            shorter,
            "is shorter than the kept checkpoint: it has 3 events, but the checkpoint covers 7",
        ),
        (verify(fork, *kept), "has signed two histories"),
        (verify(restored, *kept), "at least 4 events that the old key signed are lost"),
    ):
        assert (ran.status, said in ran.out) == (1, True), ran
    assert "older, or the log was truncated" in shorter.out


def test_an_old_export_tells_a_loss_from_a_rewriting(lite, open_api, tmp_path):
    auditor, fork = lite.auditor, open_api(copy_of(lite))
    lite.register(), fork.register()
    restored = [
        open_api(copy_of(it, f"restored-{n}", resume=False)) for n, it in enumerate((lite, fork))
    ]
    lite.players(2)
    old = saved(lite, "/v1/audit/log", tmp_path / "old", auditor)
    for api, said in zip(restored, ("are unchanged", "were REWRITTEN"), strict=True):
        new = saved(api, "/v1/audit/log", tmp_path / "new", api.auditor)
        ran = ceelo("verify", new, "--key", key_of(api), "--checkpoint", old)
        assert (ran.status, f"was {key_of(lite)}. The first 3 {said}" in ran.out) == (1, True)
    assert ceelo("verify", old, "--key", key_of(lite), "--checkpoint", old).status == 0
    new.write_bytes(gzip.compress(old.read_bytes()))
    assert "compressed with gzip" in ceelo("verify", new, "--key", key_of(lite)).err
