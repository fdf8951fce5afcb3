"""The released versions, installed from this repository's history with their own pins."""

import fcntl
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from pathlib import Path

from tests.support.tools import ROOT, missing, need

FIRST_RELEASE = "dc44310"


@cache
def released_ceelo(commit=FIRST_RELEASE):
    """The command line that runs its `ceelo`. It is installed once, and kept under .venv."""
    venv = ROOT / ".venv" / f"released-{commit}"
    venv.mkdir(parents=True, exist_ok=True)
    with (venv / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # another test process may be installing it
        if not (venv / "installed").exists():
            _install(commit, venv)
            (venv / "installed").touch()
    return [str(venv / "bin/ceelo")]


def holds(now, then):
    """Equal, but for fields that were added since."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def _install(commit, venv):
    with tempfile.TemporaryDirectory() as name:
        source = Path(name)
        archive = [need("git"), "archive", "--output", source / "tar", commit]
        if subprocess.run(archive, cwd=ROOT).returncode:
            missing(f"the commit {commit} (a shallow clone lacks it)")
        with tarfile.open(source / "tar") as files:
            files.extractall(source, filter="data")
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        install = [venv / "bin/pip", "install", "-q", "-c", ".ci/pins.txt", ".[postgres]"]
        subprocess.run(install, cwd=source, check=True)
