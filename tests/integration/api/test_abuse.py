"""Guards against traded wins and made-up accounts, and what shows of an operator's own acts."""

from collections import Counter
from itertools import combinations

import pytest

from tests.support.tampering import log_of
from tests.support.tools import ceelo


def test_the_pairs_are_what_the_finished_matches_give(everything):
    api, (ada, ben, *_), _, _ = everything
    due = {}
    for match in api.all("/v1/matches?status=finished", api.auditor):
        for two in combinations([seat for seat in match["seats"] if not seat["bot"]], 2):
            tally = due.setdefault(frozenset(seat["player"] for seat in two), Counter())
            tally.update(matches=1, left=int(any(seat["left"] for seat in two)))
            tally.update(seat["player"] for seat in two if seat["seat"] in match["winners"])
            tally.update(("left", seat["player"]) for seat in two if seat["left"])
    rows = api.all("/v1/audit/pairs", api.auditor, limit=2)
    assert len(rows) == len(due)
    for row in rows:
        tally = due[frozenset((row["player"], row["other"]))]
        figures = [row[it] for it in ("matches", "left", "player_wins", "other_wins")]
        assert figures == [tally[it] for it in ("matches", "left", row["player"], row["other"])]
        for side in ("player", "other"):
            assert row[f"{side}_left"] == tally["left", row[side]]
        assert row["player_wins"] >= row["other_wins"]
    assert [it["matches"] for it in rows] == sorted((it["matches"] for it in rows), reverse=True)
    assert any(row["left"] for row in rows)
    for query, ids in {
        f"player={ada.id}": {ada.id},
        f"player={ben.id}&with={ada.id}": {ada.id, ben.id},
    }.items():
        theirs = [row for row in rows if ids <= {row["player"], row["other"]}]
        assert api.all(f"/v1/audit/pairs?{query}", api.auditor) == theirs != []
    assert api.all("/v1/audit/pairs?until=2000-01-01", api.auditor) == []


def test_an_unranked_player_is_on_no_scoreboard_and_the_others_close_up(api):
    club = api.staff("club", "Chat")
    users = [api.member(club) for _ in range(4)]
    for table in [users[:2]] * 6 + [users[2:], users]:
        api.play(table, stake=1)
    queries = ("", "order=net", "order=score", "rules=ny", "since=2000-01-01", f"club={club.id}")
    before = {query: api.all(f"/v1/scoreboard?{query}", limit=1) for query in queries}
    top = next(user for user in users if user.id == before[""][0]["player"])
    path = f"/v1/players/{top.id}/ranking"
    assert api.post(path, top, {"ranked": False, "memo": "m"}).status == 403
    for _ in range(2):
        assert api.post(path, api.operator, {"ranked": False, "memo": "m"}).ok()["ranked"] is False
    for query, rows in before.items():
        order = query.removeprefix("order=") if "order" in query else "wins"
        rest = [row for row in rows if row["player"] != top.id]
        due = [row | {"rank": 1 + sum(it[order] > row[order] for it in rest)} for row in rest]
        assert api.all(f"/v1/scoreboard?{query}", limit=1) == due
    for row in api.all("/v1/scoreboard"):
        assert api.get(f"/v1/players/{row['player']}").ok()["rank"] == row["rank"]
    own = api.get(f"/v1/players/{top.id}", top).ok()
    assert (own["rank"], own["ranked"], own["wins"]) == (None, False, before[""][0]["wins"])
    assert api.feed(top)[-1]["says"] == f"{top.name} is taken off the scoreboards."
    api.post(path, api.operator, {"ranked": True, "memo": "m"}).ok()
    assert {query: api.all(f"/v1/scoreboard?{query}") for query in queries} == before


def test_a_join_code_is_needed_by_all_but_a_club(open_api, location):
    api = open_api(location, join_code="blue dice")
    made = api.post("/v1/players", body={"name": "Ada", "code": " blue dice "}).ok()
    for body in ({"name": "Ben"}, {"name": "Ben", "code": "red"}, {"name": "Ada", "code": ""}):
        refused = api.post("/v1/players", body=body)
        assert (refused.refusal, "blue" in refused.text) == ((403, "join_code_required"), False)
    assert api.post("/v1/players", api.operator, {"name": "Ben"}).status == 403
    member = api.member(api.staff("club", "Chat"))
    invited = api.post("/v1/matches", member, {"rules": "ny", "private": True})
    assert "blue" not in invited.text + repr(log_of(api.store)) + repr(api.services.settings)
    assert made["balance"] == 10_000


def test_a_server_with_no_join_code_ignores_one(lite):
    assert lite.post("/v1/players", body={"name": "Ada", "code": "any"}).status == 201


@pytest.mark.parametrize("by", ["flag", "environment"])
def test_an_empty_join_code_is_refused_and_leaves_no_server_open(tmp_path, monkeypatch, by):
    monkeypatch.setenv("CEELO_JOIN_CODE", "")
    flags = ["--join-code", " "] if by == "flag" else []
    ran = ceelo("serve", "--data", tmp_path, "--host", "no such host", *flags)
    assert (ran.status, "--join-code takes" in ran.err) == (2, True)


def test_a_server_that_starts_with_other_values_says_so_in_the_log(open_api, location, tmp_path):
    rich = {"starting_cash": 5_000_000}
    for settings in ({}, rich, rich, {}, {}, {"top_up": 0}):
        api = open_api(location, **settings)
        api.register()
    changes = [it["data"] for it in log_of(api.store) if it["type"] == "ServerConfigured"]
    assert [tuple(it.values()) for it in changes] == [
        (5_000_000, 1000),
        (10_000, 1000),
        (10_000, 0),
    ]

    api.post("/v1/grants", api.operator, {"to": api.register().id, "amount": 9, "memo": "m"}).ok()
    (tmp_path / "log").write_bytes(api.get("/v1/audit/log", api.operator).body)
    verified = ceelo("verify", tmp_path / "log", "--key", api.get("/v1/log/key").text)
    for ran in (verified, ceelo("audit", at=location)):
        notices = ran.out.partition("worth an auditor's notice:\n")[2].splitlines()
        assert [line.split("Z: ")[-1].removeprefix("  - ") for line in notices] == [
            "a server started with starting cash of 5,000,000 and a daily top-up to 1,000",
            "a server started with starting cash of 10,000 and a daily top-up to 1,000",
            "a server started with starting cash of 10,000 and a daily top-up to 0",
            '"Olu" was appointed as operator',
            "the house paid out 10,050,009 Ceelo Cash (starting_cash 10,050,000; grant 9)",
            "the house took in nothing",
        ]


def test_only_the_player_and_staff_read_the_reason_for_a_sanction_in_force(lite):
    ada, ben = lite.players(2)
    path = f"/v1/players/{ada.id}"

    def reasons(reader):
        profile = lite.get(path, reader).ok()
        return {it: profile[it]["memo"] for it in ("suspension", "unranking") if it in profile}

    for suspended, memo in ((True, "First"), (False, "Lifted"), (True, "Second")):
        lite.post(f"{path}/suspension", lite.operator, {"suspended": suspended, "memo": memo}).ok()
        assert reasons(ada) == ({"suspension": memo} if suspended else {})
    lite.post(f"{path}/ranking", lite.operator, {"ranked": False, "memo": "Traded"}).ok()
    assert reasons(ada) == reasons(lite.auditor) == {"suspension": "Second", "unranking": "Traded"}
    assert reasons(ben) == reasons(None) == {}


def test_a_deleted_player_is_under_no_sanction(lite):
    ada = lite.register()
    lite.delete(ada).ok()
    assert "unranking" not in lite.get(f"/v1/players/{ada.id}", lite.operator).ok()
