"""The package, installed and run outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.support.tools import ROOT, need

NOT_SOURCE = ("__pycache__", "ceelo-data", "build", "node_modules")
CLIENT = """
import sys
from ceelo_es.client import Client
ada, ben = (Client(sys.argv[1]).register(name) for name in ("Ada", "Ben"))
news = ben.feed(socket=True)
match = ada.start(ben.join(ada.create("ny", stake=5, sealed=True)))
while match.mover:
    match = (ada if match.mover.player == ada.id else ben).move(match)
print(next(news).items[0].says, ada.verify(match), sys.modules["ceelo_es"].__file__)
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_it_serves_plays_and_is_a_client(serve, tmp_path, source):
    copy, venv = tmp_path / "copy", tmp_path / "venv"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", *NOT_SOURCE))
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

    def run(program, *arguments):
        env = {"XDG_CONFIG_HOME": str(tmp_path / "settings")}
        command = [venv / "bin" / program, *arguments]
        return subprocess.check_output(command, input="\n" * 300, text=True, cwd=tmp_path, env=env)

    assert "Verified" in run("ceelo", "play", server.url, "--name", "Cy")
    said = run("python", "-c", CLIENT, server.url)
    assert all(it in said for it in ("Ben takes seat 1", "every signature", str(venv)))
