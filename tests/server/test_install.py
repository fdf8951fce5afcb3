"""The package, installed and run outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.support.tools import ROOT, need


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_ceelo_plays_a_match(serve, tmp_path, source):
    copy, venv = tmp_path / "copy", tmp_path / "venv"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "ceelo-data"))
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--wheel"], cwd=copy, check=True)
        (package,) = (copy / "dist").iterdir()
    else:
        git = [need("git"), "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for words in ("init -q", "add .", "commit -q --no-gpg-sign -m copy"):
            subprocess.run([*git, *words.split()], cwd=copy, check=True)
        package = f"git+{copy.as_uri()}"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    install = [venv / "bin/pip", "install", "-q", "-c", ROOT / ".ci/pins.txt", package]
    subprocess.run(install, check=True)
    shutil.rmtree(copy)
    (tmp_path / "api.py").write_text("raise SystemExit('a stranger was imported')")

    server = serve(command=[venv / "bin/ceelo"], cwd=tmp_path)
    assert server.play(server.players(2), stake=5)["status"] == "finished"
    for path in ("/", "/docs", "/static/pages/lobby.js", "/static/swagger-ui-bundle.js"):
        assert server.get(path).status == 200
