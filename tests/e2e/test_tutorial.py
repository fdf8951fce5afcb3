"""The tutorial, from a fresh copy of the source to its last command."""

import os
import re
import shutil
import subprocess

from tests.support.docs import blocks, run_shell_blocks
from tests.support.tools import ROOT, eventually, free_port, need

PAGE = "docs/tutorial.md"
NOT_IN_A_CLONE = (".git", ".venv", "__pycache__", "_build", "build", "ceelo-data", "node_modules")


def test_it_reaches_a_verified_match_a_ruling_and_an_audit(tmp_path):
    need("make")
    clone, output, port = tmp_path / "clone", tmp_path / "server.log", free_port()
    url = f"http://127.0.0.1:{port}"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(*NOT_IN_A_CLONE))
    # A user's shell has none of the variables of the make that runs this test, such as ARGS.
    shell = {name: value for name, value in os.environ.items() if not re.match("MAKE|ARGS", name)}
    with output.open("w") as log:
        server = subprocess.Popen(
            blocks(PAGE, "console").split(),
            cwd=clone,
            env=shell | {"CEELO_PORT": str(port)},
            stdout=log,
            stderr=log,
        )
    try:
        eventually(lambda: url in output.read_text() or server.poll() is not None, 600)
        assert f"Ceelo is serving at {url}" in output.read_text()
        said = run_shell_blocks(PAGE, url, clone, {"PATH": os.environ["PATH"]})
    finally:
        server.terminate()
        server.wait(30)

    assert said.startswith('{"name":"Tess","balance":10000}\n')
    assert said.count("OK. Checked that:") == 2
    assert re.search(r"FAILED: .*\nExit status 1\n", said)
    assert "\nVerified: " in said
    assert '{"status":"upheld","paid":5}' in said
    assert re.search(r"starting_cash 10000\nbuy_in 30\n(cash_out \d+\n)?compensation 5\n", said)
