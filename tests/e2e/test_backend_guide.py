"""The whole example of the guide to using Ceelo as a game's backend, as it is written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.client import HttpApi, User
from tests.support.docs import blocks
from tests.support.oidc_stub import CLIENT_ID
from tests.support.tools import environment_of, eventually, free_port, is_listened_on

PAGE = "docs/guides/backend.md"
JSON = {"Content_Type": "application/json"}


@pytest.mark.quick
def test_the_example_is_short():
    assert 0 < blocks(PAGE, "python").count("\n") <= 60


@pytest.fixture
def game(serve, provider, tmp_path):
    """Yields Ceelo, the game's own server, and the file that has the notifications."""
    server = serve(None, "--oidc", f"{provider.issuer}={CLIENT_ID}", rate_limit=1200)
    port, output = free_port(), tmp_path / "output"
    (tmp_path / "game.py").write_text(blocks(PAGE, "python"))
    script = blocks(PAGE, "bash").replace("5000", str(port)).replace("\nflask", "\nexec flask")
    variables = environment_of(server.location) | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "CEELO_DATA": str(server.location.data),
        "GAME_CEELO_URL": server.url,
    }
    with output.open("w") as out:
        process = subprocess.Popen(
            ["bash", "-ec", script], cwd=tmp_path, env=os.environ | variables, stdout=out
        )
    try:
        eventually(lambda: is_listened_on(port) or process.poll() is not None, 120)
        yield server, HttpApi(None, port), output
    finally:
        process.kill()
        process.wait()


def test_two_users_sign_in_and_play_each_turn_that_they_are_told_of(game, provider):
    server, app, output = game
    users = {}
    for name in ("Ada", "Ben"):
        body = {"id_token": provider.id_token(name), "name": name}
        token = app.post("/sign-in", body=body, **JSON).ok()["token"]
        user = users[token.partition(".")[0]] = User("", name, token)
        match = {"id": app.post("/play", user).ok()["match"]}

    def notifications():
        return re.findall(r"To (\S+): roll in (\S+) by (\S+)\n", output.read_text())

    played = 0
    while turn := (state := server.state(match))["turn"]:
        player, id, deadline = eventually(lambda played=played: notifications()[played:])[0]
        assert (id, deadline) == (match["id"], turn["deadline"])
        (other,) = users.keys() - {player}
        assert app.post(f"/matches/{id}/roll", users[other]).json["code"] == "not_your_turn"
        app.post(f"/matches/{id}/roll", users[player]).ok()
        played += 1
    assert (state["status"], state["options"]["max_throws"]) == ("finished", 3)
    assert app.post("/play").status == 401
    assert app.post("/hooks", body={"type": "TurnBegan"}, **JSON).status == 401
    assert len(notifications()) == played > 1
