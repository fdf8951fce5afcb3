"""The Python client at sealed tables, before an honest server and a crooked one."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ceelo_es.client import Client, NotSigned, Refused, Unreachable
from ceelo_es.client import vault as vaults
from ceelo_es.errors import Damaged, Unusable
from tests.support import forks, sealing
from tests.support.client import User
from tests.support.stub_server import passing_to, reply


class Front:
    """What the client takes for the server. It remembers every command that reaches it."""

    def __init__(self, api):
        self.api, self.edit, self.swallows, self.commands = api, lambda path, body: body, (), []
        self.refuses = {}

    def __call__(self, request):
        action = request.path.rpartition("/")[2]
        if request.command == "POST":
            self.commands.append((action, json.loads(request.body)))
        if action in self.swallows:
            return reply(request, 503)
        if problem := self.refuses.get(action):
            kind = {"Content-Type": "application/problem+json"}
            return reply(request, problem["status"], json.dumps(problem).encode(), kind)
        return passing_to(self.api, self.edit)(request)

    def signatures(self, action):
        return {body.get("signature") for sent, body in self.commands if sent == action} - {None}


@pytest.fixture
def front(lite):
    return Front(lite)


@pytest.fixture
def client_of(front, stub_server, tmp_path):
    """Each call is as a restart of that player's program."""
    url, opened = stub_server(front).url, []

    def start(user, vault="vault"):
        opened.append(Client(url, user.token, patience=0, vault=vault and tmp_path / vault))
        return opened[-1]

    yield start
    for client in opened:
        client.close()


@pytest.fixture
def ada(lite):
    return lite.register("Ada")


@pytest.fixture
def friends(lite):
    """The operator's, who sign by hand."""
    return lite.players(2)


@pytest.fixture
def seated(lite, client_of, ada, friends):
    """Gives a match of street that has begun with Ada, at seat 2, to the banker's left."""

    def begin():
        while True:
            table = lite.create(friends[0], "street", seats=3, buy_in=100, rounds=5, sealed=True)
            lite.sit(table, "join", friends[1]).ok()
            client_of(ada).join(table["id"])
            lite.sit(table, "start", friends[0]).ok()
            lite.act(table, "ready", friends[1]).ok()
            moves(client_of(ada), table)
            if (match := lite.state(table))["banker"] == 1:
                return match

    return begin


def by_hand(api, match, friends, amount=0):
    match = api.state(match)
    who = friends[match["turn"]["seat"]]
    api.act(match, match["turn"]["action"], who, **sealing.moving(match, amount)).ok()


def moves(client, match, amount=None):
    return client.move(client.match(match["id"]), amount)


def finish(match, player_of):
    while match.mover:
        most = match.turn.max
        match = player_of(match.mover.player).move(match, most and min(most, 10))
    return match


def withheld(code, saying):
    return pytest.raises(NotSigned, match=saying, check=lambda error: error.code == code)


@pytest.mark.parametrize("rules", ["ny", "street", "pot"])
def test_it_plays_as_ever_through_restarts_and_keeps_its_key(
    lite, client_of, front, rules, tmp_path
):
    users = {it.id: it for it in lite.players(2)}
    host, guest = map(client_of, users.values())
    cash = {"buy_in": 100} if rules == "street" else {"stake": 5}
    match = host.create(rules, rounds=3, sealed=True, **cash)
    guest.leave(guest.join(match))
    first = finish(host.start(guest.join(match)), lambda id: client_of(users[id]))
    assert any("every player signature and revealed link" in line for line in guest.verify(first))
    guest.rematch(first)
    second = finish(guest.start(host.rematch(first)), {host.id: host, guest.id: guest}.get)
    keys = [{seat.player: seat.key for seat in it.seats} for it in (first, second)]
    assert (keys[0] == keys[1], len(set(keys[0].values())), second.sealed) == (True, 2, True)
    assert (tmp_path / "vault").stat().st_mode & 0o777 == 0o600
    secret = vaults.Vault(tmp_path / "vault").secret_of(host.id)
    assert secret not in json.dumps(front.commands)


def test_a_club_signs_for_its_members_at_a_private_table(lite, client_of):
    club = client_of(lite.staff("club", "Chat"))
    members = {it.id: club.member(it.id) for it in map(club.register, ("Mia", "Noor"))}
    host, guest = members.values()
    match = host.create("pot", rounds=2, sealed=True, private=True)
    guest.join(match.id, host.get(f"/v1/matches/{match.id}/invite")["invite"])
    assert finish(host.start(match.id), members.get).status == "finished"


def test_only_a_sealed_match_makes_the_usual_vault(lite, client_of, ada, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "own"))
    client, host = client_of(ada, vault=None), lite.register()
    client.verify(finish(client.start(client.create("ny", bots=1)), lambda _: client))
    assert not (tmp_path / "own").exists()
    client.join(lite.create(host, sealed=True)["id"])
    assert (tmp_path / "own/ceelo/vault.sqlite").exists()


def test_a_server_that_asks_twice_with_other_bets_gets_one_signature_even_after_a_restart(
    lite, open_api, front, client_of, ada, friends, seated
):
    match, client = seated(), client_of(ada)
    by_hand(lite, match, friends, 50)
    moves(client, match, 10)
    fork = open_api(forks.copy_of(lite))
    by_hand(lite, match, friends, 1)
    front.swallows = ["reveal"]  # it reads the link, and pretends that the request failed
    with pytest.raises(Unreachable):
        moves(client, match)
    by_hand(fork, match, friends, 40)
    front.api, front.swallows = fork, []
    for asked in (client, client, client_of(ada)):
        with withheld("false_table", "asks again for your link of round 1|events about .*the bets"):
            moves(asked, match)
    assert [action for action, _ in front.commands].count("reveal") == 1
    front.api = lite  # the same terms may be sent again
    assert moves(client_of(ada), match).turn.seat == 0
    assert len(front.signatures("reveal")) == 1


def test_it_signs_one_amount_for_a_fade_and_none_that_the_rules_would_refuse(
    lite, front, client_of, ada, friends, seated
):
    match = seated()
    by_hand(lite, match, friends, 50)
    for amount, code in ((51, "amount_out_of_range"), (2.5, "invalid"), (True, "invalid")):
        with pytest.raises(Refused, check=lambda refusal, code=code: refusal.code == code):
            moves(client_of(ada), match, amount)
    front.swallows, state = ["fade"], client_of(ada).match(match["id"])
    with pytest.raises(Unreachable):
        moves(client_of(ada), match, 10)
    front.swallows = []
    with withheld("already_signed", "to fade 10 in round 1"):
        moves(client_of(ada), match, 50)
    moves(client_of(ada), match, 10.0)
    with pytest.raises(Refused, match="seat 0's turn"):  # from a state that is out of date
        client_of(ada).move(state, 20)
    assert len(front.signatures("fade")) == 1


def test_two_programs_with_one_vault_sign_one_amount(lite, front, client_of, ada, friends, seated):
    match = seated()
    by_hand(lite, match, friends, 50)
    front.swallows = ["fade"]
    with ThreadPoolExecutor(6) as pool:
        tries = [pool.submit(moves, client_of(ada), match, amount) for amount in range(6)]
    assert sorted(it.exception().code for it in tries) == ["already_signed"] * 5 + ["unreachable"]
    assert len(front.signatures("fade")) == 1


def test_once_a_later_link_is_out_it_signs_for_no_earlier_round(
    lite, open_api, front, client_of, ada, friends, seated
):
    match = seated()
    by_hand(lite, match, friends, 50)
    fork, client = open_api(forks.copy_of(lite)), client_of(ada)
    moves(client, match, 0)
    by_hand(lite, match, friends, 0)
    moves(client, match, 5)  # as the banker of round 2
    front.api = fork
    with withheld("false_table", "fade in round 1, after you signed to bank in round 2"):
        moves(client_of(ada), match, 0)


def test_it_stops_if_another_seats_chain_changes(lite, open_api, front, client_of, ada, friends):
    host = client_of(ada)
    table = lite.state({"id": host.create("pot", sealed=True).id})
    fork = open_api(forks.copy_of(lite))
    for api, secret in ((lite, None), (fork, "chosen later")):
        api.sit(table, "join", friends[0], secret=secret).ok()
    host.start(table["id"])
    match = fork.ready(
        fork.act(table, "start", ada, **front.commands[-1][1]).ok()["match"], friends
    )
    if match["turn"]["seat"] == 1:
        fork.act(match, "reveal", friends[0], **sealing.moving(match, 0, "chosen later")).ok()
    front.api = fork
    with withheld("false_table", "chains have changed since you last signed"):
        moves(client_of(ada), match)


def test_a_device_without_the_secret_does_not_say_that_it_is_ready(lite, client_of, ada, friends):
    table = lite.create(friends[0], sealed=True)
    client_of(ada).join(table["id"])
    lite.sit(table, "start", friends[0]).ok()
    with withheld("no_secret", "whose secret is not in"):
        moves(client_of(ada, "another vault"), table)
    assert moves(client_of(ada), table).round == 1


def test_it_joins_a_rematch_whose_buy_in_is_lower_for_the_empty_seat(lite, client_of, ada, friends):
    host, guest = client_of(ada), client_of(friends[0], "another vault")
    match = host.start(guest.join(host.create("ny", seats=3, stake=10, sealed=True)))
    ended = guest.leave(match)
    host.rematch(ended)
    assert [seat.buy_in for seat in (*ended.seats, *guest.rematch(ended).seats)] == [60, 60, 30, 30]


def set_in(*path, to):
    def edit(found):
        for step in path[:-1]:
            found = found[step]
        found[path[-1]] = to

    return edit


def a_fade_of_30(page):
    next(it for it in page["items"] if it["type"] == "BetPlaced")["data"]["amount"] = 30


@pytest.mark.parametrize(
    ("of", "edit", "saying"),
    [
        ("state", set_in("digest", to="0" * 64), "the digest"),
        ("state", set_in("seats", 0, "chain", to="0" * 64), "the chains"),
        ("state", set_in("seats", 2, "bet", to=30), "the bets"),
        ("state", set_in("bank", to=99), "the bank"),
        ("state", set_in("round", to=5), "the round"),
        ("state", set_in("options", "rounds", to=1), "the options"),
        ("events", a_fade_of_30, "BetPlaced .* Must be a signature by the key of seat 2"),
        (
            "events",
            set_in("items", 0, "data", "commitment", to="0" * 64),
            "seal: The seal must have",
        ),
        ("events", set_in("items", 1, "data", to=None), "cannot be read"),
        ("events", set_in("items", to=[]), "not those of this sealed match"),
    ],
)
def test_it_reveals_nothing_at_a_false_table(
    lite, front, client_of, ada, friends, seated, of, edit, saying
):
    match = seated()
    by_hand(lite, match, friends, 50)
    moves(client_of(ada), match, 10)
    by_hand(lite, match, friends, 0)

    def lie(path, body):
        found = json.loads(body)
        if ("/events" in path) == (of == "events"):
            edit(found)
        return json.dumps(found).encode()

    front.edit = lie
    with withheld("false_table", saying):
        moves(client_of(ada), match)
    assert front.commands[-1][0] == "fade"


def test_a_new_token_plays_only_with_the_old_secret(lite, client_of, ada, friends, seated):
    match = seated()
    by_hand(lite, match, friends, 50)
    new = User(ada.id, "", lite.post(f"/v1/players/{ada.id}/token", lite.operator).ok()["token"])
    with withheld("no_secret", "whose secret is not in"):
        moves(client_of(new, vault="another"), match, 50)
    assert moves(client_of(new), match, 10).seats[2].bet == 10


def test_it_notices_a_match_that_is_not_the_sealed_one(lite, front, client_of, ada, tmp_path):
    client = client_of(ada)
    front.edit = lambda path, body: body.replace(b'"sealed":true', b'"sealed":false')
    with withheld("false_table", "is not sealed"):
        client.create("ny", sealed=True)
    plain = finish(client.start(client.create("ny", bots=1)), lambda _: client)
    sat = vaults.Signed("0" * 64, None, 0, "sit", "")
    vaults.Vault(tmp_path / "vault").record(ada.id, plain.id, sat, None)
    with pytest.raises(Damaged, match="not for the sealed match that you joined"):
        client.verify(plain)


def test_it_signs_for_no_rematch_with_another_buy_in(lite, front, client_of, ada):
    ben, client = lite.register(), client_of(ada)
    ended = client.leave(client.join(lite.create(ben, "pot", stake=1, sealed=True)["id"]))
    dear = lite.create(ben, "pot", stake=1000, sealed=True)["id"]
    problem = {"status": 422, "code": "bad_signature", "detail": "", "match": dear}
    front.refuses = {"rematch": problem}
    with withheld("false_table", "does not have the same options"):
        client.rematch(ended)
    assert front.commands[-1][0] == "rematch"


def test_a_file_that_is_no_vault_is_named_and_left_as_it_is(lite, front, client_of, ada, tmp_path):
    table = lite.create(lite.register(), sealed=True)
    (tmp_path / "notes").write_text("my notes " * 20)
    with closing(sqlite3.connect(tmp_path / "other")) as db:
        db.execute("CREATE TABLE mine (one)")
    before = [(tmp_path / name).read_bytes() for name in ("notes", "other")]
    for name in ("notes", "other", "notes/below", "data"):
        with pytest.raises(Unusable, match=f"Cannot use .*{name} as a vault"):
            client_of(ada, vault=name).join(table["id"])
    assert before == [(tmp_path / name).read_bytes() for name in ("notes", "other")]
    assert front.commands == []


def test_a_vault_keeps_the_matches_that_were_signed_in_last(tmp_path, monkeypatch):
    monkeypatch.setattr(vaults, "_MAX_MATCHES", 3)
    monkeypatch.setattr(vaults, "_RECORDS_BETWEEN_PRUNINGS", 2)
    vault, signed = vaults.Vault(tmp_path / "vault"), vaults.Signed("", None, 0, "sit", "")
    for match in "abcade":
        vault.record("ada", match, signed, lambda *_: None)
    assert [match for match in "abcde" if vault.last_signed("ada", match)] == [*"ade"]
