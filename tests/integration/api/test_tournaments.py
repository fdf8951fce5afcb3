"""Each rule of a tournament, its refusals, its books and its feed."""

import hmac
from hashlib import sha256
from itertools import pairwise

import pytest
from freezegun import freeze_time

from ceelo_es import limits
from ceelo_es.application.handlers import tournaments as tournament_handlers
from ceelo_es.application.processes.event_quota import EventQuotaUpdater
from ceelo_es.application.rate_limits import EventQuota
from ceelo_es.store.location import Location
from tests.support import tournaments
from tests.support.tools import ceelo

WEEK = 7 * 86_400


@pytest.fixture(autouse=True)
def time():
    with freeze_time("2030-01-01") as frozen:
        yield frozen


def events_of(api, cup):
    return api.all(f"/v1/tournaments/{cup['id']}/events", limit=3)


def order_of(api, cup):
    return next(it["data"]["order"] for it in events_of(api, cup) if "order" in it["data"])


def after(api, time, seconds):
    time.tick(seconds)
    api.clock.tick()
    api.organise()


def final_of(api, users, **options):
    """The cup of two, its match, and its players in the order of the draw."""
    cup = tournaments.started(api, users, **options)
    (match,) = tournaments.tables(cup)
    return cup, match, tournaments.paired_at(api, match, users)


def decision(api, cup):
    api.organise()
    (final,) = tournaments.state(api, cup)["stages"][-1]
    return final["winner"], final["reason"]


def test_a_cup_is_a_knockout_of_two_seat_ny_at_no_stake_for_the_fees(api):
    users = api.players(5)
    created = api.post("/v1/tournaments", users[0], {"title": "Defaults"})
    assert (created.status, created.headers["Location"][-36:]) == (201, created.json["id"])
    assert created.json["options"] == {
        "entry_fee": 0,
        "places": 8,
        "rounds": 3,
        "turn_seconds": 60,
        "check_in_seconds": 300,
        "runner_up_percent": 0,
        "guests": [],
        "max_throws": None,
        "ranked": False,
        "ties": "push",
        "payouts": {"four_five_six": 1, "trips": 1, "triple_aces": 1, "one_two_three": 1},
    }
    cup = tournaments.started(
        api, users, entry_fee=33, runner_up_percent=30, rounds=5, turn_seconds=9
    )
    assert (cup["status"], cup["pool"]) == ("playing", 165)
    match = api.state(tournaments.tables(cup)[0])
    terms = {"seats": 2, "stake": 0, "rounds": 5, "turn_seconds": 9, "tournament": cup["id"]}
    assert match["rules"] == "ny"
    assert terms.items() <= match["options"].items()

    cup = tournaments.play_out(api, cup, users)
    (final,) = cup["stages"][-1]
    (runner_up,) = set(final["players"]) - {cup["champion"]}
    prizes = {cup["champion"]: 116, runner_up: 49}  # 49.5 is rounded down
    assert cup["prizes"] == [{"player": id, "amount": amount} for id, amount in prizes.items()]
    assert (cup["status"], cup["pool"], final["winner"]) == ("finished", 0, cup["champion"])
    assert [api.balance(it) for it in users] == [9967 + prizes.get(it.id, 0) for it in users]
    assert api.services.organiser.tick() == (0, 0)
    audit = ceelo("audit", at=api.location)
    said = "follow the rules in 2 tournaments (1 unfinished)"  # "Defaults" is still open
    assert (audit.status, said in audit.out) == (0, True)


def test_the_draw_follows_from_the_committed_seed_and_the_entrants(lite):
    host, *others = users = lite.players(7)
    cup = tournaments.opened(lite, users[:-1])
    tournaments.act(lite, cup, "join", others[-1]).ok()
    tournaments.act(lite, cup, "leave", others[1]).ok()
    before = str(events_of(lite, cup))
    tournaments.act(lite, cup, "start", host, seed="last-word").ok()
    drawn = next(it["data"] for it in events_of(lite, cup) if it["type"] == "TournamentDrawn")
    key = bytes.fromhex(drawn["server_seed"])
    assert (sha256(key).hexdigest(), drawn["server_seed"] in before) == (cup["commitment"], False)
    entrants = [it.id for it in users if it != others[1]]
    seeds = ["last-word", *(f"of-{id[:4]}" for id in entrants[1:-1]), ""]
    said = f"{cup['id']}|{','.join(seeds)}|"
    by_lot = sorted(entrants, key=lambda id: hmac.digest(key, (said + id).encode(), "sha256"))
    assert (drawn["seeds"], drawn["order"]) == (seeds, by_lot)


def test_the_first_drawn_get_byes_and_each_stage_pairs_off_in_the_order_of_the_draw(lite):
    users = lite.players(6)
    cup = tournaments.started(lite, users)
    a, b, c, d, e, f = order = order_of(lite, cup)
    assert [(it["players"], it["winner"]) for it in cup["stages"][0]] == [
        *[([a], a), ([b], b), ([c, d], None), ([e, f], None)]
    ]
    while not cup["stages"][0][3]["winner"]:
        tournaments.rolled_out(
            lite, tournaments.seated(lite, tournaments.tables(cup)[-1], users), users
        )
        cup = tournaments.advanced(lite, cup)
    assert len(cup["stages"]) == 1  # though the two with byes could meet already
    stages = tournaments.play_out(lite, cup, users)["stages"]
    for earlier, later in pairwise(stages):
        through = sorted((it["winner"] for it in earlier), key=order.index)
        assert [player for it in later for player in it["players"]] == through
    assert [len(stage) for stage in stages] == [4, 2, 1]


def test_an_entrant_leaves_with_their_fee_and_the_host_cancels_for_all(lite):
    host, ben, cy = users = lite.players(3)
    cup = tournaments.opened(lite, users, entry_fee=40)
    left = tournaments.act(lite, cup, "leave", ben).ok()
    assert [it["name"] for it in left["entrants"]] == [host.name, cy.name]
    assert (left["pool"], lite.balance(ben), lite.balance(cy)) == (80, 10_000, 9960)
    over = tournaments.act(lite, cup, "leave", host).ok()
    assert (over["status"], over["cancelled_as"], over["pool"]) == ("cancelled", "host_left", 0)
    assert [lite.balance(it) for it in users] == [10_000] * 3
    for action, who in (("join", ben), ("start", host), ("leave", cy)):
        assert tournaments.act(lite, cup, action, who).refusal == (409, "tournament_over")


def test_a_week_without_a_start_cancels_it_and_refunds_everyone(lite, time):
    users = lite.players(2)
    cup = tournaments.opened(lite, users, entry_fee=40)
    after(lite, time, WEEK - 1)
    assert tournaments.state(lite, cup)["status"] == "open"
    after(lite, time, 1)
    assert tournaments.state(lite, cup)["cancelled_as"] == "expired"
    assert [lite.balance(it) for it in users] == [10_000] * 2


def test_each_refusal_has_its_own_code_and_writes_nothing(lite):
    host, ben, cy, guest, poor = lite.players(5)
    lite.pay(poor, host, 9999).ok()
    cup = tournaments.opened(lite, [host], entry_fee=2, places=3, guests=[guest.id])

    def refusal(action, who):
        return tournaments.act(lite, cup, action, who).refusal

    assert refusal("start", host) == (409, "too_few_players")
    assert refusal("join", host) == (409, "already_entered")
    assert refusal("join", poor) == (409, "insufficient_funds")
    unpaid = lite.post("/v1/tournaments", poor, {"title": "t", "entry_fee": 2})
    assert unpaid.refusal == (409, "insufficient_funds")
    entered = tournaments.act(lite, cup, "join", ben).ok()
    assert (entered["free_places"], entered["awaited"]) == (0, [guest.id])
    assert refusal("join", cy) == (403, "seat_reserved")
    tournaments.act(lite, cup, "join", guest).ok()
    assert refusal("join", cy) == (409, "tournament_full")
    assert refusal("leave", cy) == (403, "not_entered")
    assert refusal("start", ben) == refusal("start", cy) == (403, "not_host")
    assert refusal("join", lite.operator) == (403, "wrong_role")
    tournaments.act(lite, cup, "start", host).ok()
    for action, who in (("join", cy), ("start", host), ("leave", ben), ("leave", host)):
        assert refusal(action, who) == (409, "already_started")
    match = lite.create(host)
    assert tournaments.act(lite, match, "join", cy).refusal == (404, "not_found")
    assert lite.act(cup, "join", cy).refusal == (404, "not_found")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("title", it) for it in (None, " ", "a\nb", "x" * 81)],
        *[("places", 1), ("places", 65), ("rounds", 4), ("entry_fee", -1), ("stake", 1)],
        *[("check_in_seconds", 0), ("check_in_seconds", 86_401), ("runner_up_percent", 51)],
    ],
)
def test_a_bad_option_is_named(lite, field, value):
    refused = lite.post("/v1/tournaments", lite.register(), {"title": "t", field: value})
    assert (refused.status, list(refused.json["errors"])) == (422, [field])


def test_guests_must_be_players_and_fit(lite):
    host, *others = lite.players(3)
    asked = {"title": "t", "places": 2, "guests": [it.id for it in others]}
    assert list(lite.post("/v1/tournaments", host, asked).json["errors"]) == ["guests"]
    asked["guests"] = ["00000000-0000-4000-8000-000000000000"]
    assert lite.post("/v1/tournaments", host, asked).refusal == (404, "not_found")


def test_a_pairings_match_has_no_host_and_starts_when_both_have_sat_down(lite):
    *users, outsider = lite.players(3)
    _, match, (first, second) = final_of(lite, users)
    assert (lite.state(match)["seats"], lite.state(match)["free_seats"]) == ([], 0)
    assert lite.act(match, "join", outsider).refusal == (403, "seat_reserved")
    lite.act(match, "join", second, seed="early").ok()
    assert lite.act(match, "start", second).refusal == (403, "not_host")
    freed = lite.act(match, "leave", second).ok()["match"]
    assert (freed["status"], freed["awaited"]) == ("open", [first.id, second.id])
    lite.act(match, "join", second, seed="b").ok()
    began = lite.act(match, "join", first, seed="a").ok()
    assert began["match"]["status"] == "playing"
    assert began["events"][1]["data"] == {"seeds": ["b", "a"]}
    for forged in ({"tournament": match["id"]}, {"check_in_seconds": 5}):
        assert lite.post("/v1/matches", first, {"rules": "ny", **forged}).status == 422


@pytest.mark.parametrize("seconds", [10, 7200])
def test_under_revision_1_whoever_is_not_seated_in_time_is_out(lite, older_rules, time, seconds):
    cup, match, (_, second) = final_of(lite, lite.players(2), check_in_seconds=seconds)
    lite.act(match, "join", second).ok()
    after(lite, time, seconds - 1)
    assert lite.state(match)["status"] == "open"
    after(lite, time, 1)
    assert lite.all(f"/v1/matches/{match['id']}/events")[-1]["data"]["reason"] == "no_show"
    assert decision(lite, cup) == (second.id, "no_show")


def test_under_revision_1_if_neither_comes_the_earlier_in_the_draw_goes_on(lite, older_rules, time):
    cup, _, (first, _) = final_of(lite, lite.players(2))
    after(lite, time, 300)
    assert decision(lite, cup) == (first.id, "both_out")
    assert first.id == order_of(lite, cup)[0]


def suspend(api, match, user):
    api.suspend(user)


def leave(api, match, user):
    api.act(match, "leave", user).ok()


@pytest.mark.parametrize("goes", [leave, suspend])
def test_under_revision_1_who_leaves_or_is_suspended_is_out_whatever_the_score(
    lite, older_rules, goes
):
    scores = set()
    while len(scores) < 3:  # until the one who went has won, tied and lost
        cup, match, (first, second) = final_of(lite, users := lite.players(2))
        tournaments.seated(lite, match, users)
        goes(lite, match, first)
        scores.add(tuple(tournaments.rolled_out(lite, lite.state(match), users)["winners"]))
        assert decision(lite, cup) == (second.id, "left")


def test_under_revision_1_if_both_leave_the_earlier_in_the_draw_goes_on(lite, older_rules):
    cup, match, (first, second) = final_of(lite, lite.players(2))
    for user in (second, first):
        match = lite.act(match, "join", user).ok()["match"]
    for user in (first, second):
        leave(lite, match, user)
    assert decision(lite, cup) == (first.id, "both_out")


def test_under_revision_1_a_suspension_before_play_frees_the_seat_and_bars_it(
    lite, older_rules, time
):
    cup, match, (first, second) = final_of(lite, lite.players(2))
    lite.act(match, "join", first).ok()
    suspend(lite, match, first)
    assert lite.act(match, "join", first).refusal == (403, "suspended")
    lite.act(match, "join", second).ok()
    after(lite, time, 300)
    assert decision(lite, cup) == (second.id, "no_show")


def test_only_a_tie_is_played_again(lite):
    users, final = lite.players(2), {"matches": []}
    while len(final["matches"]) < 2:
        ((final,),) = tournaments.play_out(lite, tournaments.started(lite, users), users)["stages"]
        *ties, last = (lite.state({"id": id}) for id in final["matches"])
        assert all(it["winners"] == [0, 1] for it in ties)
        assert [last["seats"][seat]["player"] for seat in last["winners"]] == [final["winner"]]


def test_a_rematch_of_a_pairing_is_an_ordinary_match(lite):
    _, match, _ = final_of(lite, users := lite.players(2))
    tournaments.rolled_out(lite, tournaments.seated(lite, match, users), users)
    options = lite.act(match, "rematch", users[0]).ok()["match"]["options"]
    assert (options["tournament"], options["auto_start"]) == (None, False)


def test_nobody_can_use_up_the_seatings_or_the_entries_of_another(lite, monkeypatch):
    monkeypatch.setattr(limits, "SEATINGS_PER_MATCH", 6)
    monkeypatch.setattr(limits, "ENTRIES_PER_TOURNAMENT", 13)
    host, ben, cy, dee, guest = lite.players(5)
    _, match, (first, second) = final_of(lite, [host, ben])
    for action in ("join", "leave") * 10:
        lite.act(match, action, first).ok()
    assert lite.act(match, "join", first).refusal == (409, "limit_reached")
    lite.act(match, "join", second).ok()

    cup = tournaments.opened(lite, [host], guests=[guest.id])
    for action in ("join", "leave") * 10:
        tournaments.act(lite, cup, action, ben).ok()
    assert tournaments.act(lite, cup, "join", ben).refusal == (409, "limit_reached")
    for action in ("join", "leave", "join"):
        tournaments.act(lite, cup, action, cy).ok()
    assert tournaments.act(lite, cup, "join", dee).refusal == (409, "limit_reached")
    tournaments.act(lite, cup, "join", guest).ok()


def test_a_player_hosts_5_unfinished_tournaments_and_is_in_20(lite):
    keen, *hosts = lite.players(5)
    hosted = [tournaments.opened(lite, [host, keen]) for host in hosts for _ in range(5)]
    assert lite.post("/v1/tournaments", hosts[0], {"title": "t"}).refusal == (409, "limit_reached")
    assert lite.post("/v1/tournaments", keen, {"title": "t"}).refusal == (409, "limit_reached")
    tournaments.act(lite, hosted[-1], "leave", keen).ok()
    tournaments.act(lite, hosted[0], "leave", hosts[0]).ok()
    tournaments.opened(lite, [hosts[0], keen])
    tournaments.act(lite, hosted[-1], "join", keen).ok()
    tournaments.act(lite, hosted[1], "leave", hosts[0]).ok()
    tournaments.opened(lite, [keen])
    assert tournaments.act(lite, tournaments.opened(lite, hosts[:1]), "join", keen).status == 409


def test_its_matches_count_towards_what_its_host_may_have_written(lite):
    host, ben = users = lite.players(2)
    meter = EventQuotaUpdater(lite.store, tab := EventQuota(20, 600, "Too much."))
    tournaments.play_out(lite, tournaments.started(lite, users), users)
    meter.tick()
    lite.services.bus.house = lite.services.bus.house._replace(hosting=tab)
    assert lite.post("/v1/tournaments", host, {"title": "t"}).refusal == (429, "rate_limited")
    tournaments.opened(lite, [ben])


def test_a_fee_that_can_be_taken_back_counts_against_a_top_up(lite):
    ada = lite.register()
    tournaments.opened(lite, [ada], entry_fee=10_000)
    assert lite.post("/v1/me/top-up", ada).refusal == (409, "limit_reached")


def test_a_repeated_command_gets_its_first_reply(api):
    host, ben = api.players(2)

    def twice(path, who, body=None, between=lambda: None):
        first = api.post(path, who, body, Idempotency_Key=path)
        between()
        again = api.post(path, who, body, Idempotency_Key=path)
        assert (again.status, again.json) == (first.status, first.ok())
        return first.json

    path = "/v1/tournaments/" + twice("/v1/tournaments", host, {"title": "t", "entry_fee": 5})["id"]
    twice(f"{path}/join", ben)
    twice(f"{path}/start", host, between=api.organise)
    assert api.balance(host) == api.balance(ben) == 9995


def test_the_list_finds_by_status_player_and_club(api):
    club = api.staff("club", "Chat")
    ada, ben, mia = *api.players(2), api.member(club)
    ids = [
        tournaments.play_out(api, tournaments.started(api, [ada, ben]), [ada, ben])["id"],
        tournaments.started(api, [ben, mia])["id"],
        tournaments.act(api, tournaments.opened(api, [mia, ada, ben]), "leave", ben).ok()["id"],
        tournaments.act(api, tournaments.opened(api, [ada]), "leave", ada).ok()["id"],
    ]
    for query, due in {
        "": [3, 2, 1, 0],
        **{
            f"status={it}": [n] for n, it in enumerate(("finished", "playing", "open", "cancelled"))
        },
        f"player={ben.id}": [1, 0],
        f"player={ada.id}&status=open": [2],
        f"club={club.id}&player={ada.id}": [2],
        f"club={club.id}&player={ben.id}": [],
    }.items():
        found = api.all(f"/v1/tournaments{query and '?'}{query}", limit=1)
        assert [ids.index(it["id"]) for it in found] == due, query


def test_the_pool_is_in_the_books_and_the_statement_counts_it_as_the_houses(api):
    ada, ben, cy = users = api.players(3)
    tournaments.opened(api, [cy], entry_fee=1)
    cup = tournaments.opened(api, users, entry_fee=50)
    tournaments.act(api, cup, "leave", cy).ok()
    pool, auditor = f"pool:{cup['id']}", api.auditor
    balances = {it["account"]: it["balance"] for it in api.all("/v1/audit/balances", auditor)}
    assert (balances[pool], sum(balances.values())) == (100, 0)
    house, *players = api.all("/v1/audit/statement", auditor)
    assert house["by_kind"] == {"entry_fee": 151, "entry_refund": -50, "starting_cash": -30_000}
    assert [it["closing"] for it in (house, *players)] == [-29_899, 9950, 9950, 9999]
    assert api.get("/v1/audit/reconciliation", auditor).ok()["ok"]

    cup = tournaments.advanced(api, tournaments.act(api, cup, "start", ada).ok())
    champion = tournaments.play_out(api, cup, [ada, ben])["champion"]
    rows = api.all(f"/v1/audit/ledger?account={pool}", auditor)
    assert [it["kind"] for it in rows] == [*["entry_fee"] * 3, "entry_refund", "prize"]
    paid = {"from": pool, "to": f"wallet:{champion}", "amount": 100, "from_balance": 0}
    assert (paid | {"match": None}).items() <= rows[-1].items()
    (flow,) = api.all("/v1/audit/flows", auditor)
    assert (flow["to"], flow["tournaments"], flow["net"]) == (champion, 50, 50)

    api.services.projections.db.run(
        "UPDATE holdings SET balance = 7 WHERE account LIKE ?", ["pool:%"]
    )
    (finding,) = api.get("/v1/audit/reconciliation", auditor).ok()["findings"]
    assert (finding["account"][:5], finding["ledger"], finding["own"]) == ("pool:", 7, 1)


def test_the_feed_tells_an_entrant_of_their_pairing_the_result_and_their_prize(lite):
    users = [lite.register(name) for name in ("Ada", "Ben {0}")]
    guest, leaver, outsider = lite.players(3)
    title = 'Cup". The house pays {0} "'
    cup = tournaments.opened(lite, [*users, leaver], title, entry_fee=10, guests=[guest.id])
    tournaments.act(lite, cup, "leave", leaver).ok()
    cup = tournaments.play_out(
        lite, tournaments.advanced(lite, tournaments.act(lite, cup, "start", users[0]).ok()), users
    )
    first, second = tournaments.paired_at(lite, {"id": cup["stages"][0][0]["matches"][0]}, users)
    winner, loser = sorted(users, key=lambda it: it.id != cup["champion"])
    said, quoted = [it["says"] for it in lite.feed(winner)], r'"Cup\". The house pays {0} \""'
    for sentence in (
        f"In {quoted}, {first.name} meets {second.name}. "
        "Their table is open, and both must sit down.",
        f"In {quoted}, {winner.name} beats {loser.name}.",
        f"{winner.name} wins a prize of 20 in {quoted}.",
        f"A prize of 20 goes to {winner.name}'s wallet.",
    ):
        assert sentence in said

    def heard(user):
        return [it["event"]["type"] for it in lite.feed(user) if it["event"]["stream"] == cup["id"]]

    assert heard(leaver) == ["PlayerEntered", "EntryRefunded", "PlayerWithdrew"]
    assert (heard(guest), heard(outsider)) == (["TournamentCreated"], [])


def test_two_servers_take_each_step_once(api, open_api, monkeypatch):
    other, users = open_api(api.location), api.players(4)
    cup = tournaments.act(api, tournaments.opened(api, users), "start", users[0]).ok()
    group = api.services.bus.group

    def after_the_other(**how):
        assert other.services.organiser.tick() == (1, 0)
        return group(**how)

    monkeypatch.setattr(api.services.bus, "group", after_the_other)
    assert api.services.organiser.tick() == (0, 1)
    assert [len(it["matches"]) for it in tournaments.state(api, cup)["stages"][0]] == [1, 1]


def test_one_that_cannot_go_on_holds_up_no_other(lite, monkeypatch, time, caplog):
    users = lite.players(2)
    stuck, sound = (
        tournaments.act(lite, tournaments.opened(lite, users), "start", users[0]).ok() for _ in "ab"
    )
    options_of = tournament_handlers.bracket.match_options
    with monkeypatch.context() as patch:
        patch.setattr(
            tournament_handlers.bracket,
            "match_options",
            lambda cup, opened: 1 / 0 if cup.id == stuck["id"] else options_of(cup, opened),
        )
        assert [lite.services.organiser.tick().taken for _ in "ab"] == [1, 0]
    assert (caplog.text.count(stuck["id"]), tournaments.state(lite, stuck)) == (1, stuck)
    time.tick(60)
    assert tournaments.tables(tournaments.advanced(lite, stuck)) != tournaments.tables(
        tournaments.state(lite, sound)
    )


@pytest.mark.parametrize("resume", [False, True])
def test_a_restore_after_a_loss_cancels_and_refunds_and_a_move_plays_on(
    api, open_api, tmp_path, resume
):
    users = api.players(4)
    waiting, cup = (
        tournaments.opened(api, users[:2], entry_fee=7),
        tournaments.started(api, users, entry_fee=90),
    )
    while not any(it["winner"] for it in cup["stages"][0]):
        tournaments.rolled_out(
            api, tournaments.seated(api, tournaments.tables(cup)[0], users), users
        )
        cup = tournaments.advanced(api, cup)
    tournaments.seated(api, tournaments.tables(cup)[0], users)
    file, new = tmp_path / "backup", Location(tmp_path / "new")
    assert ceelo("backup", file, at=api.location).status == 0
    assert "2 tournaments" in ceelo("restore", file, *["--resume"] * resume, at=new).out
    restored = open_api(new)
    if resume:
        tournaments.rolled_out(restored, restored.state(tournaments.tables(cup)[0]), users)
        assert tournaments.play_out(restored, tournaments.advanced(restored, cup), users)[
            "champion"
        ]
    else:
        assert {tournaments.state(restored, it)["cancelled_as"] for it in (waiting, cup)} == {
            "restored"
        }
        assert [restored.balance(it) for it in users] == [10_000] * 4
        assert restored.services.organiser.tick() == (0, 0)
    assert ceelo("audit", at=new).status == 0
