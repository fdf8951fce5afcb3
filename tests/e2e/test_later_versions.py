"""A later version's additions share one log with older events. See support/later_versions.py."""

import json
import subprocess
import sys
from base64 import b64decode
from itertools import pairwise

from tests.support import tampering
from tests.support.tools import ROOT, ceelo, flags_of


def toy(version):
    return [sys.executable, "-m", "tests.support.later_versions", str(version)]


def run(version, *arguments):
    command = [*toy(version), *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def leaves(server, match, type):
    entries = server.get(f"/v1/matches/{match['id']}/bundle").ok()["entries"]
    events = (json.loads(b64decode(entry["leaf"])) for entry in entries)
    return [event for event in events if event["type"] == type]


def who_wins_on_a_point(server, match):
    events = server.all(f"/v1/matches/{match['id']}/events")
    return {
        "thrower" if thrown["data"]["seat"] == won["data"]["seat"] else "other"
        for thrown, won in pairwise(events)
        if thrown["data"].get("result") == "point"
    }


def test_old_and_new_play_project_and_verify_in_one_log(serve, location, tmp_path):
    server = serve(location, command=toy(1), cwd=ROOT)
    users = server.players(2)
    old_duel, old_ny = server.start(users, "duel"), server.start(users, stake=5)
    while old_duel["round"] < 4:
        old_duel = server.step(old_duel, users)
    server.stop()

    server.command = toy(2)
    server.run()
    matches = [
        server.finish(old_duel, users),
        server.finish(old_ny, users),
        server.play(users, "duel"),
        server.play(users, stake=5),
        server.play(users, stake=5, blown=True),
    ]
    old_duel, _, new_duel, _, blown = matches

    # Each match keeps the revision that it began under, and a new one gets the newest.
    created = [leaves(server, match, "MatchCreated")[0]["data"] for match in matches]
    assert [(it["rules"], it["revision"], it["dice_scheme"]) for it in created] == [
        ("duel", 1, 1),
        ("ny", 3, 1),
        ("duel", 2, 1),
        ("ny", 4, 1),
        ("ny", 4, 3),
    ]
    assert who_wins_on_a_point(server, old_duel) == {"other"}
    assert who_wins_on_a_point(server, new_duel) == {"thrower"}
    assert len(leaves(server, blown, "DiceBlownOn")) == 2 * 3

    # One stream holds both schemas. The leaves stay as they were, and all read as the new one.
    stored = leaves(server, old_duel, "DuelWon")
    assert [(it["schema"], "loser" in it["data"]) for it in stored] == [
        *[(1, False)] * 3,
        *[(2, True)] * 9,
    ]
    shown = server.all(f"/v1/audit/events?type=DuelWon&stream={old_duel['id']}", server.auditor)
    assert [it["data"]["seat"] + it["data"]["loser"] for it in shown] == [1] * 12

    assert server.all("/v1/matches") == matches[::-1][:3] + matches[:2][::-1]
    assert len(server.all("/v1/audit/settlements?kind=duel&rules=duel", server.auditor)) == 24
    assert [row["matches"] for row in server.all("/v1/scoreboard?rules=duel")] == [2, 2]
    assert server.get("/v1/audit/reconciliation", server.auditor).ok()["ok"]
    assert "DuelWonEvent" in server.get("/openapi.json").json["components"]["schemas"]

    key, file = server.get("/v1/log/key").text, tmp_path / "file"
    for match, by_today in zip(matches, (2, 0, 2, 2, 2), strict=True):
        replay = server.get(f"/v1/matches/{match['id']}/replay").ok()
        assert (replay["match"], replay["verified"]) == (match, True)
        assert "does not fit" not in str(replay["steps"])
        file.write_bytes(server.get(f"/v1/matches/{match['id']}/bundle").body)
        assert ceelo("verify", file, "--key", key).status == by_today
    file.write_bytes(server.get("/v1/audit/log", server.auditor).body)
    assert "5 matches follow the rules" in run(2, "verify", file, "--key", key).stdout
    assert "schema 2 of DuelWon" in run(1, "verify", file, "--key", key).stderr
    assert run(2, "audit", *flags_of(location)).returncode == 0

    # The checks hold for the new as for the old: a duel cannot be passed off as the other revision.
    log = [
        json.loads(b64decode(json.loads(it)["leaf"])) for it in file.read_text().split("\n")[1:-1]
    ]
    tampering.first(log, "MatchCreated", rules="duel", revision=1)["data"]["revision"] = 2
    file.write_text(tampering.signed_export(log))
    assert "FAILED: DuelWon" in run(2, "verify", file, "--key", tampering.CHEAT.verifier).stdout
