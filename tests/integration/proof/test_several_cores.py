"""With worker processes, `verify` and `audit` must say exactly what they say without them."""

import copy
import multiprocessing
import os
import random
import signal
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from ceelo_es import workers
from ceelo_es.errors import CeeloError, Damaged, Unavailable, Unusable
from ceelo_es.proof import parallel_match_check
from ceelo_es.proof.verify import verify
from ceelo_es.store.location import Location
from projections.audit.store_audit import audit
from tests.support import scenes, tampering
from tests.support.client import LocalApi
from tests.support.seeding import seed_randomness
from tests.support.tampering import CHEAT, first, log_of, signed_bundle, signed_export
from tests.support.tools import eventually, is_alive

KEY = str(CHEAT.verifier)
long = pytest.mark.long

# This is the light install's `ceelo`, which pauses once its workers are busy.
PAUSES_MIDWAY = """
import sys
from ceelo_es import workers
from ceelo_es.proof import parallel_match_check as it
workers.MIN_EVENTS, workers.usable_cores, it._BATCH_EVENTS = 1, lambda: 3, 20
follow = it.ParallelMatchCheck.follow
def pause(*arguments):
    it.ParallelMatchCheck.follow = follow
    print("paused", flush=True)
    sys.stdin.readline()
    return follow(*arguments)
it.ParallelMatchCheck.follow = pause
from ceelo_es.cli.light import main
main()
"""


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patches:
        seed_randomness("several cores", patches.setattr)
        with closing(LocalApi(Location(tmp_path_factory.mktemp("honest") / "data"))) as api:
            scenes.everything(api)
            return log_of(api.store)


@pytest.fixture
def file(tmp_path, honest):
    path = tmp_path / "export.jsonl"
    path.write_text(signed_export(honest))
    return path


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(workers, "MIN_EVENTS", 1)
    monkeypatch.setattr(parallel_match_check, "_BATCH_EVENTS", 37)


@pytest.fixture
def fake_workers(monkeypatch, small_batches):
    """Runs the workers' code in this process, so that a test can afford many logs."""
    started = []

    class FakeWorker:
        def __init__(self, function):
            self.function, self.batches = function, []
            started.append(self)

        def submit(self, leaves, is_last):
            self.batches.append(leaves)
            self.value = self.function(leaves, is_last)

        def result(self):
            return self.value

        def close(self):
            self.function = None

    monkeypatch.setattr(parallel_match_check, "Worker", FakeWorker)
    return started


def outcome(check, *arguments, **options):
    try:
        return check(*arguments, **options)
    except CeeloError as error:
        return type(error), error.detail


def tamper(log, chance):
    """Removes, repeats, moves or edits a random event."""
    place = chance.randrange(len(log))
    event = log[place] = copy.deepcopy(log[place])
    match chance.randrange(8):
        case 0:
            del log[place]
        case 1:
            log.insert(chance.randrange(place, len(log)), event)
        case 2:
            log.insert(chance.randrange(len(log)), log.pop(place))
        case 3:
            field = chance.choice(["stream", "command", "actor", "type", "time", "version"])
            event[field] = chance.choice(log)[field]
        case 4:
            del log[place + 1 :]
        case _ if event["data"]:
            field = chance.choice(list(event["data"]))
            values = [it["data"][field] for it in log if field in it["data"]]
            event["data"][field] = chance.choice([*values, None])


@pytest.mark.parametrize("logs", [15, pytest.param(400, marks=long)])
def test_a_log_with_several_faults_gives_the_same_finding(
    honest, file, fake_workers, monkeypatch, logs
):
    chance, findings = random.Random(logs), set()
    for _ in range(logs):
        log = list(honest)
        for _ in range(chance.randint(1, 3)):
            tamper(log, chance)
        file.write_text(signed_export(log))
        monkeypatch.setattr(parallel_match_check, "_BATCH_EVENTS", chance.choice([1, 7, 300]))
        expected = outcome(verify, file, KEY)
        assert outcome(verify, file, KEY, cores=chance.randint(2, 5)) == expected
        findings.add(str(expected))
    assert len(findings) > logs / 2
    assert len(fake_workers) >= logs


def test_real_workers_pass_an_honest_log_and_catch_a_swapped_die(honest, file, small_batches):
    assert verify(file, KEY, cores=3) == verify(file, KEY)
    log = copy.deepcopy(honest)
    first(log, "DiceRolled", result="no_point")["data"]["dice"].reverse()
    file.write_text(signed_export(log))
    kind, detail = outcome(verify, file, KEY, cores=2)
    assert (kind, detail) == outcome(verify, file, KEY)
    assert (kind, "the seeds give the dice" in detail) == (Damaged, True)


def test_the_last_command_is_checked_wherever_the_batch_ends(
    honest, file, fake_workers, monkeypatch
):
    rolled = first(honest, "DiceRolled", result="no_point")
    log = copy.deepcopy(honest[: honest.index(rolled) + 1])
    log[-1]["data"]["result"] = "trips"
    file.write_text(signed_export(log))
    for size in (len(log) - 1, len(log), len(log) + 1):
        monkeypatch.setattr(parallel_match_check, "_BATCH_EVENTS", size)
        with pytest.raises(Damaged, match="result is 'trips'"):
            verify(file, KEY, cores=2)


def test_a_damaged_file_gives_the_same_error(file, fake_workers):
    lines = file.read_text().splitlines(keepends=True)
    for damaged in (lines[:200], [*lines[:200], "{"], lines[:200] + lines[201:], lines[:1]):
        file.write_text("".join(damaged))
        assert outcome(verify, file, KEY, cores=3) == outcome(verify, file, KEY)
        assert outcome(verify, file, KEY)[0] in (Damaged, Unusable)


def test_a_batch_is_limited_in_bytes_too(file, fake_workers, monkeypatch):
    monkeypatch.setattr(parallel_match_check, "_BATCH_BYTES", 1000)
    verify(file, KEY, cores=2)
    (worker,) = fake_workers
    assert max(sum(map(len, batch[:-1])) for batch in worker.batches) < 1000


def test_the_workers_stop_at_a_fault_outside_the_matches(honest, file, fake_workers):
    file.write_text(signed_export([honest[0], *honest]))
    with pytest.raises(Damaged, match="second history"):
        verify(file, KEY, cores=2)
    assert [len(worker.batches) for worker in fake_workers] == [2]


def test_only_a_large_export_that_is_given_cores_starts_workers(
    honest, file, fake_workers, monkeypatch
):
    verify(file, KEY)
    monkeypatch.setattr(workers, "MIN_EVENTS", len(honest) + 1)
    verify(file, KEY, cores=64)
    monkeypatch.setattr(workers, "MIN_EVENTS", 1)
    match = first(honest, "MatchFinished")["stream"]
    bundle = file.with_name("bundle.json")
    bundle.write_text(signed_bundle([it for it in honest if it["stream"] == match]))
    verify(bundle, KEY, cores=64)
    assert not fake_workers
    verify(file, KEY, cores=64)
    assert len(fake_workers) == 4


@long
def test_a_script_needs_no_main_guard(file):
    script = file.with_name("script.py")
    script.write_text(
        "from ceelo_es import workers\n"
        "from ceelo_es.proof.verify import verify\n"
        "workers.MIN_EVENTS = 1\n"
        "print('began')\n"
        f"verify({str(file)!r}, {KEY!r})\n"
    )
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (ran.stdout, ran.stderr) == ("began\n", "")


@pytest.fixture
def paused(file):
    """A real `ceelo verify` in the middle of an export, and its child processes."""
    command = [sys.executable, "-c", PAUSES_MIDWAY, "verify", file, "--key", KEY]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        assert process.stdout.readline() == "paused\n"
        children = psutil.Process(process.pid).children()
        workers = [it for it in children if "--multiprocessing-fork" in it.cmdline()]
        assert len(workers) == 2
        yield SimpleNamespace(process=process, workers=workers)
        process.kill()
    eventually(lambda: not any(map(is_alive, children)))


@long
def test_a_killed_worker_gives_status_2(paused):
    paused.workers[1].kill()
    out, err = paused.process.communicate("\n", timeout=60)
    assert (paused.process.returncode, out, err.count("\n")) == (2, "", 1)
    assert "A worker process ended before its work was done" in err


@long
def test_ctrl_c_gives_status_2(paused):
    os.killpg(paused.process.pid, signal.SIGINT)
    out, err = paused.process.communicate(timeout=60)
    assert (paused.process.returncode, out, err.strip()) == (2, "", "Aborted.")


@long
def test_a_killed_command_leaves_no_worker(paused):
    paused.process.kill()
    eventually(lambda: not any(map(is_alive, paused.workers)))


def test_a_worker_raises_the_error_of_its_function():
    with closing(workers.Worker(exec)) as worker:
        worker.submit("from ceelo_es.errors import *\nraise Unavailable('busy', 'Wait.', cause=1)")
        with pytest.raises(Unavailable, match=r"^Wait\.") as raised:
            worker.result()
    assert (raised.value.code, raised.value.extra) == ("busy", {"cause": 1})


def test_an_audit_finds_the_same_in_the_log_and_in_the_projections(everything, small_batches):
    api = everything.api
    api.get("/v1/log/checkpoint")
    assert audit(api.store, cores=3) == audit(api.store)
    api.services.projections.db.run("UPDATE totals SET wins = wins + 1")
    with pytest.raises(Damaged, match="'totals' does not match the events"):
        audit(api.store, cores=2)
    assert api.get("/v1/log/checkpoint").status == 503
    tampering.overwrite(api.store, tampering.flip_outcome(log_of(api.store)))
    kind, detail = outcome(audit, api.store, cores=4)
    assert (kind, detail) == outcome(audit, api.store)
    assert "ContestSettled at version" in detail


def test_an_audit_whose_worker_dies_neither_passes_nor_halts_signing(
    lite, small_batches, monkeypatch
):
    others, result = set(multiprocessing.active_children()), workers.Worker.result

    def kill_and_wait(worker):
        (process,) = set(multiprocessing.active_children()) - others
        process.kill()
        return result(worker)

    lite.register()
    monkeypatch.setattr(workers.Worker, "result", kill_and_wait)
    with pytest.raises(Unusable, match="A worker process ended"):
        audit(lite.store, cores=2)
    assert lite.get("/v1/log/checkpoint").status == 200
