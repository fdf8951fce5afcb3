"""`ceelo verify` passes every kind of match, and every act of the support desk."""

from tests.support import scenes, tournaments
from tests.support.client import mover
from tests.support.tools import ceelo


def left_midway(api, users, rules, **options):
    match = api.start(users, rules, **options)
    return api.finish(api.act(match, "leave", mover(match, users)).ok()["match"], users)


def rematch(api, users):
    ended = api.play(users[:2], stake=5)
    match = [api.act(ended, "rematch", user).ok()["match"] for user in users[:2]][-1]
    return api.finish(api.act(match, "start", users[0]).ok()["match"], users)


def rolled_to_results(api, users):
    match = api.start(users[:3], "street", buy_in=99, bots=1, rounds=3)
    while turn := match["turn"]:
        body = {"until": "result"} if turn["action"] == "roll" else {"amount": min(turn["max"], 9)}
        match = api.act(match, turn["action"], mover(match, users), **body).ok()["match"]
    return match


def quick_match(api, users):
    return api.finish([api.quick_match(it).ok()["match"] for it in users[:2]][-1], users)


def among_members(api):
    club = api.staff("club", "Chat")
    return api.play([api.member(club), api.member(club)], stake=5)


def tournament_final(api, users):
    started = tournaments.started(api, users[:2], entry_fee=5)
    final = tournaments.play_out(api, started, users)["stages"][-1][0]
    return {"id": final["matches"][-1]}


def verify(api, path, file):
    file.write_bytes(api.get(path, api.auditor).body)
    return ceelo("verify", file, "--key", api.get("/v1/log/key").text)


def test_every_kind_of_match_verifies_alone_and_in_the_log(lite, tmp_path):
    users = ada, ben, cy = lite.players(3)
    matches = {
        "ny with side bets": scenes.play_with_side_bets(lite, [ada, ben], cy, stake=10),
        "ny with a leaver": left_midway(lite, users, "ny", stake=5),
        "street with bots": scenes.play_with_side_bets(
            lite, [ada, ben], cy, "street", buy_in=99, bots=3, rounds=3
        ),
        "street with a leaver": left_midway(
            lite, users, "street", buy_in=50, rounds=3, triple_aces_push=True
        ),
        "pot": lite.play(users, "pot", stake=10, rounds=2),
        "sealed": lite.play(users, "street", buy_in=50, rounds=2, sealed=True),
        "a rematch": rematch(lite, users),
        "guests": lite.play([ada, ben], guests=[ben.id], auto_start=False),
        "rolls to a result": rolled_to_results(lite, users),
        "a club's members": among_members(lite),
        "auto_start": lite.finish(lite.create(ada, bots=1, auto_start=True, seed="s"), users),
        "a quick match": quick_match(lite, users),
        "a tournament's match": tournament_final(lite, users),
        "a cancelled match": lite.act(lite.create(ada, stake=5), "leave", ada).ok()["match"],
    }
    for kind, match in matches.items():
        ran = verify(lite, f"/v1/matches/{match['id']}/bundle", tmp_path / "bundle")
        assert ran.status == 0, (kind, ran)
    assert verify(lite, "/v1/audit/log", tmp_path / "log").status == 0


def test_a_log_with_every_act_of_the_desk_verifies(lite, tmp_path):
    users = ada, ben = lite.players(2)
    operator, ruling = lite.operator, {"decision": "upheld", "note": "n", "compensation": 5}
    transfer = lite.pay(ada, ben, 5).ok()["id"]
    lite.post(f"/v1/transfers/{transfer}/reversal", operator, {"memo": "m"}).ok()
    for claim in ({"match": lite.play(users)["id"], "round": 1}, {}):
        dispute = lite.post("/v1/disputes", ada, {"reason": "r", **claim}).ok()["id"]
        for action, body in (("ruling", ruling), ("reopening", {"note": "n"}), ("ruling", ruling)):
            lite.post(f"/v1/disputes/{dispute}/{action}", operator, body).ok()
    lite.post(f"/v1/players/{ada.id}/token", operator, {"memo": "m"}).ok()
    assert verify(lite, "/v1/audit/log", tmp_path / "log").status == 0
