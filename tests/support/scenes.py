"""Plays histories that several tests need, through the API."""

from base64 import b64decode

from tests.support import tournaments
from tests.support.client import mover
from tests.support.tools import ceelo


def bet_on_the_roller(api, match, bettor, on="point", amount=50):
    return api.act(match, "side-bets", bettor, seat=match["turn"]["seat"], on=on, amount=amount)


def play_with_side_bets(api, users, watcher, rules="ny", **options):
    """The watcher bets on a point before every throw, and so both wins and loses."""
    match = api.start(users, rules, **options)
    while match["turn"]:
        if match["turn"]["action"] == "roll":
            placed = bet_on_the_roller(api, match, watcher)
            assert placed.status == 200 or placed.refusal == (409, "limit_reached")
        match = api.step(match, users)
    return match


def _pots_until_a_shootout(api, users, watcher):
    types = set()
    while "ShootoutStarted" not in types:
        match = api.start(users, "pot", stake=5, rounds=4, bots=2)
        bet_on_the_roller(api, match, watcher).ok()
        api.finish(match, users)
        types = {event["type"] for event in api.all(f"/v1/matches/{match['id']}/events")}


def _a_quick_match_with_a_clubs_member(api, player):
    users = [api.member(api.staff("club", "Chat"), "Mia"), player]
    match = [api.quick_match(user, stake=5).ok()["match"] for user in users][-1]
    while match["turn"]:
        match = api.act(match, "roll", mover(match, users), until="result").ok()["match"]
    api.act(match, "rematch", player).ok()
    assert ceelo("token", "replace", "Chat", at=api.location).status == 0


def sealed_match(api, users, rules="street", **more):
    cash = {"buy_in": 100, "rounds": 4} if rules == "street" else {"stake": 10}
    return api.start(users, rules, sealed=True, **cash | more)


def until(api, match, users, action):
    while match["turn"]["action"] != action:
        match = api.step(match, users)
    return match


def leaves_of(api, match):
    entries = api.get(f"/v1/matches/{match['id']}/bundle").ok()["entries"]
    return [b64decode(entry["leaf"]) for entry in entries]


def _a_sealed_match_with_a_leaver(api, users):
    """The first to reveal leaves and is excused. In another match the second does, and forfeits."""
    for reveals in (0, 1):
        match = until(api, sealed_match(api, users), users, "reveal")
        match = api.step(match, users) if reveals else match
        api.finish(api.act(match, "leave", mover(match, users)).ok()["match"], users)


def _refused_invitations(api, host, guest):
    match = api.create(host, stake=5, guests=[guest.id])
    cup = tournaments.opened(api, [host], entry_fee=5, guests=[guest.id])
    for blocked in (True, False):
        api.block(guest, host, blocked).ok()
    api.act(match, "cancellation", api.operator, memo="Pestering").ok()
    tournaments.act(api, cup, "join", suspect := api.register("Fay")).ok()
    api.suspend(suspect)
    tournaments.act(api, cup, "cancellation", api.operator, memo="Pestering").ok()


def _tournaments(api, users):
    tournaments.play_out(
        api, tournaments.started(api, users[:3], entry_fee=30, runner_up_percent=25), users
    )
    called_off = tournaments.opened(api, users[:2], entry_fee=10)
    for user in (users[1], users[0]):
        tournaments.act(api, called_off, "leave", user).ok()
    tournaments.opened(api, users[2:], entry_fee=15)


def _complaints(api, ada, ben):
    olu, paid = api.operator, api.pay(ben, ada, 500).ok()["id"]
    wrong = api.post("/v1/disputes", ben, {"transfer": paid, "reason": "The wrong player"}).ok()
    api.post(f"/v1/transfers/{paid}/reversal", olu, {"memo": "A slip"}).ok()
    for action, who, body in (
        ("ruling", olu, {"decision": "rejected", "note": "No."}),
        ("notes", ben, {"note": "But you moved it back."}),
        ("reopening", olu, {"note": "So I did."}),
        ("assignment", olu, {"assignee": olu.id}),
        ("notes", olu, {"note": "Their second slip.", "internal": True}),
    ):
        api.post(f"/v1/disputes/{wrong['id']}/{action}", who, body).ok()
    api.post("/v1/disputes", ada, {"about": ben.id, "reason": "They lose on purpose"}).ok()
    for player, ranked in ((ada, False), (ben, False), (ada, True)):
        api.post(f"/v1/players/{player.id}/ranking", olu, {"ranked": ranked, "memo": "m"}).ok()


def _deleted_accounts(api, users):
    """One is erased at once. The other leaves a match, and their erasure waits for a dispute."""
    gus, hal = api.register("Gus"), api.register("Hal")
    tablet = api.post("/v1/me/sessions", gus, {"device": "Tablet"}).ok()
    api.post(f"/v1/me/sessions/{tablet['session']}/revocation", gus).ok()
    for player in (gus, hal):
        api.post("/v1/transfers", player, {"to": users[0].id, "amount": 1, "memo": "Rude"}).ok()
    position = api.all(f"/v1/players/{hal.id}/ledger", hal)[-1]["position"]
    api.post("/v1/redactions", api.operator, {"position": position, "memo": "Abuse"}).ok()
    api.post("/v1/disputes", users[0], {"about": hal.id, "reason": "Rude memos"}).ok()
    left = api.start([users[0], hal], stake=5, rounds=3)
    tournaments.opened(api, [hal], entry_fee=5)
    api.delete(gus).ok()
    api.delete(hal, api.operator).ok()
    api.finish(api.state(left), users)


def close_the_period_before(api, until, auditor, **more):
    body = {"since": "2020-01-01", "until": until, "note": "No findings.", **more}
    return api.post("/v1/audit/closings", auditor, body).ok()


def everything(api, short=False):
    """Causes every type of event that a request can, except those about identities.

    It ends with a side bet on a match in play, and returns the four players, a finished match and
    the match in play. An integration test that only starts from this history can use the
    `everything` fixture, which is much quicker.

    `short` leaves out pots, clubs, sealed matches, tournaments, invitations, complaints and
    deletions.
    """
    users = ada, ben, cy, dee = [api.register(name) for name in ("Ada", "Ben", "Cy", "Dee")]
    operator = api.operator
    ny = play_with_side_bets(api, [ada, ben, cy], dee, stake=10, rounds=7)
    play_with_side_bets(api, [ben, cy], ada, "street", buy_in=200, rounds=5, bots=1)
    api.play([cy, dee], "street", buy_in=100, rounds=3, private=True)
    if not short:
        _pots_until_a_shootout(api, [ada, cy], ben)
        _a_quick_match_with_a_clubs_member(api, dee)
        _a_sealed_match_with_a_leaver(api, [ada, ben, cy])
        _tournaments(api, users)
        _refused_invitations(api, ben, cy)
    left = api.start([ada, ben, dee], "street", buy_in=100, rounds=4)
    api.finish(api.act(left, "leave", mover(left, users)).ok()["match"], users)
    api.act(api.create(ada, stake=5), "leave", ada).ok()
    api.post("/v1/transfers", ada, {"to": ben.id, "amount": 70, "memo": "lunch"}).ok()
    api.post("/v1/grants", operator, {"to": cy.id, "amount": 300, "memo": "prize"}).ok()
    broke = api.register("Eve")
    api.post("/v1/reclaims", operator, {"from": broke.id, "amount": 9500, "memo": "error"}).ok()
    api.post("/v1/me/top-up", broke).ok()
    claim = {"match": ny["id"], "round": 1, "reason": "I rolled a five"}
    dispute = api.post("/v1/disputes", ada, claim).ok()
    ruling = {"decision": "upheld", "note": "Goodwill.", "compensation": 25}
    api.post(f"/v1/disputes/{dispute['id']}/ruling", operator, ruling).ok()
    if not short:
        _complaints(api, cy, dee)
        _deleted_accounts(api, users)
    api.post(f"/v1/players/{broke.id}/name", operator, {"name": "Evelyn"}).ok()
    api.post(f"/v1/players/{broke.id}/token", broke).ok()
    api.suspend(broke)
    # The closing covers no event. Otherwise its root would expose any forgery that a test makes,
    # and so hide a fault in the check that the test is about.
    close_the_period_before(api, "2020-02-01", api.staff("auditor", "Temp"), size=0)
    api.revoke("Temp")
    playing = api.start([ada, ben], stake=20, turn_seconds=86_400)
    playing = bet_on_the_roller(api, playing, dee).ok()["match"]
    return users, ny, playing
