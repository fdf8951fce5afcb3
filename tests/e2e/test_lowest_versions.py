"""Each dependency at the lowest version that pyproject.toml allows."""

import re
import subprocess
import sys
import tomllib

from tests.support.tools import ROOT

# Every route with good and bad input, both engines, the files, and the real server.
TESTS = [
    "tests/integration/api/test_bad_input.py",
    "tests/integration/api/test_replies.py",
    "tests/integration/api/test_http.py",
    "tests/integration/api/test_exports.py",
    "tests/unit/test_nicknames.py",
    "tests/integration/store/test_released_formats.py",
    "tests/e2e/test_limits.py::test_sizes_and_amounts",
    "tests/e2e/test_lifecycle.py::test_each_request_has_a_log_line_and_a_count_and_no_secret_leaks",
    "tests/e2e/test_postgres_failures.py::test_a_query_that_is_only_long_is_waited_for",
    "tests/e2e/test_stalls.py::test_commands_whose_clients_have_gone_are_dropped",
]


def test_they_work(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    allowed = [*project["dependencies"], *project["optional-dependencies"]["postgres"]]
    lowest = [re.sub(r">=([^,]+).*", r"==\1", requirement) for requirement in allowed]
    assert all("==" in requirement for requirement in lowest)
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python = tmp_path / "venv/bin/python"
    tools = ["pytest", "freezegun", "hypothesis", "psutil", "standardwebhooks"]
    subprocess.run([python, "-m", "pip", "install", "-q", *lowest, *tools, "-e", ROOT], check=True)
    tests = [python, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *TESTS]
    subprocess.run([*tests, "--basetemp", tmp_path / "tests"], cwd=ROOT, check=True)
