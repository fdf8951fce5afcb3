"""What mypy says about programs that use the client, as their author would run it."""

import os
import re
import subprocess
import sys

from tests.support.docs import blocks
from tests.support.tools import ROOT

OPENING = """\
from datetime import UTC, date, datetime
from typing import Any, assert_type
from ceelo_es.client import Case, Client, Dispute, Match, SideBet, TopUp
from ceelo_es.client.options import NyOptions
client = Client("http://127.0.0.1:8000")
match, dispute = client.match("id"), client.dispute("id")
"""
RIGHT = """\
assert_type(client.create("ny"), Match)
client.create(rules="ny", stake=1, preset="chinchiro", payouts={"trips": 3}, max_throws=None)
client.create("street", buy_in=500, banker_ace="loses", guests=[client.id], sealed=True)
client.create("pot", head_crack_wins=True, guests=(client.id,), rounds=int("4"))
client.quick_match("street", buy_in=500, ties="banker")
client.host("Cup", entry_fee=5, preset="chinchiro", payouts={"one_two_three": 2})
house_rules: NyOptions = {"ranked": True}
client.create("ny", **house_rules)
from_a_file: dict[str, Any] = {}
client.create("ny", **from_a_file)
client.create(client.games()["chuck"], an_option_of_that_game=1)
client.matches(rules="pot", status="open", since=date(2030, 1, 1), until=datetime.now(UTC))
assert_type(client.side_bet(match, 1, "trips", 10), SideBet)
client.take_offer(match, client.offers(match)[0], 10)
assert_type(client.top_up(), TopUp)
assert_type(dispute, Case)
assert_type(client.rule(dispute, "upheld", "Sorry.", compensation=5), Dispute)
assert_type(next(client.disputes(status="open", assignee="none")), Dispute)
"""
# Each has one mistake.
WRONG = """\
client.create("nyy", stak=1)
client.create("nyy", stake=1)
client.create("ny", stak=1)
client.create("ny", stake="1")
client.create("ny", buy_in=1)
client.create("ny", ties="draw")
client.create("ny", preset="chinchilla")
client.create("ny", payouts={"trip": 3})
client.create("ny", guests=client.id)
client.create("street")
client.create("pot", preset="chinchiro")
client.member("id").create("nyy")
client.quick_match("nyy", stake=1)
client.quick_match("ny", stak=1)
client.quick_match("ny", sealed=True)
client.quick_match("ny", auto_start=False)
client.host("Cup", entry_fe=5)
client.host("Cup", stake=5)
client.host("Cup", ties="draw")
client.matches(rules="nyy")
client.matches(statu="open")
client.tournaments(status="opened")
client.tournaments(rules="ny")
client.move(match, "10")
client.move(match, amoun=10)
client.side_bet(match, 1, "trip", 10)
client.side_bets(status="win")
client.disputes(subject="dice")
client.rule(dispute, "uphold", "Sorry.")
client.staff(role="player")
next(client.disputes()).evidence
client.follow_log(type="DiceRoled")
next(client.follow_log()).matches
"""
PAGES = ("guides/bot", "guides/chat-bot", "guides/sealed-matches", "reference/python")
FLAGS = ("--config-file=", "--follow-imports=silent", "--check-untyped-defs")


def test_mypy_passes_right_programs_and_finds_each_mistake(tmp_path):
    programs = {"right": OPENING + RIGHT, "wrong": OPENING + WRONG}
    for page in PAGES:
        programs[re.sub("[/-]", "_", page)] = blocks(f"docs/{page}.md", "python")
    assert all(programs.values())
    for name, text in programs.items():
        (tmp_path / f"{name}.py").write_text(text)
    ran = subprocess.run(
        [sys.executable, "-m", "mypy", *FLAGS, "."],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 1, ran
    errors = re.findall(r"^(\w+)\.py:(\d+): error: ", ran.stdout, re.MULTILINE)
    refused = {(name, programs[name].splitlines()[int(line) - 1]) for name, line in errors}
    assert refused == {("wrong", line) for line in WRONG.splitlines()}, ran.stdout
