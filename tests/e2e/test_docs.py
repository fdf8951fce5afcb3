"""The docs' own commands, against a real server."""

import csv
import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest

from ceelo_es.limits import DEFAULT_PAGE_ROWS
from tests.support import scenes
from tests.support.client import mover
from tests.support.docs import blocks, run_shell_blocks
from tests.support.tools import environment_of, eventually, need


@pytest.fixture
def server(serve, request):
    """A test that asks for `location` runs on both engines."""
    on_both_engines = "location" in request.fixturenames
    return serve(request.getfixturevalue("location") if on_both_engines else None)


@pytest.fixture
def follow(server, tmp_path):
    def run(page, **variables):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        variables |= environment_of(server.location) | {
            "PATH": path,
            "CEELO_DATA": server.location.data,
        }
        if server.location.url:
            variables["CEELO_DATABASE"] = server.location.url
        return run_shell_blocks(page, server.url, tmp_path, variables)

    return run


@pytest.mark.quick
def test_the_readmes_walk(follow, server, location):
    assert server.location == location
    said = follow("README.md")
    assert '"type":"DiceRolled"' in said
    assert re.search(r"The match is over\. .*\ntrue\nOK\. Checked", said)
    assert said.count(",ny,contest,") == 3


def test_two_people_play_with_curl_and_a_retry_pays_once(follow, server):
    said = follow("docs/guides/http.md")
    assert '"status": "finished"' in said
    (transfer,) = server.all("/v1/audit/ledger?kind=transfer", server.auditor)
    assert said.count(transfer["id"]) == 2
    assert said.endswith(blocks("docs/guides/http.md", "text"))


def test_a_host_mixes_house_rules(follow, server):
    said = follow("docs/guides/house-rules.md")
    assert ('"edge": ' in said, '{"name":"max_throws"' in said) == (True, True)
    assert [match["options"]["buy_in"] for match in server.all("/v1/matches")] == [90, 150]


def test_a_club_runs_a_match_as_a_games_backend(follow):
    said = follow("docs/guides/backend.md")
    assert "open\nplaying\n" in said
    assert said.count("The match is over.") == 1
    assert sorted(re.findall(r'"rank":\d,"name":"(\w+)"', said)) == ["Mia", "Noah"]


def test_a_match_the_log_and_a_report_are_verified(server, follow, tmp_path):
    said = follow("docs/guides/verifying.md", MATCH=server.play(server.players(2))["id"])
    assert (said.count("OK. Checked"), said.count("the log extends the kept checkpoint")) == (3, 2)

    def without_names(file):
        with (tmp_path / file).open(encoding="utf-8-sig") as lines:
            return [{**row, "name": ""} for row in csv.DictReader(lines)]

    assert without_names("checked.csv") == without_names("statement.csv") != []
    program = [sys.executable, "-c", blocks("docs/reference/python.md", "python")]
    assert b"follow from the seeds" in subprocess.check_output(program, cwd=tmp_path)


def lose_with_a_five(server, ada, ben):
    """Plays until Ada has lost with a five, and her settlements fill over a page. Returns them."""

    def lost_with_a_five(row):
        lost = (row["kind"], row["challenger"], row["outcome"]) == ("contest", ada.id, "banker")
        return lost and 5 in (row["challenger_dice"] or ())

    settled = []
    while len(settled) <= DEFAULT_PAGE_ROWS or not any(map(lost_with_a_five, settled)):
        match = server.start([ada, ben], stake=10, rounds=7)
        while match["turn"]:
            server.act(match, "side-bets", ada, seat=1, on="trips", amount=5)
            match = server.step(match, [ada, ben])
        settled = server.all(f"/v1/players/{ada.id}/settlements", ada)
    return settled


def fade_with_a_replaced_token(server, nia, ben):
    body = {"memo": "A caller lost their phone"}
    token = server.post(f"/v1/players/{nia.id}/token", server.operator, body).ok()["token"]
    stranger = nia._replace(token=token)
    users = [ben, stranger]
    while mover(match := server.start(users, "street", buy_in=3000, rounds=1), users) != ben:
        server.finish(match, users)
    server.act(match, "bank", ben, amount=3000).ok()
    server.finish(server.act(match, "fade", stranger, amount=3000).ok()["match"], users)


def test_each_complaint_is_followed_to_a_ruling(server, follow):
    names = "Ada Adam Ben Cy Fay Gus Hal Jo Nia"
    ada, _, ben, cy, _, gus, hal, jo, nia = map(server.register, names.split())
    slept = server.create(jo, "pot", stake=10, bots=1, rounds=1, turn_seconds=1, auto_start=True)
    settled = lose_with_a_five(server, ada, ben)
    fade_with_a_replaced_token(server, nia, ben)
    server.pay(server.member(server.staff("club", "Chat"), "Kim"), ben, 533).ok()
    server.pay(cy, ben, 500).ok()
    server.pay(gus, cy, 500).ok()  # The guide must not reverse this later payment to Cy.
    for _ in range(3):
        match = server.start([gus, hal])
        server.finish(server.act(match, "leave", hal).ok()["match"], [gus, hal])
    eventually(lambda: server.state(slept)["status"] == "finished")

    now = datetime.now(UTC).astimezone(timezone(timedelta(hours=2)))
    since, until = ((now + timedelta(hours=hours)).isoformat() for hours in (-3, 1))
    said = follow("docs/guides/disputes.md", SINCE=since, UNTIL=until)
    assert len(re.findall(r"\t(contest|side_bet)\t", said)) == len(settled)
    for deciding in (
        '"Ben" wins 10 from "Ada": ',
        '"Ada"\'s side bet of 5',
        "Verified",
        "The deadline passes with no move: a turn here has 1 s.",
        'The clock, playing for "Jo",',
        '"Nia" fades 3,000',
        'Sent by the operator "Olu". Memo: "A caller lost their phone".',
        '(starting cash +10,000; transfers -533).\n533 left the wallet of "Kim" in 1 payment, sent',
        '"Cy" pays "Ben" 500',
        'The dice of "Ada" in this period.',
        '"Hal" WALKED OUT of 3 of them.',
        '"Hal" is suspended. Sent by the operator "Rae". Memo: "Sham matches".',
    ):
        assert deciding in said
    ruled = server.all("/v1/disputes?subject=any", server.auditor)
    assert [(it["claimant_name"], it["subject"], it["status"], it["paid"]) for it in ruled] == [
        ("Ada", "round", "rejected", 0),
        ("Jo", "round", "upheld", 10),
        ("Nia", "round", "upheld", 3000),
        ("Kim", "self", "open", 0),
        ("Cy", "transfer", "upheld", 0),
        ("Ada", "self", "rejected", 0),
        ("Fay", "player", "upheld", 0),
        ("Hal", "self", "upheld", 0),
    ]
    assert (server.balance(cy), server.pay(hal, cy, 1).status) == (10_500, 201)
    assert "Gus" not in [row["name"] for row in server.all("/v1/scoreboard")]


def test_the_auditors_guide_and_the_backup_drill(server, follow, tmp_path):
    need("hledger")
    scenes.everything(server)
    (ada,) = server.all("/v1/players?name=Ada", server.auditor)
    reads = DEFAULT_PAGE_ROWS + 1
    for limit in range(1, reads + 1):  # The access log keeps a repeated read only once.
        server.get(f"/v1/players/{ada['id']}/side-bets?limit={limit}", server.auditor).ok()
    said = follow("docs/guides/auditing.md")
    assert '{"ok":true' in said
    assert said.count("/side-bets") == reads
    copied = map(json.loads, (tmp_path / "events.jsonl").read_text().splitlines())
    positions = [it["position"] for it in copied]
    assert positions == list(range(len(positions))) != []
    assert "WARNING. The checks pass, but:" in follow("docs/guides/backups.md")


def test_the_guide_to_sql_makes_a_warehouse_that_pandas_reads(server, follow, tmp_path):
    server.play(server.players(2), stake=10)
    assert "It has 2 names." in follow("docs/guides/sql.md")
    program = [sys.executable, "-c", blocks("docs/guides/sql.md", "python")]
    said = subprocess.check_output(program, cwd=tmp_path, text=True)
    volume = sum(row["amount"] for row in server.all("/v1/audit/settlements", server.auditor))
    assert re.search(rf"ny +{volume}\n(?s:.*)starting_cash", said)


def test_the_guide_to_keys(server, follow):
    match = server.start(users := server.players(2))
    assert follow("docs/guides/keys.md").count("Rotated the") == 3
    assert server.finish(match, users)["status"] == "finished"


def test_the_guide_to_forks(server, follow):
    server.play(server.players(2))
    said = follow("docs/guides/forks.md")
    assert (said.count("OK. Checked"), "they tell one history" in said) == (4, True)
