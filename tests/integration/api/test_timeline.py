"""One account's timeline, and the refused moves that it shows."""

import csv
import io
from datetime import timedelta

from freezegun import freeze_time

from ceelo_es import limits
from tests.support import disputes
from tests.support.client import mover
from tests.support.forks import copy_of
from tests.support.frozen import each_format, thaw
from tests.support.sockets import Socket
from tests.support.tampering import log_of


def path_of(player):
    return f"/v1/audit/players/{player.id}/timeline"


def refusals_of(api, player):
    return api.all(f"{path_of(player)}?kind=refusal", api.auditor)


def move_out_of_turn(api, users):
    """Starts a match, and has a roll refused. Returns the match and who rolled."""
    match = api.start(users)
    waiting = next(user for user in users if user != mover(match, users))
    assert api.act(match, "roll", waiting).refusal == (409, "not_your_turn")
    return match, waiting


def test_a_timeline_has_every_event_of_the_account_and_adds_up_to_its_wallet(everything):
    api, log = everything.api, log_of(everything.api.store)
    for id in (event["stream"] for event in log if event["type"] == "PlayerRegistered"):
        timeline = api.all(f"/v1/audit/players/{id}/timeline", api.operator)
        own = [position for position, event in enumerate(log) if event["stream"] == id]
        logged = [it for it in timeline if it["kind"] not in ("dispute", "refusal")]
        assert [it["position"] for it in logged] == own
        balance = 0
        for entry in (it for it in timeline if it["kind"] == "cash"):
            balance += entry["amount"]
            assert entry["balance"] == balance


def test_pages_of_any_size_and_order_give_the_same_entries(api):
    with freeze_time("2030-01-01") as clock:
        users = api.players(2)
        match, player = move_out_of_turn(api, users)
        assert api.act(match, "bank", player, amount=5).status == 409
        disputes.opened(api, player)
        clock.tick(1)
        api.pay(player, api.register(), 5).ok()
        assert api.act(match, "fade", player, amount=5).status == 409
        clock.tick(1)
        api.suspend(player)
        whole = api.all(path_of(player), api.auditor)
    assert [it["kind"] for it in whole] == [
        *("access", "cash", "cash", "dispute", "refusal", "refusal"),
        *("cash", "refusal", "sanction"),
    ]
    for limit in (1, 2, 5):
        assert api.all(path_of(player), api.auditor, limit) == whole
        assert api.all(f"{path_of(player)}?order=newest", api.auditor, limit) == whole[::-1]
    period = "since=2030-01-01T00:00:01Z&until=2030-01-01T00:00:02Z"
    assert api.all(f"{path_of(player)}?{period}", api.auditor) == whole[6:8]


def test_the_export_is_pinned_to_the_page_and_keeps_text_as_text(lite):
    ada, ben = lite.players(2)
    lite.post("/v1/transfers", ada, {"to": ben.id, "amount": 5, "memo": "=1+1"}).ok()
    shown = lite.get(path_of(ada), lite.auditor).ok()
    lite.pay(ada, ben, 6).ok()
    text = lite.get(f"{path_of(ada)}.csv?size={shown['size']}", lite.auditor).text
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert [int(row["position"]) for row in rows] == [it["position"] for it in shown["items"]]
    assert (rows[-1]["amount"], rows[-1]["memo"]) == ("-5", "'=1+1")


def test_only_staff_read_a_timeline_and_a_player_has_their_own_in_their_export(lite):
    _, player = move_out_of_turn(lite, lite.players(2))
    for path in (path_of(player), f"{path_of(player)}.csv"):
        assert (lite.get(path).status, lite.get(path, player).status) == (401, 403)
    exported = lite.get(f"/v1/players/{player.id}/export", player).ok()["timeline"]
    assert exported == lite.all(path_of(player), lite.auditor)
    assert lite.get(path_of(lite.auditor), lite.auditor).status == 404


def test_a_refused_move_is_kept_once_however_it_is_sent(api):
    match, player = move_out_of_turn(api, api.players(2))
    (first,) = refusals_of(api, player)
    assert (first["reason"], first["match"], first["round"]) == ("not_your_turn", match["id"], 1)
    assert api.act(match, "roll", player).status == 409
    with Socket(api, player) as socket:
        assert socket.post(f"/v1/matches/{match['id']}/roll")["status"] == 409
        assert refusals_of(api, player) == [first]
        assert socket.post(f"/v1/matches/{match['id']}/fade", {"amount": 5})["status"] == 409
    assert len(refusals_of(api, player)) == 2


def test_a_strangers_move_is_not_kept(lite):
    match, stranger = lite.start(lite.players(2)), lite.register()
    assert lite.act(match, "roll", stranger).status in (403, 409)
    assert refusals_of(lite, stranger) == []


def test_refused_moves_are_bounded_for_each_player_and_expire(api, monkeypatch):
    monkeypatch.setattr(limits, "REFUSED_MOVES", 2)
    with freeze_time("2030-01-01") as clock:
        _, bystander = move_out_of_turn(api, api.players(2))
        match, player = move_out_of_turn(api, api.players(2))
        for action in ("bank", "fade"):
            clock.tick(1)
            assert api.act(match, action, player, amount=5).status == 409

        def kept():
            api.store.refused_moves.expire(api.store.time.now_micros())
            return [
                [move.action for move in api.store.refused_moves.of(it.id)]
                for it in (bystander, player)
            ]

        assert kept() == [["roll"], ["bank", "fade"]]
        clock.tick(timedelta(days=limits.REFUSED_MOVE_DAYS, seconds=-1))
        assert kept() == [[], ["fade"]]


def test_a_backup_has_the_refused_moves(api, open_api):
    _, player = move_out_of_turn(api, api.players(2))
    kept, restored = refusals_of(api, player), open_api(copy_of(api))
    restored.auditor = api.auditor
    assert refusals_of(restored, player) == kept != []


@each_format(last=2)
def test_a_released_store_has_timelines_and_keeps_refused_moves(open_api, location, folder):
    api = open_api(thaw(folder, location))
    api.auditor = api.staff("auditor", "A new auditor")
    log = log_of(api.store)
    payer = next(it for it in log if it["type"] == "CashDebited" and it["actor"] == it["stream"])
    timeline = api.all(f"/v1/audit/players/{payer['stream']}/timeline", api.auditor)
    debit = next(it for it in timeline if it["position"] == log.index(payer))
    assert debit["by"] == "a session or club that was not recorded"
    _, player = move_out_of_turn(api, [api.register("New one"), api.register("New two")])
    assert len(refusals_of(api, player)) == 1
