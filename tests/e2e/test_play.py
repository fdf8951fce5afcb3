"""`ceelo play`."""

import json
import os
import pty
import re
import signal
import subprocess

import pytest

from ceelo_es.store.location import Location
from tests.support import tournaments
from tests.support.server import CEELO
from tests.support.tools import eventually, free_port

ENTERS = "\n" * 300


def hear_ctrl_c():
    """A suite that runs in the background ignores it, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def play(server, tmp_path):
    def start(*arguments, url=None, stdin=subprocess.PIPE):
        command = [*CEELO, "play", url or server.url, *map(str, arguments)]
        env = os.environ | {"XDG_CONFIG_HOME": str(tmp_path / "settings")}
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, env=env, text=True, preexec_fn=hear_ctrl_c, **pipes)

    return start


def finished(process, typed=ENTERS, status=0):
    said = process.communicate(typed, timeout=120)[0]
    assert (process.returncode, "Traceback" in said) == (status, False), said
    return said


def test_it_asks_for_a_name_once_keeps_it_private_and_plays_each_game(server, play, tmp_path):
    server.register("Taken")
    said = finished(play(), f"Taken\nAda\n{ENTERS}")
    assert "That name is taken" in said
    file = tmp_path / "settings/ceelo/sign-ins.json"
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert json.loads(file.read_text())[server.url] not in said
    for rules in ("street", "pot"):
        said = finished(play("--rules", rules, "--seats", 3), f"lots\n99999\n{ENTERS}")
        match = server.all("/v1/matches")[0]
        steps = server.get(f"/v1/matches/{match['id']}/replay").ok()["steps"]
        assert re.search(".*".join(re.escape(it["says"]) for it in steps[1:]), said, re.DOTALL)
        assert (match["rules"], "You are Ada" in said, "Verified" in said) == (rules, True, True)


def test_it_plays_a_preset_with_options_and_shows_the_house_rules_first(server, play):
    house_rules = (
        "--preset",
        "chinchiro",
        "--option",
        "payouts.trips=4",
        "--option",
        "ranked=true",
    )
    said = finished(play("--name", "Ada", *house_rules))
    assert re.search(r"The terms of Ceelo NY: .* House rules: .*trips pay x4", said)
    assert ("throw 1 of 3" in said, "Verified" in said) == (True, True)
    (match,) = server.all("/v1/matches")
    assert (match["options"]["ranked"], match["options"]["buy_in"]) == (True, 150)


@pytest.mark.parametrize(
    ("mistake", "says"),
    [
        (("--rules", "craps"), "no game craps. It has ny, street and pot."),
        (("--option", "bots=0"), "You cannot set bots in ny."),
        (("--option", "max_throws=11"), "max_throws: Must be a whole number from 1 to 10."),
        (("--rules", "pot", "--preset", "chinchiro"), "Not a preset of pot"),
    ],
)
def test_a_mistake_in_the_terms_is_named_before_anything_is_paid(server, play, mistake, says):
    assert says in finished(play("--name", "Ada", *mistake), status=2)
    assert server.all("/v1/matches") == []


def test_two_terminals_meet_by_quick_match(server, play, tmp_path):
    players = [play("--quick", "--name", it, "--sign-in", tmp_path / it) for it in ("Ada", "Ben")]
    for process in players:
        print(ENTERS, file=process.stdin, flush=True)
    assert all("Verified" in finished(process, "") for process in players)
    assert [match["status"] for match in server.all("/v1/matches")] == ["finished"]


@pytest.mark.parametrize("ending", ["a closed terminal", "SIGTERM"])
def test_a_table_that_is_waiting_is_left_when_the_program_is_ended(server, tmp_path, ending):
    terminal, its_end = pty.openpty()
    command = [*CEELO, "play", server.url, "--quick", "--name", "Ada", "--sign-in", tmp_path / "a"]
    process = subprocess.Popen(
        command, preexec_fn=lambda: os.login_tty(its_end), pass_fds=[its_end]
    )
    os.close(its_end)
    said = b""
    while b"Waiting for players" not in said:
        said += os.read(terminal, 1000)
    if ending == "SIGTERM":
        process.terminate()
        process.wait(30)
    os.close(terminal)
    process.wait(30)
    assert [match["status"] for match in server.all("/v1/matches")] == ["cancelled"]


def test_two_terminals_play_a_pairing_and_are_sent_to_the_bracket(server, play, tmp_path):
    users = server.players(2)
    cup = tournaments.act(server, tournaments.opened(server, users), "start", users[0]).ok()
    (match,) = eventually(lambda: tournaments.state(server, cup)["stages"][0][0]["matches"])
    players = [
        play("--match", match, "--token", u.token, "--sign-in", tmp_path / u.id) for u in users
    ]
    for process in players:
        print(ENTERS, file=process.stdin, flush=True)
    for said in (finished(process, "") for process in players):
        assert f"{server.url}/tournaments/{cup['id']}" in said
        assert "broke even" not in said


def test_two_terminals_play_a_sealed_match_and_one_is_killed_on_the_way(server, play, tmp_path):
    host = play("--sealed", "--rules", "street", "--rounds", 3, "--name", "Ada")
    id = eventually(lambda: re.search(r"--match (\S+)", host.stdout.readline()))[1]
    print(ENTERS, file=host.stdin, flush=True)
    guest = ("--sealed", "--match", id, "--name", "Ben", "--sign-in", tmp_path / "ben/sign-in")
    first = play(*guest)
    eventually(lambda: "may forfeit one round" in first.stdout.readline())
    eventually(lambda: "Round 1" in first.stdout.readline())
    first.kill()
    first.communicate()
    for said in (finished(play(*guest)), finished(host, "")):
        assert ("has their signature" in said, "forfeits" in said) == (True, False), said
    plain = server.create(server.register())["id"]
    assert "not sealed" in finished(play("--sealed", "--match", plain), status=2)
    assert "never sealed" in finished(play("--sealed", "--quick"), status=2)


def test_a_prompt_that_nobody_answers_forfeits_no_round(server, play):
    ben = server.register("Ben")
    match = server.create(ben, "pot", stake=5, rounds=2, turn_seconds=3, sealed=True)
    idle = play("--match", match["id"], "--name", "Ada")
    eventually(lambda: len(server.state(match)["seats"]) == 2)
    server.sit(match, "start", ben).ok()

    def ben_plays_to_the_end():
        state = server.state(match)
        if state["turn"] and state["turn"]["seat"] == 0:
            server.step(state, [ben])
        return state["ended"]

    eventually(ben_plays_to_the_end, 120)
    said = finished(idle)
    assert ("The clock" in said, "forfeits" in said, "Verified" in said) == (True, False, True), (
        said
    )


@pytest.mark.parametrize(("answer", "seats"), [("n", 1), ("", 2)])
def test_at_a_terminal_it_shows_the_terms_and_asks_before_it_pays(server, play, answer, seats):
    asked = {"buy_in": 7000, "turn_seconds": 1, "banker_ace": "loses", "sealed": True}
    match = server.create(host := server.register(), "street", **asked)
    keyboard, terminal = pty.openpty()
    guest = play("--match", match["id"], "--name", "Ada", stdin=terminal)
    terms = eventually(lambda: re.match("The terms of .*", guest.stdout.readline()))[0]
    assert terms.endswith(
        "a buy-in of 7,000, 1 second a turn. House rules: the banker's pair and a one loses."
    )
    assert len(server.state(match)["seats"]) == 1
    os.write(keyboard, f"{answer}\n".encode())
    eventually(lambda: guest.poll() is not None or len(server.state(match)["seats"]) == 2)
    assert len(server.act(match, "leave", host).ok()["match"]["seats"]) == seats
    finished(guest, None)
    os.close(keyboard), os.close(terminal)


def test_a_sign_in_link_never_replaces_a_secret(server, play, tmp_path):
    link = f"{server.url}/#code={server.register().token}&secret="
    assert "Verified" in finished(play("--token", link + "ab" * 32))
    assert "another secret" in finished(play("--token", link + "cd" * 32), status=2)
    assert "not complete" in finished(play("--token", link + "ab" * 31), status=2)


def test_ctrl_c_leaves_an_open_table_and_a_match_in_play_can_be_gone_back_to(server, play):
    waiting = play("--quick", "--name", "Ada")
    eventually(lambda: "Waiting for players" in waiting.stdout.readline())
    waiting.send_signal(signal.SIGINT)
    assert "any buy-in is refunded" in finished(waiting, "", 130)
    assert server.all("/v1/matches")[0]["status"] == "cancelled"
    id = re.search(r"--match (\S+)", finished(play(), "", 130))[1]
    assert "Verified" in finished(play("--match", id))


def test_it_names_what_is_wrong_and_loses_no_sign_in(server, play, tmp_path):
    ada, ben = server.players(2)
    file, notes = tmp_path / "mine", tmp_path / "notes"
    notes.write_text("my notes")
    assert f"You are {ada.name}" in finished(play("--token", ada.token, "--sign-in", file))
    for process, cause in [
        (play(url="dice.example"), "a scheme and a host"),
        (play(url=f"http://127.0.0.1:{free_port()}"), "No answer"),
        (play("--sign-in", notes), "not a valid sign-in file"),
        (play("--sign-in", notes / "below", "--name", "Cy"), "Cannot write"),
        (play("--sign-in", file, "--token", ben.token), "another player's token"),
        (play("--sign-in", file, "--token", "made.up"), "unknown"),
        (play("--sign-in", file, "--rounds", 4), "rounds: Must be 3, 5 or 7"),
        (play("--name", ada.name), "That name is taken"),
    ]:
        assert cause in finished(process, status=2)
    assert (notes.read_text(), len(server.all("/v1/players"))) == ("my notes", 2)
    server.post(f"/v1/players/{ada.id}/token", server.operator).ok()
    assert "no longer works" in finished(play("--sign-in", file), status=2)


def test_it_asks_for_a_join_code_or_takes_one(serve, tmp_path, play):
    url = serve(Location(tmp_path / "closed"), "--join-code", "blue dice").url
    said = finished(play(url=url), f"Ada\nred dice\nblue dice\n{ENTERS}")
    assert ("not this server's join code" in said, "Verified" in said) == (True, True)
    flags = ("--name", "Ben", "--sign-in", tmp_path / "ben", "--join-code")
    assert "not this server's join code" in finished(play(*flags, "red", url=url), status=2)
    assert "You are Ben" in finished(play(*flags, "blue dice", url=url))
