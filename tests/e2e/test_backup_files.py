"""Backups through links and pipes, with a real shell."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from ceelo_es.store.location import Location
from tests.support import tampering
from tests.support.tools import ceelo, need


@pytest.fixture
def shell(lite, tmp_path):
    lite.play(lite.players(2))
    lite.get("/v1/log/checkpoint")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    return lambda script: subprocess.run(
        [need("bash"), "-o", "pipefail", "-c", script],
        cwd=tmp_path,
        env=environment | {"CEELO_DATA": str(lite.location.data)},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    "script",
    [
        "ceelo backup - | CIPHER > sealed && CIPHER -d < sealed | ceelo restore - NEW",
        "ceelo backup /dev/stdout | ceelo restore /dev/stdin NEW",
        "ceelo backup - > file && ls -l file | grep ^-rw------- && ceelo restore - NEW < file",
        "mkfifo pipe && (ceelo backup pipe &) && ceelo restore pipe NEW && test -p pipe",
    ],
)
def test_through_a_pipe(lite, shell, open_api, tmp_path, script):
    cipher = f"{need('openssl')} enc -aes-256-cbc -pbkdf2 -pass pass:secret"
    ran = shell(script.replace("CIPHER", cipher).replace("NEW", "--resume --data new"))
    assert (ran.returncode, "Backed up" in ran.stderr) == (0, True), ran
    checkpoint = open_api(Location(tmp_path / "new")).get("/v1/log/checkpoint").text
    assert checkpoint == lite.get("/v1/log/checkpoint").text


def test_a_pipe_that_fails_is_never_a_success(lite, shell, tmp_path):
    cut = shell("ceelo backup - | head -c 500 | ceelo restore - --data new")
    assert (cut.returncode, "standard input is damaged, cut off" in cut.stderr) == (2, True)
    assert shell("ceelo backup - > /dev/full").returncode == 2
    assert shell("ceelo backup - | true").returncode == 2
    tampering.overwrite(lite.store, tampering.log_of(lite.store)[0])
    damaged = shell("ceelo backup - > file")
    assert (damaged.returncode, "FAILED" in damaged.stderr) == (1, True)
    assert shell("ceelo restore file --data new").returncode == 2
    assert not (tmp_path / "new").exists()


def test_a_verdict_that_nobody_reads_is_not_status_1(shell):
    assert shell("ceelo audit | true").returncode == 2


@pytest.mark.quick
def test_a_link_stays_and_its_target_is_written(lite, tmp_path):
    (tmp_path / "volume").mkdir()
    link, target = tmp_path / "latest", tmp_path / "volume/backup"
    link.symlink_to("volume/backup")
    for size in (2, 4):  # The target is missing at first.
        lite.register()
        assert ceelo("backup", link, at=lite.location).status == 0
        restored = ceelo("restore", target, "--data", tmp_path / f"new-{size}")
        assert (link.is_symlink(), f"Restored {size} events" in restored.out) == (True, True)
    for name, leads_to in (("loop", "loop"), ("key", "data/dice.key"), ("folder", "volume")):
        (tmp_path / name).symlink_to(leads_to)
        assert ceelo("backup", tmp_path / name, at=lite.location).status == 2
        assert (tmp_path / name).is_symlink()
