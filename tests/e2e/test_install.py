"""The full and the light install, built from a copy of the source and run outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.support.tools import ROOT, need

UV = [sys.executable, "-m", "uv", "--quiet"]
SERVER_PACKAGES = {
    *("api", "projections", "ceelo_es/application", "ceelo_es/store"),
    *("eventsourcing", "flask", "marshmallow", "uvicorn"),
}
CLIENT_PROGRAM = """
import sys
from ceelo_es.client import Client
ada, ben = (Client(sys.argv[1]).register(name) for name in ("Ada", "Ben"))
feed = ben.feed(socket=True)
match = ada.start(ben.join(ada.create("ny", stake=5, sealed=True)))
while match.mover:
    match = (ada if match.mover.player == ada.id else ben).move(match)
print(next(feed).items[0].says, ada.verify(match), sys.modules["ceelo_es"].__file__)
"""


class Environment:
    """A new virtual environment, used from a folder that has the user's own `api` package."""

    def __init__(self, folder):
        self.folder, self.venv = folder, folder / "venv"
        self.python = self.venv / "bin/python"
        subprocess.run([*UV, "venv", "--python", sys.executable, self.venv], check=True)
        (self.site_packages,) = self.venv.glob("lib/*/site-packages")
        (folder / "api").mkdir()
        (folder / "api/__init__.py").write_text("OWNER = 'the user'")

    def install(self, requirement):
        pins = ["--constraint", ROOT / ".ci/pins.txt"]
        command = [*UV, "pip", "install", "--python", self.python, *pins, requirement]
        subprocess.run(command, check=True)

    def pip(self, *arguments):
        command = [sys.executable, "-m", "pip", "--quiet", "--python", self.python, *arguments]
        subprocess.run(command, check=True, cwd=self.folder)

    def server_packages(self):
        return {name for name in SERVER_PACKAGES if (self.site_packages / name).exists()}

    def run(self, program, *arguments, status=0):
        result = subprocess.run(
            [self.venv / "bin" / program, *arguments],
            input="\n" * 300,
            capture_output=True,
            text=True,
            cwd=self.folder,
            env={"XDG_CONFIG_HOME": str(self.folder / "settings")},
        )
        assert result.returncode == status, result
        return result.stdout + result.stderr

    def check_plays_on(self, server):
        assert "Verified" in self.run("ceelo", "play", server.url, "--name", "Cy")
        output = self.run("python", "-c", CLIENT_PROGRAM, server.url)
        for expected in ("Ben takes seat 1", "every player signature", str(self.site_packages)):
            assert expected in output


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """What to give an installer, by install and source."""
    folder = tmp_path_factory.mktemp("packages")
    source = folder / "source"
    not_source = (".*", "__pycache__", "build", "ceelo-data", "dist", "node_modules", "tests")
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(*not_source))
    git = [need("git"), "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in ("init -q", "add .", "commit -q --no-gpg-sign -m copy"):
        subprocess.run([*git, *words.split()], cwd=source, check=True)

    def build_wheel(project, output):
        # With no --wheel flag, `build` makes an sdist and then builds the wheel from that.
        build = [sys.executable, "-m", "build", "--installer", "uv", "--outdir", output]
        subprocess.run(build, cwd=project, check=True)
        (wheel,) = output.glob("*.whl")
        return wheel

    url = f"ceelo-es @ git+{source.as_uri()}"
    return {
        ("full", "wheel"): build_wheel(source, folder / "full"),
        ("full", "git"): url,
        ("light", "wheel"): build_wheel(source / "ceelo_es", folder / "light"),
        ("light", "git"): f"{url}#subdirectory=ceelo_es",
    }


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_full_install_serves_and_plays(packages, environment, serve, source):
    environment.install(packages["full", source])
    server = serve(command=[environment.venv / "bin/ceelo"], cwd=environment.folder, env={})
    for path in ("/", "/docs", "/static/pages/play.js", "/static/swagger-ui-bundle.js"):
        assert server.get(path).status == 200
    environment.check_plays_on(server)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_light_install_plays_and_checks_without_the_server(
    packages, environment, serve, source
):
    server = serve()
    environment.install(packages["light", source])
    assert environment.server_packages() == set()
    assert (environment.site_packages / "ceelo_es/py.typed").exists()
    own_api = "import ceelo_es.client, api; print(api.OWNER)"
    assert environment.run("python", "-c", own_api) == "the user\n"
    environment.check_plays_on(server)

    match = server.play(server.players(2), stake=5)
    bundle = server.get(f"/v1/matches/{match['id']}/bundle").body
    (environment.folder / "bundle.json").write_bytes(bundle)
    key = ["--key", server.get("/v1/log/key").text]
    for arguments in (
        ["verify", "bundle.json"],
        ["monitor", server.url, "--state", "state", "--token", server.auditor.token],
        ["verify", "state/log.jsonl"],
        ["compare", "bundle.json", "state/checkpoint", "--url", server.url],
    ):
        assert environment.run("ceelo", *arguments, *key).startswith("OK.")
    assert "Verified" in environment.run("ceelo", "replay", match["id"], "--url", server.url)
    assert "only in the full install" in environment.run("ceelo", "serve", status=2)


def test_each_install_replaces_the_other_and_leaves_no_file_behind(packages, environment):
    environment.install(packages["full", "wheel"])

    environment.pip("install", "--no-index", "--no-compile", packages["light", "wheel"])
    assert not environment.server_packages() & {"api", "projections", "ceelo_es/store"}
    assert "only in the full install" in environment.run("ceelo", "serve", "--help", status=2)

    environment.pip("install", "--no-index", "--no-compile", packages["full", "wheel"])
    assert "The books balance" in environment.run("ceelo", "simulate", "--matches", "1")

    environment.pip("uninstall", "--yes", "ceelo-es")
    assert list(environment.site_packages.glob("ceelo*")) == []
    assert not (environment.venv / "bin/ceelo").exists()
