"""The Python programs in the guides for client authors, as they are written."""

import os
import re
import subprocess
import sys

import pytest

from tests.support.docs import blocks
from tests.support.tools import eventually

BOT, CHAT = blocks("docs/guides/bot.md", "python"), blocks("docs/guides/chat-bot.md", "python")


@pytest.fixture
def run(tmp_path, capfd):
    running = []

    def run_(program, *arguments, **env):
        command = [sys.executable, "-c", program, *map(str, arguments)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        running.append(subprocess.Popen(command, cwd=tmp_path, env=os.environ | env, **pipes))
        return running[-1]

    yield run_
    for process in running:
        process.kill()
        process.communicate()
    assert "Traceback" not in capfd.readouterr().err  # One at exit leaves the status at 0.


@pytest.mark.quick
def test_each_is_short():
    assert (BOT.count("\n") <= 40, CHAT.count("\n") <= 50) == (True, True)


def test_two_bots_find_each_other_and_one_goes_on_after_a_restart(serve, run):
    server = serve(rate_limit=1200)
    first = run(BOT, server.url, "Botty", 25)
    eventually(lambda: len(server.all("/v1/matches?status=open")) == 10)
    first.kill()
    second = run(BOT, server.url, "Otto", 25)
    eventually(lambda: len(server.all("/v1/matches?status=playing")) == 10)
    for bot in (run(BOT, server.url, "Botty", 25), second):
        assert (bot.communicate(timeout=120)[0].count("verified"), bot.returncode) == (25, 0)
    assert [match["status"] for match in server.all("/v1/matches")] == ["finished"] * 25


def test_the_chat_bot_calls_turns_and_has_a_weekly_leaderboard(serve, run):
    server = serve(rate_limit=1200)
    server.play([server.register("Cy"), server.register("Dee")])
    chat = run(CHAT, server.url, CEELO_CLUB=server.staff("club", "Chat").token)

    def type_(*lines):
        print(*lines, sep="\n", file=chat.stdin, flush=True)

    type_("Cy: play")
    assert "That name is taken" in chat.stdout.readline()
    type_("Ada: play", "hello all", "Ben: play")
    while "The match is over" not in (line := chat.stdout.readline()):
        assert line
        if called := re.fullmatch(r"@(\w+): your turn\n", line):
            type_(f"{called[1]}: roll")
    type_("Ben: top")
    board = re.findall(r"#(\d) this week: (\w+)", chat.communicate(timeout=60)[0])
    assert (board[0][0], {name for _, name in board}) == ("1", {"Ada", "Ben"})


def test_a_stranger_cannot_make_the_chat_bot_mention_anyone(serve, run):
    server = serve(rate_limit=1200)
    club = server.staff("club", "Chat")
    kim, pest = server.member(club, "Kim"), server.register("everyone")
    chat = run(CHAT, server.url, CEELO_CLUB=club.token)
    print("Kim: roll", file=chat.stdin, flush=True)
    assert "not your turn" in chat.stdout.readline()
    cup = server.post("/v1/tournaments", pest, {"title": "@everyone", "guests": [kim.id]}).ok()
    server.post(f"/v1/tournaments/{cup['id']}/join", kim).ok()
    match, said = server.start([pest, kim]), ""
    while match["turn"]["seat"] != 0:
        match = server.step(match, [kim])
    server.pay(pest, kim, 77).ok()
    while "is paid 77" not in said:
        said += (line := chat.stdout.readline())
        assert line
    said += chat.communicate(timeout=60)[0]
    assert ("Kim enters" in said, "@everyone" in said) == (True, False)


def test_the_chat_bot_runs_a_cup(serve, run):
    server = serve(rate_limit=1200)
    chat = run(CHAT, server.url, CEELO_CLUB=server.staff("club", "Chat").token)

    def type_(*lines):
        print(*lines, sep="\n", file=chat.stdin, flush=True)

    type_("Ada: cup", "Ben: cup", "Cy: cup", "Ben: start", "Ada: start")
    said = []
    while "is the champion" not in (line := chat.stdout.readline()):
        assert line
        said.append(line)
        if called := re.fullmatch(r"@(\w+): your turn\n", line):
            type_(f"{called[1]}: roll")
        elif paired := re.search(r"(\w+) meets (\w+)", line):
            type_(*(f"{name}: sit" for name in paired.groups()))
    assert "@Ben: Only the host can start the tournament.\n" in said
    assert re.findall(r"wins a prize of (\d+)", "".join(said)) == ["113", "37"]


def test_a_sealed_match_is_played_and_verified(serve, run, tmp_path):
    server = serve()
    program = blocks("docs/guides/sealed-matches.md", "python")
    process = run(
        program.replace("http://127.0.0.1:8000", server.url), XDG_CONFIG_HOME=str(tmp_path)
    )
    assert ("3 reveals" in process.communicate(timeout=60)[0], process.returncode) == (True, 0)
    (match,) = server.all("/v1/matches")
    assert (match["status"], match["options"]["sealed"]) == ("finished", True)
