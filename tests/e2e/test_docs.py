"""The docs' own commands, against a real server."""

import configparser
import doctest
import os
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest
from msgspec.structs import replace

from ceelo_es.domain.catalog import event_types
from ceelo_es.domain.match import sealed
from ceelo_es.domain.match.commands import Move
from ceelo_es.domain.tournament import bracket
from tests.support import scenes
from tests.support.client import mover
from tests.support.given import given, ny, street
from tests.support.tools import ROOT, eventually, need


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def follow(server, tmp_path):
    def run(page, **variables):
        need("curl"), need("jq")
        script = blocks(page, "sh").replace("http://127.0.0.1:8000", server.url)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        env = {"PATH": path, "LANG": "C.UTF-8", "CEELO_DATA": server.location.data}
        ran = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=tmp_path,
            env={**env, "URL": server.url, **variables},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        print(ran.stdout)
        return ran.stdout

    return run


def test_the_readmes_walk(follow):
    said = follow("README.md")
    assert re.search(r"The match is over\. .*\ntrue\nOK\. Checked", said)
    assert said.count(",ny,contest,") == 3


def test_two_people_play_with_curl(follow):
    assert '"status": "finished"' in follow("docs/api.md")


def test_a_bundle_is_checked_from_the_shell_and_from_python(server, follow, tmp_path):
    assert "OK. Checked" in follow("docs/proofs.md", MATCH=server.play(server.players(2))["id"])
    program = [sys.executable, "-c", blocks("docs/proofs.md", "python")]
    assert b"follow from the seeds" in subprocess.check_output(program, cwd=tmp_path)


def worked(number, names):
    """Runs that example of the proofs, which goes on from these names."""
    text = re.findall(r"```pycon\n(.*?)```", (ROOT / "docs/proofs.md").read_text(), re.DOTALL)
    example = doctest.DocTestParser().get_doctest(text[number], names, "", "", 0)
    assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
    return example.globs, example.examples[-1].want


def test_the_worked_throw_is_right_and_is_ours():
    names, dice = worked(0, {})
    id, seeds, _, number, _ = names["message"].decode().split("|")
    match = replace(given(ny()).match, id=id, seeds=tuple(seeds.split(",")), throws=int(number))
    assert f"{list(match.scheme.throw(names['seed'], match))}\n" == dice


def test_the_worked_sealed_round_is_right_and_is_ours():
    names, dice = worked(1, worked(0, {})[0])
    private, links = names["private"], names["links"]
    key = private.public_key().public_bytes_raw().hex()
    match = given(street(bank=50, fades=[30])).match
    sittings = {
        seat.player: sealed.Sitting(key, chain, chain)
        for seat, chain in zip(match.seats, names["chains"], strict=True)
    }
    match = replace(
        match, id=names["match"], dice_scheme=2, scheme_state=sealed.Seals("", sittings)
    )
    signature = private.sign(names["reveal"]).hex()
    for seat in (1, 0):
        reveal = Move("", "reveal", link=links[seat], signature=signature)
        (fact,) = match.scheme.signature_events(match, seat, reveal)
        match = replace(match, scheme_state=match.scheme.evolve(match, fact))
    assert f"{list(match.scheme.throw(names['seed'], match))}\n" == dice


def test_the_worked_draw_is_right_and_is_ours():
    _, order = worked(2, worked(0, {})[0])
    id, seeds = "01a2abb7-1ae8-739d-a2c8-1872739560b6", ["h0st", "", "xyz"]
    assert f"{bracket.draw(id, bytes([7] * 32), seeds, ['ada', 'ben', 'cy'])}\n" == order


def lose_with_a_five(server, ada, ben):
    lost = f"/v1/audit/settlements?player={ada.id}&outcome=banker&kind=contest"

    def lost_with_a_five(row):
        return row["challenger"] == ada.id and 5 in (row["challenger_dice"] or ())

    while not any(map(lost_with_a_five, server.all(lost, server.auditor))):
        match = server.start([ada, ben], stake=10, rounds=7)
        while match["turn"]:
            server.act(match, "side-bets", ada, seat=1, on="trips", amount=5)
            match = server.step(match, [ada, ben])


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
    lose_with_a_five(server, ada, ben)
    fade_with_a_replaced_token(server, nia, ben)
    server.pay(cy, ben, 500).ok()
    for _ in range(3):
        match = server.start([gus, hal])
        server.finish(server.act(match, "leave", hal).ok()["match"], [gus, hal])
    eventually(lambda: server.state(slept)["status"] == "finished")

    now = datetime.now(UTC).astimezone(timezone(timedelta(hours=2)))
    since, until = ((now + timedelta(hours=hours)).isoformat() for hours in (-3, 1))
    said = follow("docs/disputes.md", SINCE=since, UNTIL=until)
    for deciding in (
        '"Ben" wins 10 from "Ada": ',
        '"Ada"\'s side bet of 5',
        "Verified",
        "The deadline passes with no move: a turn here has 1 s.",
        'The clock, playing for "Jo",',
        '"Nia" fades 3000',
        'Replaced by the operator "Olu", with the memo "A caller lost their phone".',
        '"Cy" pays "Ben" 500',
        'The dice of "Ada" in this period.',
        "Walked out of by either: 3.",
        'Suspended by the operator "Olu", with the memo "Threw matches".',
    ):
        assert deciding in said
    ruled = server.all("/v1/disputes?subject=any", server.auditor)
    assert [(it["claimant_name"], it["subject"], it["status"], it["paid"]) for it in ruled] == [
        ("Ada", "round", "rejected", 0),
        ("Jo", "round", "upheld", 10),
        ("Nia", "round", "upheld", 3000),
        ("Cy", "transfer", "upheld", 0),
        ("Ada", "self", "rejected", 0),
        ("Fay", "player", "upheld", 0),
        ("Hal", "self", "upheld", 0),
    ]
    assert (server.balance(cy), server.pay(hal, cy, 1).status) == (10_000, 201)
    assert "Gus" not in [row["name"] for row in server.all("/v1/scoreboard")]


def test_the_auditors_guide_and_the_backup_drill(server, follow):
    need("hledger")
    scenes.everything(server)
    said = follow("docs/auditing.md")
    assert '{"ok":true' in said
    assert said.count("the log extends the kept checkpoint") == 2
    assert "WARNING. The checks pass, but:" in follow("docs/operating.md")


def test_the_guide_to_watching(server, follow):
    server.play(server.players(2))
    said = follow("docs/watching.md")
    assert (said.count("OK. Checked"), "they tell one history" in said) == (4, True)


def test_every_event_type_is_described():
    manual = (ROOT / "docs/events.md").read_text()
    assert [name for name in event_types() if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_service_never_gives_up_and_the_proxy_speaks_http_2():
    unit = configparser.ConfigParser()
    unit.read_string(blocks("docs/operating.md", "ini"))
    assert (unit["Unit"]["StartLimitIntervalSec"], unit["Bus"]["Restart"]) == ("0", "always")
    assert "listen 443 ssl http2;" in blocks("docs/operating.md", "nginx")
