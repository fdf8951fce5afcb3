"""Each query of the SQL guide finds the case that was planted for it, and nothing else."""

from collections import Counter
from contextlib import closing
from datetime import timedelta
from hashlib import sha256

import pytest
from freezegun import freeze_time

from ceelo_es.store.location import Location
from tests.support.client import LocalApi
from tests.support.forks import play_out
from tests.support.seeding import seed_randomness
from tests.support.warehouse import Warehouse, questions

pytestmark = pytest.mark.long
VOLUME, SWINGS, SAMPLE, CIRCLES, MULES, LEAVERS, TOKENS, OPERATORS, DICE, DISPUTES = questions()


def plant(api, clock):
    operator = api.operator
    ada, ben, cy, dee, gus, hal = users = list(
        map(api.register, ("Ada", "Ben", "Cy", "Dee", "Gus", "Hal"))
    )
    for _ in range(3):
        api.play(users[:3], stake=10, rounds=7)
    clock.tick(timedelta(days=2))
    api.pay(ben, dee, 700).ok()  # These two are a circle in the wrong order, and too far apart.
    clock.tick(timedelta(days=8))
    api.pay(dee, ben, 700).ok()
    for payer, payee, amount in ((ada, ben, 1000), (ben, cy, 950), (cy, ada, 900)):
        api.pay(payer, payee, amount).ok()
    mistake = api.pay(gus, hal, 300).ok()["id"]
    api.post(f"/v1/transfers/{mistake}/reversal", operator, {"memo": "A slip"}).ok()
    api.pay(hal, gus, 300).ok()
    for mule in api.players(3):
        api.pay(mule, gus, 9000).ok()
    api.pay(api.register(), ada, 50).ok()
    for leaver, times in ((hal, 3), (cy, 2)):
        for _ in range(times):
            match = api.start([gus, leaver], stake=10)
            api.finish(api.act(match, "leave", leaver).ok()["match"], users)
    whales = [dee, gus]
    while not api.all("/v1/audit/settlements?min_amount=5000", api.auditor):
        play_out(api, api.start(whales, "street", buy_in=5000, rounds=1), whales, 5000)

    token = api.post(f"/v1/players/{cy.id}/token", operator, {"memo": "A caller"}).ok()["token"]
    api.pay(cy._replace(token=token), hal, 5000).ok()
    token = api.post(f"/v1/players/{ben.id}/token", ben).ok()["token"]
    api.pay(ben._replace(token=token), hal, 20).ok()
    for amount in (200, 400):
        api.post("/v1/grants", operator, {"to": dee.id, "amount": amount, "memo": "Prize"}).ok()
    dispute = api.post("/v1/disputes", ada, {"reason": "My dice"}).ok()
    api.post("/v1/disputes", ada, {"about": hal.id, "reason": "They lose on purpose"}).ok()
    clock.tick(timedelta(minutes=90))
    ruling = {"decision": "upheld", "note": "Goodwill.", "compensation": 25}
    api.post(f"/v1/disputes/{dispute['id']}/ruling", operator, ruling).ok()


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    with pytest.MonkeyPatch.context() as patches, freeze_time("2026-12-05") as clock:
        seed_randomness("the SQL guide", patches.setattr)
        with closing(LocalApi(Location(folder / "data"))) as api:
            plant(api, clock)
            made = Warehouse(api, folder / "desk")
            made.update()
            made.settlements = api.all("/v1/audit/settlements", api.auditor)
            made.rolls = api.all("/v1/audit/events?type=DiceRolled", api.auditor)
            made.seats = {it["id"]: it["seats"] for it in api.all("/v1/matches")}
    return made


def columns(warehouse, sql, *names):
    return [tuple(row[name] for name in names) for row in warehouse.rows(sql)]


def test_daily_volume(warehouse):
    def on(day):
        amounts = [it["amount"] for it in warehouse.settlements if it["time"].startswith(day)]
        return day, len(amounts), sum(amounts)

    assert warehouse.tuples(VOLUME) == [on("2026-12-05"), on("2026-12-15")]


def test_the_largest_swings(warehouse):
    largest = columns(warehouse, SWINGS, "day", "name", "swing")
    swings = {name: swing for day, name, swing in largest[:2] if day == "2026-12-15"}
    assert (swings.keys(), abs(swings["Dee"])) == ({"Dee", "Gus"}, 5000)
    assert swings["Dee"] * swings["Gus"] < 0
    assert all(abs(swing) < 1000 for *_, swing in largest[2:])


def test_the_sample_follows_from_its_seed_alone(warehouse):
    rows_of_event = Counter(it["position"] for it in warehouse.settlements)
    places = [(position, leg) for position, legs in rows_of_event.items() for leg in range(legs)]
    places.sort(key=lambda place: sha256("my seed:{}:{}".format(*place).encode()).digest())
    assert len(places) > 40
    assert columns(warehouse, SAMPLE, "position", "leg") == places[:25]


def test_the_circle(warehouse):
    circles = columns(warehouse, CIRCLES, "route", "sent", "returned")
    assert circles == [(["Ada", "Ben", "Cy", "Ada"], 1000, 900)]


def test_the_collector_of_new_accounts(warehouse):
    assert columns(warehouse, MULES, "to_name", "new_accounts", "collected") == [("Gus", 3, 27_000)]


def test_the_player_who_walks_out(warehouse):
    assert columns(warehouse, LEAVERS, "name", "against_name", "matches") == [("Hal", "Gus", 3)]


def test_the_transfer_after_a_replaced_token(warehouse):
    found = columns(warehouse, TOKENS, "replaced_by", "from_name", "to_name", "amount")
    assert found == [("staff:Olu", "Cy", "Hal", 5000)]


def test_the_operators_payments(warehouse):
    assert warehouse.tuples(OPERATORS) == [
        ("Olu", "grant", 2, 600, 400),
        ("Olu", "reversal", 1, 300, 300),
        ("Olu", "compensation", 1, 25, 25),
    ]


def test_the_luckiest_dice(warehouse):
    throws, hits = Counter(), Counter()
    for roll in warehouse.rolls:
        name = warehouse.seats[roll["match"]][roll["data"]["seat"]]["name"]
        throws[name] += 1
        hits[name] += roll["data"]["result"] == "four_five_six"
    z = {it: (hits[it] - n / 36) / (n * (1 / 36) * (35 / 36)) ** 0.5 for it, n in throws.items()}
    found = columns(warehouse, DICE, "name", "thrown", "hits", "z")
    assert set(found) == {(it, throws[it], hits[it], round(z[it], 2)) for it in throws}
    assert (found[0][3], hits.total() > 0) == (round(max(z.values()), 2), True)


def test_the_disputes(warehouse):
    assert warehouse.tuples(DISPUTES) == [("player", 1, 1, 0, 0, None), ("self", 1, 0, 1, 25, 90)]
