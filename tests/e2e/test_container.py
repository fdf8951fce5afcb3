"""The real image, run alone and as the services of compose.yaml.

The image takes about a minute to build, so one test has all the checks that need it.
"""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support.containers import ContainerServer, Image, output_of
from tests.support.postgres import Cluster
from tests.support.server import CEELO
from tests.support.tools import PACKAGES, ROOT, eventually, fast_temporary_folder, missing, need

USER_ID = 10001
# A user's clone may have these, and none of them may reach the image.
LEFT_IN_A_CLONE = (
    *("secrets/database-url", "ceelo-data/dice.key", ".venv/marker", "ceelo.backup", ".env"),
    *("api/dice.key", "api/ceelo-data/checkpoint", "ceelo_es/ceelo.sqlite-wal"),
)


def compose_config(folder, **variables):
    command = [need("docker-compose"), "--profile", "tools", "config", "--format", "json"]
    return json.loads(output_of(command, cwd=folder, env=os.environ | variables))


class Project:
    """Runs a service of compose.yaml with its command, user, variables, secrets and volumes.

    The tests' own PostgreSQL stands in for the service `postgres`.
    """

    def __init__(self, image, folder, cluster):
        self.image, self.folder, self.cluster = image, folder, cluster
        self.config = compose_config(folder)

    def options(self, name):
        service = self.config["services"][name]
        variables = service.get("environment", {})
        variables = variables | {"PGHOSTADDR": "127.0.0.1", "PGPORT": self.cluster.port}
        options = [f"--env={name}={value}" for name, value in variables.items()]
        for secret in service.get("secrets", ()):
            file = self.config["secrets"][secret["source"]]["file"]
            options.append(f"--volume={file}:{secret['target']}:ro")
        options += [f"--volume={self._mount(volume)}" for volume in service["volumes"]]
        options += [f"--cap-drop={capability}" for capability in service.get("cap_drop", ())]
        return [*options, *([f"--user={service['user']}"] if "user" in service else [])]

    def _mount(self, volume):
        source, target = volume["source"], volume["target"]
        if volume["type"] == "volume":
            return self.image.new_volume(self.folder / f"volume-{source}", target)
        Path(source).mkdir(exist_ok=True)
        return f"{source}:{target}"

    def run(self, name, *arguments, status=0, stdin=b""):
        entrypoint = self.config["services"][name].get("entrypoint")
        command = [
            word.replace("$$", "$") for word in entrypoint or self.image.config["Entrypoint"]
        ]
        ran = self.image.run(self.options(name), [*command, *arguments], stdin)
        assert ran.returncode == status, ran
        return ran

    def start_postgres(self):
        """Makes an empty database, which needs the password that the service is given."""
        service = self.config["services"]["postgres"]
        user, file = (service["environment"][f"POSTGRES_{it}"] for it in ("USER", "PASSWORD_FILE"))
        (secret,) = (it["source"] for it in service["secrets"] if it["target"] == file)
        password = Path(self.config["secrets"][secret]["file"]).read_text().strip()
        rules = f"host {user} all all scram-sha-256\nhost all all all trust\n"
        (self.cluster.folder / "data/pg_hba.conf").write_text(rules)
        for sql in (
            "SELECT pg_reload_conf()",
            f"ALTER ROLE {user} PASSWORD '{password}'",
            f"CREATE DATABASE {user}",
        ):
            self.cluster.run(self.cluster.url("postgres"), sql)

    def delete_volumes(self):
        shutil.rmtree(self.folder / "volume-data")
        self.cluster.run(self.cluster.url("postgres"), "DROP DATABASE ceelo WITH (FORCE)")


@pytest.fixture
def folder():
    """Unlike `tmp_path`, it is deleted after a failure too, because it holds gigabytes."""
    if os.geteuid() != 0:
        missing("root's right to mount")
    with tempfile.TemporaryDirectory(prefix="ceelo-image-", dir=fast_temporary_folder()) as name:
        yield Path(name)


@pytest.fixture
def clone(folder):
    for package in (*PACKAGES, ".ci"):
        ignore = shutil.ignore_patterns("node_modules")
        shutil.copytree(ROOT / package, folder / "clone" / package, ignore=ignore)
    for name in ("Dockerfile", ".dockerignore", "compose.yaml", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder / "clone")
    return folder / "clone"


@pytest.fixture
def image(folder, clone):
    context = shutil.copytree(clone, folder / "context")
    for name in LEFT_IN_A_CLONE:
        (context / name).parent.mkdir(exist_ok=True)
        (context / name).write_text("secret")
    return Image(folder, context)


@pytest.fixture
def launch(image, tmp_path):
    launched = []

    def launch_(options):
        launched.append(ContainerServer(image, options, tmp_path))
        return launched[-1]

    yield launch_
    for server in launched:
        server.kill()


def test_the_image_alone_and_with_compose(image, launch, folder, clone):
    check_contents(image, folder / "context")
    check_alone_on_sqlite(image, launch, folder)
    with Cluster() as cluster:
        project = Project(image, clone, cluster)
        player = check_replicas_share_secrets(project, launch)
        check_rotation(project, launch)
        check_restore_after_deleting_the_volumes(project, launch, player)


def check_contents(image, context):
    admitted = image.files_admitted_from(context)
    assert ("pyproject.toml" in admitted, admitted & set(LEFT_IN_A_CLONE)) == (True, set())
    pins = {line.split()[0] for line in (ROOT / ".ci/pins.txt").read_text().splitlines()}
    frozen = image.run([], ["pip", "freeze", "--exclude", "ceelo-es"]).stdout.decode()
    installed = set(frozen.lower().replace("_", "-").split())
    assert (len(installed) > 30, installed - pins) == (True, set())
    assert "CEELO_HOST=0.0.0.0" in image.config["Env"]


def check_alone_on_sqlite(image, launch, folder):
    volumes = [image.new_volume(folder / path[1:], path) for path in image.config["Volumes"]]
    options = [f"--volume={volume}" for volume in volumes]
    server = launch(options).wait_until_up()
    assert (set(server.main_process().uids()), server.health_check()) == ({USER_ID}, 0)
    assert server.get("/", Accept="text/html").status == 200
    match = server.start(users := server.players(2))
    assert (server.stop(), server.health_check()) == (0, 1)
    (kept,) = (folder / "state/ceelo").iterdir()
    assert kept.read_text() == (folder / "data/checkpoint").read_text()

    server = launch(options).wait_until_up()
    assert server.finish(match, users)["status"] == "finished"
    assert server.stop() == 0


def check_replicas_share_secrets(project, launch):
    project.run("setup")
    secrets = [Path(it["file"]) for it in project.config["secrets"].values()]
    texts = [file.read_text() for file in secrets]
    assert b"never overwritten" in project.run("setup", status=2).stderr
    assert [file.read_text() for file in secrets] == texts
    assert {(file.stat().st_uid, file.stat().st_mode & 0o77) for file in secrets} == {(USER_ID, 0)}

    project.start_postgres()
    one, two = (launch(project.options("ceelo")) for _ in range(2))
    match = one.wait_until_up().start(users := one.players(2))
    assert two.wait_until_up().finish(match, users)["status"] == "finished"
    assert one.get("/v1/log/checkpoint").text == two.get("/v1/log/checkpoint").text
    assert project.run("ceelo", "token", "operator", "--name", "Olu").stdout
    assert (one.stop(), two.stop()) == (0, 0)

    logs = one.log.read_text() + two.log.read_text()
    assert logs.count("Creating a new store") == 1
    assert [text for text in texts if text.split()[-1] in logs] == []
    assert os.listdir(project.folder / "volume-data") == ["checkpoint"]
    return users[0]


def check_rotation(project, launch):
    server = launch(project.options("ceelo")).wait_until_up()
    refused = project.run("ceelo", "keys", "rotate", "signing", status=2)
    assert (b"a writable copy" in refused.stderr, server.health_check()) == (True, 0)
    said = project.run("admin", "keys", "rotate", "signing").stdout.decode()
    # The mount of a single file goes on showing the file that was replaced.
    assert (server.get("/healthz").refusal, server.health_check()) == ((503, "keys_outdated"), 1)
    assert server.stop() == 0
    server = launch(project.options("ceelo")).wait_until_up()
    assert server.get("/v1/log/key").text in said
    assert server.stop() == 0


def check_restore_after_deleting_the_volumes(project, launch, player):
    backup = project.run("admin", "backup", "-").stdout
    project.delete_volumes()
    project.start_postgres()
    assert (
        b"never sign two histories"
        in project.run("ceelo", "serve", "--host", "127.0.0.1", "--port", "0", status=2).stderr
    )

    keys = project.folder / "secrets/keys"
    keys.rename(keys.with_name("old-keys"))
    output_of(["install", "-d", "-o", str(USER_ID), "-m", "700", keys])
    project.run("admin", "restore", "-", stdin=backup)
    server = launch(project.options("ceelo")).wait_until_up()
    assert server.get("/v1/me", player).ok()["name"] == player.name
    assert server.stop() == 0


def open_if_read(pipe):
    with suppress(OSError):
        return open(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "w")


def test_a_containers_first_process_can_be_stopped_while_it_starts(folder):
    os.mkfifo(policy := folder / "policy")
    serve = [*CEELO, "serve", "--data", folder / "data", "--port", "0", "--policy", policy]
    command = [need("unshare"), "--pid", "--kill-child", *serve]
    process = subprocess.Popen(command, stderr=subprocess.PIPE)
    try:
        with eventually(lambda: open_if_read(policy), 120):  # The server waits for its policy.
            (first,) = psutil.Process(process.pid).children()
            first.terminate()
            assert process.communicate(timeout=60)[1].strip() == b"Aborted."
    finally:
        process.kill()


def test_compose_publishes_only_on_loopback_and_can_run_replicas():
    def published(config):
        services = config["services"].values()
        return [(it["host_ip"], it["published"]) for s in services for it in s.get("ports", ())]

    assert published(compose_config(ROOT, CEELO_PORTS="")) == [("127.0.0.1", "8000")]
    scaled = compose_config(ROOT, CEELO_REPLICAS="3", CEELO_PORTS="8000-8002")
    assert published(scaled) == [("127.0.0.1", "8000-8002")]
    assert scaled["services"]["ceelo"]["deploy"]["replicas"] == 3
