"""`ceelo monitor`, before an honest server, a lying one and one that answers nonsense."""

import itertools
import json
import shlex
import sqlite3

import pytest

from ceelo_es import system
from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import AbandonMatch
from ceelo_es.bounded_http import Bounds
from ceelo_es.proof.monitor import mirror, remote
from ceelo_es.proof.monitor.monitor import lock_state_folder
from ceelo_es.proof.verify import verify
from tests.support import scenes
from tests.support import stub_server as ways
from tests.support.fault_injection import Killed, killed_at_write
from tests.support.forks import copy_of, key_of, saved, size_of
from tests.support.stub_server import passing_to, reply
from tests.support.tampering import claim_a_restore, log_of
from tests.support.tools import ceelo


class Watch:
    def __init__(self, api, server, folder):
        self.server, self.state, self.key = server, folder, key_of(api)
        self.token = ["--token", api.auditor.token]
        self.log = folder / "log.jsonl"

    def run(self, *flags):
        return ceelo("monitor", self.server.url, "--key", self.key, "--state", self.state, *flags)

    def passes(self, *flags):
        ran = self.run(*flags)
        assert ran.status == 0, ran
        return ran.out

    def fails(self, status, said, *flags):
        before = self.kept()
        ran = self.run(*flags)
        assert (ran.status, said in ran.out + ran.err) == (status, True), ran
        assert "\x1b" not in ran.out + ran.err
        assert self.kept() == before
        return ran.out

    def kept(self):
        files = (self.state / "checkpoint", self.log)
        return [file.read_bytes() for file in files if file.exists()]


@pytest.fixture
def watch(lite, stub_server, tmp_path):
    return Watch(lite, stub_server(passing_to(lite)), tmp_path / "state")


def the_command_in(said):
    return ceelo(*shlex.split(said.splitlines()[-1])[1:])


def test_it_keeps_the_latest_checkpoint(lite, watch):
    assert "no checkpoint was kept before" in watch.passes()
    for _ in range(6):
        size = size_of(lite)
        lite.register()
        kept = "1 event" if size == 1 else f"{size} events"
        assert f"the log extends the kept checkpoint of {kept}:" in watch.passes()
        assert watch.kept() == [lite.get("/v1/log/checkpoint").body]


def test_checking_in_parts_is_checking_the_whole(lite, watch, tmp_path):
    """The monitor stops and goes on all through a history that has every type of event."""
    send, commands, asked = lite.send, itertools.count(), []

    def looking_now_and_then(method, path, *rest):
        asked.append(path)
        answer = send(method, path, *rest)
        if method == "POST" and next(commands) % 7 == 0:
            watch.passes(*watch.token)
        return answer

    lite.send = looking_now_and_then
    scenes.everything(lite)
    watch.passes(*watch.token)
    lite.send = send
    starts = [int(path.partition("=")[2]) for path in asked if "audit/log" in path]
    assert starts == sorted(set(starts))
    assert len(starts) > 20

    size = size_of(lite)
    lite.register()
    said = watch.passes(*watch.token)
    assert f"complete copy of the log's {size + 2} events, 2 of them new" in said
    whole = saved(lite, "/v1/audit/log", tmp_path / "whole", lite.auditor)
    lines = [list(map(json.loads, it.read_text().splitlines())) for it in (whole, watch.log)]
    assert lines[0] == lines[1]
    for line in verify(watch.log, watch.key)[2:]:
        assert line.removeprefix("NOTICE: ") in said


@pytest.mark.parametrize("players", range(1, 9))
def test_a_fork_is_proved_at_any_size(lite, open_api, watch, players):
    lite.staff("operator", "Olu")  # an even size, so that some are powers of two
    fork = open_api(copy_of(lite))
    lite.players(players)
    watch.passes()
    fork.players(players + players % 3)
    watch.server.answer = passing_to(fork)
    said = watch.fails(1, "has signed two histories")
    watch.server.stop()
    assert the_command_in(said).status == 1


def test_a_shorter_fork_is_proved_from_the_copy(lite, open_api, watch):
    fork = open_api(copy_of(lite))
    lite.players(9)
    watch.passes(*watch.token)
    watch.server.answer = passing_to(fork)
    watch.fails(
        1,
        "The server's log has shrunk: it has 1 event, but an earlier checkpoint covers 19",
        *watch.token,
    )
    fork.players(2)
    (watch.state / "checkpoint").unlink()
    said = watch.fails(1, "has signed two histories")
    watch.server.answer = passing_to(lite)
    assert "/evidence: fork, shorter" in watch.passes()
    watch.server.stop()
    assert the_command_in(said).status == 1


def test_a_proof_that_fails_is_an_alarm_but_no_proof(lite, watch):
    lite.register(), watch.passes(), lite.players(2)
    false = b'{"proof": []}'
    watch.server.answer = passing_to(lite, lambda path, body: false if "consis" in path else body)
    watch.fails(1, "does not prove that its log of 7 events extends its signed checkpoint of 3")
    (evidence,) = watch.state.glob("evidence/unproved-3-7-*")
    assert json.loads((evidence / "proof.json").read_text()) == {"from": 3, "to": 7, "proof": []}
    assert ceelo("compare", *evidence.glob("*.checkpoint"), "--key", watch.key).status == 2


def test_each_shorter_log_is_saved_while_there_is_room(lite, open_api, watch, monkeypatch):
    monkeypatch.setattr("ceelo_es.proof.monitor.evidence._MAX_SUSPICIONS", 2)
    fork = open_api(copy_of(lite))
    lite.players(9), watch.passes()
    watch.server.answer = passing_to(fork)
    for said in ("/shorter-19-3-", "/shorter-19-5-", "is not saved, since"):
        fork.register()
        watch.fails(1, said), watch.fails(1, said)
    assert len(list(watch.state.glob("evidence/*"))) == 2


def test_a_changed_key(lite, open_api, watch):
    watch.passes(*watch.token)
    restored = open_api(copy_of(lite, resume=False))
    watch.server.answer = passing_to(restored)
    watch.fails(1, "The server's key is not the one given", *watch.token)
    (served,) = watch.state.glob("evidence/key-1-3-*/served.checkpoint")
    assert served.read_bytes() == restored.get("/v1/log/checkpoint").body
    watch.key = key_of(restored)
    watch.fails(2, "The key of a restored store needs a new --state folder")
    watch.state, watch.token = watch.state.with_name("new"), ["--token", restored.auditor.token]
    assert "the store was restored from a backup of 1 event" in watch.passes(*watch.token)


def test_a_signed_event_that_breaks_a_rule(lite, watch):
    match = lite.start(lite.players(2), stake=100)
    watch.passes(*watch.token)
    lite.services.bus.handle(THE_SYSTEM, AbandonMatch(match["id"]))
    for _ in range(2):
        said = watch.fails(1, "gives a restore as its reason, but follows no restore", *watch.token)
    assert "follows no restore" in the_command_in(said).out


def test_a_false_restore_shows_against_what_was_kept(lite, watch):
    match = lite.start(lite.players(2), stake=100)
    watch.passes(*watch.token)
    claim_a_restore(lite)
    lite.services.bus.handle(THE_SYSTEM, AbandonMatch(match["id"]))
    watch.passes()
    said = watch.fails(1, "its supposedly new key had already signed", *watch.token)
    assert "had already signed" in the_command_in(said).out


def test_a_command_cannot_be_split_between_two_runs(lite, watch, monkeypatch):
    watch.passes(*watch.token)
    command = log_of(lite.store)[-1]["command"]
    monkeypatch.setattr(
        system, "random_id", iter([command, system.random_id(), system.random_id()]).__next__
    )
    lite.register()
    said = watch.fails(1, "already ended at an earlier checkpoint", *watch.token)
    assert the_command_in(said).status == 1


def test_an_export_cannot_stay_behind_the_checkpoint(lite, watch):
    watch.passes(*watch.token)
    stale = lite.get("/v1/audit/log?from=1", lite.auditor).body
    lite.register()
    watch.server.answer = passing_to(lite, lambda path, body: stale if "audit" in path else body)
    watch.fails(2, "export has only 1 event, but its checkpoint covered 3", *watch.token)


def test_an_export_that_was_put_in_the_folder_is_held_to_the_server_too(lite, open_api, watch):
    fork = open_api(copy_of(lite))
    lite.register(), fork.register()
    watch.passes()
    saved(fork, "/v1/audit/log", watch.log, lite.auditor)
    assert "two histories" in watch.run(*watch.token).out


def _other_leaf(lines):
    return [*lines[:-1], json.dumps({**json.loads(lines[-1]), "leaf": "e30="}).encode()]


@pytest.mark.parametrize(
    ("edit", "status", "said"),
    [
        (_other_leaf, 1, "are not those that it signed"),
        (lambda lines: lines[:-1], 2, "stops at position 4 of 5"),
        (lambda lines: [*lines[:2], b"EXPORT CUT SHORT, FETCH"], 2, "stops at position 2 of 5"),
        (lambda lines: [lines[0], *lines[2:]], 2, "lacks the event at position 1"),
        (lambda lines: [*lines, lines[-1]], 2, "has more than the 5 events"),
        (lambda lines: [*lines[:2], b"{", *lines[3:]], 2, "is not an export"),
        (lambda lines: [lines[0].replace(b'"from":1', b'"from":2')], 2, "does not begin at"),
        (lambda lines: [lines[0].replace(b'"format":2', b'"format":3')], 2, "too old"),
        (lambda lines: [lines[0].replace(b"\\n5\\n", b"\\n9\\n")], 1, "signature does not match"),
    ],
)
def test_an_export_that_is_not_what_it_should_be(lite, watch, edit, status, said):
    watch.passes(*watch.token), lite.players(2)
    watch.server.answer = passing_to(
        lite, lambda path, body: b"\n".join(edit(body.splitlines())) if "audit" in path else body
    )
    watch.fails(status, said, *watch.token)
    watch.server.answer = passing_to(lite)
    assert "4 of them new" in watch.passes(*watch.token)


@pytest.mark.parametrize("route", ["log/checkpoint", "log/consistency", "audit/log"])
def test_any_nonsense_is_status_2_with_its_cause(lite, watch, monkeypatch, route):
    watch.passes(*watch.token), lite.players(2)
    honest = passing_to(lite)
    for answers, said in (
        (ways.HUGE, "is over 131,072 bytes"),
        (ways.MALFORMED | ways.BROKEN, f"The request for /v1/{route} failed. "),
        (ways.SLOW, "The request timed out: the limit is 0.4 s"),
    ):
        if answers is ways.SLOW:
            monkeypatch.setattr("ceelo_es.limits.EXPORT_SECONDS", 0.4)
            if route != "audit/log":
                monkeypatch.setattr(remote, "_SHORT_BOUNDS", Bounds(0.4, 2**17))
        for answer in answers.values():
            watch.server.answer = lambda it, bad=answer: (bad if route in it.path else honest)(it)
            watch.fails(2, said, *watch.token)


def test_an_export_of_endless_events_ends_at_its_limit(lite, watch):
    honest, signed = passing_to(lite), lite.store.own_keys().signer.sign(2**62, bytes(32))

    def endless(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        request.wfile.write(json.dumps({"format": 1, "checkpoint": signed.text}).encode())
        for index in itertools.count():
            request.wfile.write(b'\n{"index": %d, "leaf": "%s"}' % (index, b"AAAA" * 999))

    watch.server.answer = lambda it: (endless if "audit" in it.path else honest)(it)
    watch.fails(
        2, "is over 2,097,152 bytes. If the log has really", *watch.token, "--most-megabytes", 2
    )


def test_a_kill_at_each_write_loses_nothing(lite, watch):
    users, kills = lite.players(2), 0
    for is_first in (True, False):
        for countdown in itertools.count():
            if is_first:
                watch.state = watch.state.with_name(f"state-{countdown}")
                watch.log = watch.state / "log.jsonl"
            lite.start(users, stake=1)
            size_of(lite)  # the server signs now, and so writes nothing later
            with killed_at_write(countdown, (mirror.Mirror, "_repair_file")):
                try:
                    watch.run(*watch.token)
                    break
                except Killed:
                    kills += 1
            watch.passes(*watch.token)
            assert f"has exactly the {size_of(lite)} events" in verify(watch.log, watch.key)[1]
    assert kills > 12


@pytest.mark.parametrize("spoil", ["gone", "noise", "another edition", "saved by an editor"])
def test_the_record_of_the_checks_is_made_again_from_the_copy(lite, watch, spoil):
    users = lite.players(2)
    match, record = lite.start(users), watch.state / "checked.sqlite"
    watch.passes(*watch.token)
    size = size_of(lite)
    with watch.log.open("ab") as file:
        file.write(b'{"index": 99, "lea')
    if spoil == "gone":
        record.unlink()
    elif spoil == "noise":
        record.write_bytes(b"noise" * 999)
    elif spoil == "another edition":
        with sqlite3.connect(record) as db:
            db.execute("""UPDATE checked SET state = '{"edition": "0"}'""")
    else:
        watch.log.write_bytes(watch.log.read_bytes().replace(b"\n", b"\r\n"))
    lite.finish(match, users)
    assert f"{size_of(lite) - size} of them new" in watch.passes(*watch.token)
    assert verify(watch.log, watch.key)


def test_what_it_kept_is_never_dropped_unasked(lite, watch):
    lite.register(), watch.passes(*watch.token)
    watch.log.write_bytes(watch.log.read_bytes()[:-50])
    watch.fails(2, "Move that file away", *watch.token)
    watch.log.unlink()
    assert "3 of them new" in watch.passes(*watch.token)
    (watch.state / "checkpoint").write_text("")
    watch.fails(2, "checkpoint is empty")


def test_wrong_use(lite, watch):
    watch.fails(2, "must be an auditor's", "--token", lite.register().token)
    assert "secret" not in watch.run("--token", "a\nsecret").err
    with lock_state_folder(watch.state):
        watch.fails(2, "Another monitor is using")
    watch.fails(2, "is a server's data folder", "--state", lite.location.data)
    watch.fails(2, "Cannot create the folder", "--state", watch.state / "lock")
    for url in (
        "localhost:8000",
        "ftp://127.0.0.1",
        "http://127.0.0.1:99999",
        "http://[",
        "http://a/?b",
    ):
        assert (
            "must have a scheme and a host"
            in ceelo("monitor", url, "--key", watch.key, "--state", watch.state).err
        )
    watch.server.stop()
    watch.fails(2, "No complete response was received")


def test_with_every_it_waits_out_trouble_and_stops_at_a_lie(lite, open_api, watch, monkeypatch):
    fork, honest = open_api(copy_of(lite)), passing_to(lite)
    lite.register(), fork.players(2)
    turns = iter([honest, honest, lambda it: reply(it, 503), passing_to(fork)])
    watch.server.answer = ways.BROKEN["cut off"]
    monkeypatch.setattr(
        "ceelo_es.cli.monitor.sleep", lambda _: setattr(watch.server, "answer", next(turns))
    )
    ran = watch.run("--every", 60)
    assert (ran.status, ran.out.count(" OK: "), ran.err.count("Trying again in 60 s")) == (1, 1, 2)
    assert "two histories" in ran.out
