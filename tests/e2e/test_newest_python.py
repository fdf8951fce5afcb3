"""A smoke test on the newest Python. `.ci/run` gets one, and names it in NEWEST_PYTHON."""

import os
import subprocess

from tests.support.tools import ROOT, missing

# Names, the vault, the guides' programs, released stores, the real server and both engines.
TESTS = [
    "tests/unit/test_nicknames.py",
    "tests/unit/test_unicode_14.py",
    "tests/integration/client",
    "tests/integration/store/test_released_formats.py",
    "tests/e2e/test_client_guide.py",
    "tests/e2e/test_docs.py::test_the_readmes_walk",
    "tests/e2e/test_play.py::test_it_asks_for_a_name_once_keeps_it_private_and_plays_each_game",
]


def test_it_works(tmp_path):
    newest = os.environ.get("NEWEST_PYTHON") or missing("a Python named by NEWEST_PYTHON")
    subprocess.run([newest, "-m", "venv", tmp_path / "venv"], check=True)
    python = tmp_path / "venv/bin/python"
    tools = ["pytest", "freezegun", "hypothesis", "psutil", "standardwebhooks"]
    install = [python, "-m", "pip", "install", "-q", "-c", ROOT / ".ci/pins.txt"]
    subprocess.run([*install, *tools, "-e", f"{ROOT}[postgres]"], check=True)
    tests = [python, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *TESTS]
    subprocess.run([*tests, "--basetemp", tmp_path / "tests"], cwd=ROOT, check=True)
