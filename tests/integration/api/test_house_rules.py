"""House rules wherever a game shows."""

import csv
import io

import pytest

from tests.support import scenes, tournaments
from tests.support.tools import ceelo

CHINCHIRO = {
    "max_throws": 3,
    "payouts": {"four_five_six": 2, "trips": 3, "triple_aces": 5, "one_two_three": 2},
}


def test_the_games_are_listed_with_their_moves_options_and_presets(lite):
    games = {game["name"]: game for game in lite.get("/v1/games").ok()["items"]}
    assert list(games) == ["ny", "street", "pot"]
    assert [move["name"] for move in games["street"]["moves"]] == ["roll", "bank", "fade"]
    assert [(it["name"], it["options"]) for it in games["ny"]["presets"]] == [
        ("chinchiro", CHINCHIRO)
    ]
    options = {option["name"]: option for option in games["ny"]["options"]}
    throws = options["max_throws"]
    assert (throws["type"], throws["range"], throws["default"]) == ("integer", [1, 10], None)
    assert [member["name"] for member in options["payouts"]["members"]] == [*CHINCHIRO["payouts"]]
    assert all(option["help"] for game in games.values() for option in game["options"])


def test_every_listed_value_is_accepted(lite):
    for game in lite.get("/v1/games").ok()["items"]:
        required = "".join(f"&{it['name']}=1" for it in game["options"] if it["required"])
        for option in game["options"]:
            for setting in option["members"] or [option]:
                name = ".".join(dict.fromkeys([option["name"], setting["name"]]))
                for rule in setting["house_rules"]:
                    query = f"rules={game['name']}&{name}={str(rule['value']).lower()}"
                    assert lite.get(f"/v1/options?{query}{required}").status == 200
                    assert lite.get(f"/v1/odds?{query}").status == 200


def test_a_preset_implies_its_game_and_a_query_names_a_payout_with_a_dot(lite):
    options = lite.get("/v1/options?preset=chinchiro&stake=10&payouts.triple_aces=4").ok()
    assert (options["payouts"]["trips"], options["buy_in"]) == (3, 120)
    assert lite.get("/v1/odds?preset=chinchiro").ok()["contest"]["edge"] == "37/1944"
    match = lite.post("/v1/matches", lite.register(), {"preset": "chinchiro"}).ok()["match"]
    assert (match["rules"], CHINCHIRO.items() <= match["options"].items()) == ("ny", True)


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({}, "rules"),
        ({"rules": "pot", "ranked": True}, "ranked"),
        ({"rules": "pot", "ties": "push"}, "ties"),
        ({"rules": "pot", "preset": "chinchiro"}, "preset"),
        ({"rules": "ny", "preset": "craps"}, "preset"),
        ({"rules": "ny", "head_crack_wins": True}, "head_crack_wins"),
        ({"rules": "street", "buy_in": 5, "payouts": {"trips": 2}}, "payouts"),
        ({"rules": "street", "buy_in": 5, "ranked": True, "banker_ace": "reroll"}, "banker_ace"),
        (
            {"rules": "street", "buy_in": 5, "ranked": True, "triple_aces_push": False},
            "triple_aces_push",
        ),
        ({"rules": "ny", "max_throws": 0}, "max_throws"),
        ({"rules": "ny", "max_throws": 11}, "max_throws"),
        ({"rules": "ny", "ties": "challenger"}, "ties"),
        *(
            ({"rules": "ny", "payouts": payouts}, "payouts")
            for payouts in ({"trips": 6}, {"trips": "2"}, {"trips": True}, {"pairs": 2}, [], 3)
        ),
        ({"preset": "chinchiro", "stake": 100, "bots": 1}, "stake"),
    ],
)
def test_an_option_that_a_game_lacks_or_a_senseless_mix_is_a_422_that_names_it(lite, body, named):
    ada = lite.register()
    refused = lite.post("/v1/matches", ada, body)
    assert (refused.status, list(refused.json["errors"])) == (422, [named])
    assert lite.balance(ada) == 10_000


def test_quick_match_pairs_equal_house_rules_however_they_are_written(lite):
    ada, ben, cy, dee = lite.players(4)
    first = lite.quick_match(ada, preset="chinchiro").ok()["match"]
    plain = lite.quick_match(ben).ok()["match"]
    assert plain["id"] != first["id"]
    assert lite.quick_match(cy, **CHINCHIRO).ok()["match"]["id"] == first["id"]
    defaults = {"ranked": False, "ties": "push", "payouts": {"trips": 1}}
    assert lite.quick_match(dee, **defaults).ok()["match"]["id"] == plain["id"]


@pytest.mark.parametrize(
    "options", [{"preset": "chinchiro"}, {"rules": "street", "buy_in": 50, "ranked": True}]
)
def test_a_rematch_keeps_the_house_rules(lite, options):
    users = lite.players(2)
    match = lite.play(users, rounds=3, **options)
    rematch = lite.act(match, "rematch", users[0]).ok()["match"]
    assert rematch["options"] | {"guests": []} == match["options"]


def test_a_roll_until_a_result_stops_at_a_bust(lite):
    users = lite.players(2)
    match, busts = lite.start(users, "pot", rounds=20, max_throws=2), 0
    while match["turn"]:
        played = lite.act(match, "roll", users[match["turn"]["seat"]], until="result").ok()
        throws = [event["data"] for event in played["events"] if event["type"] == "DiceRolled"]
        assert len(throws) <= 2
        match, busts = played["match"], busts + throws[-1].get("bust", 0)
    assert busts


def test_the_longest_odds_can_be_quoted_back(lite):
    *users, wen = lite.players(4)
    match = lite.start(users, "street", buy_in=100, max_throws=10)
    while match["turn"]["action"] != "roll":
        match = lite.step(match, users)
    offers = lite.get(f"/v1/matches/{match['id']}/side-bets").ok()["offers"]
    offer = max(offers, key=lambda it: len(it["odds"]))
    assert len(offer["odds"]) > 30
    lite.act(match, "side-bets", wen, amount=100, **offer).ok()
    said = lite.get(f"/v1/matches/{match['id']}/replay").ok()["steps"][-1]["says"]
    assert ", at about " in said


@pytest.mark.parametrize("sealed", [False, True])
def test_multiples_reach_the_wallets_the_books_and_the_evidence(api, sealed):
    users = api.players(4)
    match = api.play(users, preset="chinchiro", stake=10, rounds=7, sealed=sealed)
    rows = api.all(f"/v1/audit/settlements?match={match['id']}", api.auditor)
    paid = next(row for row in rows if row["multiple"] > 1)
    for row in rows:
        amount = 0 if row["outcome"] == "push" else 10 * row["multiple"]
        assert (row["stake"], row["amount"]) == (10, amount)
    for user in users:
        won, lost = (
            sum(it["amount"] for it in rows if it[side] == user.id) for side in ("winner", "loser")
        )
        assert api.balance(user) == 10_000 + won - lost
    text = api.get("/v1/audit/settlements.csv", api.auditor).body.decode("utf-8-sig")
    exported = csv.DictReader(io.StringIO(text, newline=""))
    assert [int(row["multiple"]) for row in exported] == [row["multiple"] for row in rows]
    claim = {"match": match["id"], "round": paid["round"], "reason": "I bet only 10"}
    dispute = api.post("/v1/disputes", users[0], claim).ok()
    evidence = api.get(f"/v1/disputes/{dispute['id']}", api.operator).text
    assert f"{paid['multiple']} times the stake of 10" in evidence
    assert api.get("/v1/audit/reconciliation", api.auditor).ok()["ok"]
    assert ceelo("audit", at=api.location).status == 0


def test_a_side_bet_has_odds_and_no_multiple(lite):
    *users, wen = lite.players(3)
    match = lite.start(users, preset="chinchiro")
    scenes.bet_on_the_roller(lite, match, wen).ok()
    lite.finish(match, users)
    (row,) = lite.all("/v1/audit/settlements?kind=side_bet", lite.auditor)
    assert row["multiple"] is None


def test_a_tournaments_matches_have_its_house_rules(lite):
    cup = tournaments.started(lite, lite.players(2), preset="chinchiro", ranked=True)
    options = lite.get(f"/v1/matches/{cup['stages'][0][0]['matches'][0]}").ok()["options"]
    assert (CHINCHIRO | {"ranked": True, "buy_in": 0}).items() <= options.items()
    assert CHINCHIRO.items() <= cup["options"].items()
    assert ceelo("audit", at=lite.location).status == 0
