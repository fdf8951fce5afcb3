"""The JavaScript client, packed and installed in an empty project."""

import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from itertools import count
from pathlib import Path

import pytest

from ceelo_es import __version__
from docs.generator.javascript_types import PACKAGE, write_api_types, write_declarations
from tests.support.client import User
from tests.support.docs import blocks
from tests.support.forks import copy_of
from tests.support.server import Server
from tests.support.stub_server import passing_to
from tests.support.tools import ROOT, ceelo, need

PROGRAMS = Path(__file__).with_name("javascript")
TSC = ROOT / ".ci/pages/node_modules/.bin/tsc"


def run(*command, cwd, **variables):
    env = os.environ | {"XDG_CONFIG_HOME": str(cwd / "settings"), **variables}
    ran = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=300)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, npm = tmp_path_factory.mktemp("project"), need("npm")
    (folder / "package.json").write_text('{"type": "module"}')
    tarball = run(npm, "pack", "--offline", PACKAGE, cwd=folder).strip()
    run(npm, "install", "--offline", "--no-audit", f"./{tarball}", cwd=folder)
    shutil.copytree(PROGRAMS, folder, dirs_exist_ok=True)
    return folder


def compile_strictly(project, *arguments):
    return run(
        need(TSC),
        "--strict",
        "--module",
        "nodenext",
        "--skipDefaultLibCheck",
        *arguments,
        cwd=project,
    )


@pytest.mark.quick
def test_the_package_has_the_servers_version_and_no_dependency():
    package = json.loads((PACKAGE / "package.json").read_text())
    # npm writes 1.2.0.dev0 as 1.2.0-dev0.
    assert package["version"] == re.sub(r"\.?([a-z]+\d+)$", r"-\1", __version__)
    assert [name for name in package if "dependencies" in name.lower()] == []


def test_the_generated_types_are_up_to_date(tmp_path):
    def contents(folder):
        return {it.relative_to(folder): it.read_text() for it in folder.rglob("*.d.ts")}

    need(TSC)
    write_api_types(tmp_path / "openapi.d.ts")
    write_declarations(tmp_path / "types")
    # Comparing in a list spares pytest a diff of half a megabyte.
    are_current = [
        (tmp_path / "openapi.d.ts").read_text() == (PACKAGE / "api/openapi.d.ts").read_text(),
        contents(tmp_path / "types") == contents(PACKAGE / "types"),
    ]
    assert are_current == [True, True], "Run `make reference`."


def test_a_wrong_program_fails_to_compile(project):
    # This also shows that the types need no DOM.
    node_types = ["--lib", "es2022", "--types", "node", "--typeRoots", TSC.parents[1] / "@types"]
    compile_strictly(project, "--noEmit", *node_types, "types.ts")


class LossyProxy:
    """Passes on every request. It loses each command's first reply, and every third read's."""

    def __init__(self, server):
        self.server, self.reads = server, count(1)
        self.replies_by_key, self.lost_reads = defaultdict(list), []

    def __call__(self, request):
        def lose_or_pass(path, body):
            if key := request.headers["Idempotency-Key"]:
                self.replies_by_key[key].append(body)
                if len(self.replies_by_key[key]) == 1:
                    raise ConnectionAbortedError
            elif next(self.reads) % 3 == 0:
                self.lost_reads.append((path, body))
                raise ConnectionAbortedError
            return body

        passing_to(self.server, lose_or_pass)(request)


def test_a_strict_program_plays_both_kinds_of_match_through_lost_replies(
    project, serve, stub_server
):
    code = re.sub(r'//.*|".*?"', "", (PROGRAMS / "play.ts").read_text())
    assert re.findall(r"\bas\b|\bany\b|!|@ts-|[=(,] *<", code) == []
    compile_strictly(project, "play.ts")
    server = serve()
    proxy = LossyProxy(server)
    start = f"import('./play.js').then(({{ main }}) => main('{stub_server(proxy).url}'))"
    saw = json.loads(run("node", "--eval", start, cwd=project))

    # Each command ran, lost its reply, and got the same reply when it was retried.
    replies = proxy.replies_by_key.values()
    assert len(replies) > 20
    assert [it for it in replies if len(it) < 2 or len(set(it)) > 1] == []
    transfers = server.all("/v1/audit/ledger?kind=transfer", server.auditor)
    assert [it["amount"] for it in transfers] == [1, 2, 3, 4, 5]
    ben = User(saw["ben"]["id"], "Ben", saw["ben"]["token"])
    matches = server.all(f"/v1/matches?player={ben.id}", ben)
    assert [(it["status"], it["options"]["sealed"]) for it in matches] == [
        ("finished", True),
        ("finished", False),
    ]
    for match in saw["matches"]:
        events = server.all(f"/v1/matches/{match['id']}/events", ben)
        throws = [it["version"] for it in events if it["type"] == "DiceRolled"]
        assert (match["events"], match["dice"]) == (events, {"checked": len(throws), "waiting": 0})
        assert match["forged"].startswith(f"Version {throws[0]}: the seeds give")
        assert "clock" not in {it["actor"] for it in events}
    assert "LinkRevealed" in {it["type"] for it in saw["matches"][1]["events"]}

    assert any("/feed" in path and json.loads(body)["items"] for path, body in proxy.lost_reads)
    assert any("cursor=" in path for path, _ in proxy.lost_reads)
    assert saw["feed"] == server.feed(ben)
    assert len(list((project / "settings/ceelo/vault").glob(f"{ben.id}.*"))) == 2
    assert ceelo("audit", at=server.location).status == 0


def test_both_feeds_survive_a_killed_server_and_report_a_restore(project, serve):
    server = serve()
    ada, ben = server.players(2)
    restored = Server(copy_of(server, resume=False))
    restored.port = server.port
    restored.arguments += ["--port", str(server.port)]
    now = server.get("/v1/me/feed", ada).ok()["after"]
    commands = [
        ["node", "follow.js", server.url, ada.token, "poll"],
        ["node", "--experimental-websocket", "follow.js", server.url, ada.token, "socket"],
    ]
    followers = [
        subprocess.Popen(it, cwd=project, stdout=subprocess.PIPE, text=True) for it in commands
    ]

    def next_lines(count):
        return [[it.stdout.readline().strip() for _ in range(count)] for it in followers]

    try:
        assert next_lines(1) == [["following"]] * 2
        server.pay(ben, ada, 1).ok()
        before = next_lines(1)
        server.kill()
        server.run()
        for amount in range(2, 6):
            server.pay(ben, ada, amount).ok()
        heard = [first + rest for first, rest in zip(before, next_lines(4), strict=True)]
        assert heard == [[str(it["position"]) for it in server.feed(ada, now)]] * 2
        server.kill()
        restored.run()
        assert [it.communicate(timeout=60)[0] for it in followers] == ["history_changed\n"] * 2
    finally:
        restored.kill()
        for follower in followers:
            follower.kill()
            follower.communicate()


def test_the_dice_of_a_round_that_a_restore_cancelled_are_checked(project, serve):
    server = serve()
    match = server.step(server.start(users := server.players(3), "pot", stake=5), users)
    restored = serve(copy_of(server, resume=False))
    program = (
        f"import('ceelo-client').then(({{ Client }}) => new Client('{restored.url}')"
        f".checkDice('{match['id']}')).then(console.log)"
    )
    assert restored.state(match)["status"] == "cancelled"
    assert run("node", "--eval", program, cwd=project) == "{ checked: 1, waiting: 0 }\n"


def test_retries_and_the_vault(project):
    run("node", "--test", "retries.test.js", "vault.test.js", cwd=project)


def test_clubs_and_a_cheating_server(project, serve):
    server = serve()
    club = server.staff("club", "Chat").token
    run("node", "--test", "server.test.js", cwd=project, CEELO_URL=server.url, CEELO_CLUB=club)


def test_the_guides_program_compiles_and_plays(project, serve):
    server = serve()
    program = blocks("docs/guides/javascript.md", "js")
    (project / "guide.mjs").write_text(program.replace("http://127.0.0.1:8000", server.url))
    compile_strictly(project, "--noEmit", "--allowJs", "--checkJs", "--skipLibCheck", "guide.mjs")
    said = run("node", "guide.mjs", cwd=project)
    (match,) = server.all("/v1/matches")
    assert (match["status"], match["options"]["sealed"]) == ("finished", True)
    assert re.search(r"The match is over\..*\nChecked [1-9]\d* throws\.\n", said, re.DOTALL)


def test_the_readmes_program_plays(project, serve):
    program = blocks("api/web/client/README.md", "js")
    (project / "readme.mjs").write_text(program.replace("http://127.0.0.1:8000", serve().url))
    assert re.fullmatch(
        r"{ checked: [1-9]\d*, waiting: 0 }\n", run("node", "readme.mjs", cwd=project)
    )
