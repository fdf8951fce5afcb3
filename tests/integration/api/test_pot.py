"""`pot` wherever a game shows."""

import csv
import io

import pytest

from tests.support import scenes, tampering
from tests.support.tools import ceelo


def test_eight_seats_are_played_shown_booked_ranked_and_verified(api, tmp_path):
    *users, wen = api.players(9)
    match = api.start(users, "pot", stake=10, rounds=6)
    assert (match["banker"], match["point"], match["bank"], match["pot"]) == (None, None, 0, 80)
    assert [seat["bet"] for seat in match["seats"]] == [10] * 8
    assert match["first"] == match["turn"]["seat"]
    scenes.bet_on_the_roller(api, match, wen).ok()
    match = api.finish(match, users)

    replay = api.get(f"/v1/matches/{match['id']}/replay").ok()
    assert (replay["match"], replay["verified"]) == (match, True)
    due, dice = [], {}
    for event in (step["event"] for step in replay["steps"]):
        data = event["data"]
        if event["type"] == "RoundStarted":
            order = [(data["banker"] + step) % 8 for step in range(8)]
        elif event["type"] == "DiceRolled":
            dice[data["seat"]] = data["dice"]
        elif event["type"] == "PotWon":
            won = data["seat"]
            due += [(users[won].id, users[n].id, dice[won], dice[n]) for n in order if n != won]
    assert len(due) == 6 * 7

    # Pages of 3 end inside one event's rows.
    rows = api.all("/v1/audit/settlements?kind=pot&rules=pot", api.auditor, limit=3)
    sides = ("banker", "challenger", "banker_dice", "challenger_dice")
    assert [tuple(map(row.get, sides)) for row in rows] == due
    assert [(row["winner"], row["loser"]) for row in rows] == [it[:2] for it in due]
    assert {(row["outcome"], row["stake"], row["amount"]) for row in rows} == {("banker", 10, 10)}
    assert api.all("/v1/audit/settlements?kind=pot&order=newest", api.auditor, 4) == rows[::-1]
    (bet,) = api.all("/v1/audit/settlements?kind=side_bet", api.auditor)
    assert ({bet["winner"], bet["loser"]}, bet["banker_dice"]) == ({"house", wen.id}, None)

    moved = api.all("/v1/audit/ledger?kind=contest", api.auditor, limit=3)
    account = f"table:{match['id']}:{{}}".format
    assert [(row["to"], row["from"], row["amount"]) for row in moved] == [
        (account(winner), account(loser), 10) for winner, loser, *_ in due
    ]
    assert len({row["id"] for row in moved}) == len(due)

    board = {row["player"]: row for row in api.all("/v1/scoreboard?rules=pot")}
    for user, seat in zip(users, match["seats"], strict=True):
        net = 80 * seat["score"] - 60
        assert (board[user.id]["net"], api.balance(user)) == (net, 10_000 + net)
    assert api.all("/v1/matches?rules=pot") == [match]
    assert api.get("/v1/audit/reconciliation", api.auditor).ok()["ok"]
    (tmp_path / "bundle").write_bytes(api.get(f"/v1/matches/{match['id']}/bundle").body)
    ran = ceelo("verify", tmp_path / "bundle", "--key", api.get("/v1/log/key").text)
    assert (ran.status, "43 settled bets" in ran.out) == (0, True)
    assert ceelo("audit", at=api.location).status == 0


def test_every_settlement_names_its_winner_and_loser_in_the_last_columns(lite):
    while not lite.all("/v1/audit/settlements?outcome=push", lite.auditor):
        lite.play(lite.players(4), rounds=7)
    text = lite.get("/v1/audit/settlements.csv", lite.auditor).body.decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(text, newline=""))
    assert rows.fieldnames[-4:] == ["odds", "winner", "loser", "multiple"]
    for row in rows:
        assert row["winner"] == row.get(row["outcome"], "")
        sides = {""} if row["outcome"] == "push" else {row["banker"], row["challenger"]}
        assert {row["winner"], row["loser"]} == sides


def test_first_is_the_banker_where_there_is_one(lite):
    users = lite.players(2)
    assert lite.create(users[0])["first"] is None
    match = lite.start(users)
    assert match["first"] == match["banker"] is not None


def test_long_matches_are_limited_together_since_a_suspension_plays_them_all_out(lite):
    ada, ben = lite.players(2)
    longest = {"rules": "pot", "seats": 8, "rounds": 100}
    first, *_ = [lite.create(ada, **longest) for _ in range(7)]
    bens = lite.create(ben, "pot", rounds=29)
    for refused in (lite.post("/v1/matches", ada, longest), lite.act(bens, "join", ada)):
        assert (refused.refusal, "5,600" in refused.json["detail"]) == (
            (409, "limit_reached"),
            True,
        )
    lite.create(ada, "pot", rounds=28)
    lite.create(ada, "street", buy_in=1, seats=8, rounds=100)
    lite.act(first, "leave", ada).ok()
    lite.act(bens, "join", ada).ok()


def test_its_odds(lite):
    odds = lite.get("/v1/odds?rules=pot").ok()
    assert (odds["contest"], odds["pot"]) == (
        None,
        {"win": "1/2", "by_place": ["1/2", "1/2"], "shootout": "119/972"},
    )
    assert odds["rolls"] == lite.get("/v1/odds").ok()["rolls"]
    assert lite.get("/v1/odds?rules=pot&players=8").ok()["pot"]["win"] == "1/8"
    assert "Not an option of pot" in lite.get("/v1/odds?rules=pot&banker_ace=loses").json["detail"]


@pytest.mark.parametrize(
    ("type", "change"),
    [
        ("PotWon", lambda data: {"seat": (data["seat"] + 1) % 3}),
        ("PotWon", lambda data: {"amount": data["amount"] - 1}),
        ("ShootoutStarted", lambda data: {"seats": data["seats"][:1]}),
        ("BetPlaced", lambda data: {"amount": 0}),
        ("RoundStarted", lambda data: {"banker": (data["banker"] + 1) % 3}),
    ],
)
def test_verify_catches_a_cheat_under_a_true_signature(lite, tmp_path, type, change):
    match = lite.play(lite.players(1), "pot", bots=2, stake=10, rounds=60)
    events = [it for it in tampering.log_of(lite.store) if it["stream"] == match["id"]]
    guilty = next(it for it in events[10:] if it["type"] == type)
    guilty["data"] |= change(guilty["data"])
    (tmp_path / "bundle").write_text(tampering.signed_bundle(events[: guilty["version"]]))
    ran = ceelo("verify", tmp_path / "bundle", "--partial", "--key", tampering.CHEAT.verifier)
    assert (ran.status, f"{type} at version {guilty['version']} " in ran.out) == (1, True)
