"""A socket's commands share commits, and are still decided and answered in the order sent."""

import json
import random
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed

from api.http.scope import RequestScope
from ceelo_es import limits
from ceelo_es.application import group_commit
from ceelo_es.application.bus import Bus, CommandGroup
from ceelo_es.application.rate_limits import RateLimits
from ceelo_es.errors import TooMany
from ceelo_es.store.database import busy
from ceelo_es.store.repository import LongRead
from ceelo_es.store.writer import Transaction
from tests.support.sockets import Socket, frame
from tests.support.tools import eventually

MESSAGES = 150


def payment(ref, payer, payee, amount=1):
    body = {"to": payee.id, "amount": amount, "memo": str(ref)}
    return {"ref": ref, "post": "/v1/transfers", "body": body, "player": payer.id, "key": str(ref)}


def send_at_once(socket, messages):
    socket.line.socket.sendall(b"".join(frame(**message) for message in messages))


def paid(api, payee):
    """Returns the `ref` of each payment, in the order of the log."""
    return [int(row["memo"]) for row in api.all(f"/v1/players/{payee.id}/ledger", payee)[1:]]


@pytest.fixture
def studio(lite):
    """A club, some of its members, and a player for them to pay."""
    club = lite.staff("club", "Studio")
    return club, [lite.member(club) for _ in range(5)], lite.register()


@pytest.fixture
def groups(monkeypatch):
    """The envelopes of each commit."""
    seen = []
    monkeypatch.setattr(CommandGroup, "prefetch", lambda _, envelopes: seen.append(envelopes))
    return seen


def random_messages(rng, members, payee):
    messages = []
    for ref in range(MESSAGES):
        payer = rng.choice(members)
        good = payment(ref, payer, payee)
        others = [
            rng.choice(messages or [good]) | {"ref": ref},  # This repeats an idempotency key.
            payment(ref, payer, payee, 10**8),  # The bus refuses this.
            payment(ref, payer, payee, -1),  # The schema refuses this.
            good | {"player": payee.id},
            good | {"post": "/v1/nothing"},
            good | {"post": "/v1/disputes", "body": {"reason": "This has a look-up."}},
            {"ref": ref},
        ]
        messages.append(good if rng.random() < 0.8 else rng.choice(others))
    return messages


def disturb(monkeypatch, rng):
    """Makes every kind of delay and refusal common."""

    def sometimes(owner, name, chance, instead):
        usual = getattr(owner, name)

        def either(*arguments):
            return (instead if rng.random() < chance else usual)(*arguments)

        monkeypatch.setattr(owner, name, either)

    def raising(error):
        def fail(*_):
            raise error

        return fail

    wait_for = RequestScope.wait_for

    def time_out_at_once(scope, future, _, give_up):
        return wait_for(scope, future, 1e-9, give_up)

    sometimes(RequestScope, "wait_for", 0.05, time_out_at_once)
    sometimes(Bus, "identify_from_cache", 0.2, lambda *_: None)
    sometimes(CommandGroup, "_decide", 0.1, raising(LongRead("nothing")))
    sometimes(RateLimits, "request", 0.02, raising(TooMany("Slow down.", 1)))
    sometimes(Transaction, "save", 0.03, raising(busy()))
    monkeypatch.setattr(group_commit, "_MAX_COMMANDS_PER_COMMIT", rng.choice([3, 64]))
    monkeypatch.setattr(limits, "LARGE_COMMAND_EVENTS", rng.choice([1, 500]))


@pytest.mark.parametrize("ending", ["none", "the client goes", "the server stops"])
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.long) for n in range(1, 9))]
)
def test_the_order_holds_whatever_delays_or_refuses_a_command(lite, studio, seed, ending):
    club, members, payee = studio
    rng = random.Random(f"{seed} {ending}")
    messages, replies = random_messages(rng, members, payee), []
    with Socket(lite, club) as socket, pytest.MonkeyPatch.context() as monkeypatch:
        disturb(monkeypatch, rng)
        send_at_once(socket, messages)
        replies += [socket.next() for _ in range(MESSAGES if ending == "none" else 40)]
        if ending == "the server stops":
            lite.begin_to_stop()
            with suppress(ConnectionClosed):
                while True:
                    replies.append(socket.next())
        socket.line.close_socket()
        eventually(lambda: lite.app.broadcaster.listeners.open == 0)

    assert [reply["ref"] for reply in replies] == list(range(len(replies)))
    assert 500 not in {reply["status"] for reply in replies}
    # A payment takes effect at the first message with its key that succeeds.
    acknowledged = dict.fromkeys(
        int(message["key"])
        for message, reply in zip(messages, replies, strict=False)
        if reply["status"] == 201 and message["post"] == "/v1/transfers"
    )
    in_the_log = paid(lite, payee)
    assert in_the_log[: len(acknowledged)] == list(acknowledged) != []
    unanswered = iter(message.get("key") for message in messages[len(replies) :])
    assert all(str(ref) in unanswered for ref in in_the_log[len(acknowledged) :])
    assert ending == "the client goes" or len(in_the_log) == len(acknowledged)


def test_commands_that_arrive_together_share_a_commit_up_to_the_limits(lite, studio, groups):
    club, members, payee = studio
    messages = [payment(ref, members[ref % 5], payee) | {"key": None} for ref in range(70)]
    with Socket(lite, club) as socket, pytest.MonkeyPatch.context() as monkeypatch:
        for size_limit, sizes in (
            (limits.SOCKET_BATCH_BYTES, [64, 6]),
            (sum(len(json.dumps(it)) for it in messages[:50]), [50, 20]),
        ):
            monkeypatch.setattr(limits, "SOCKET_BATCH_BYTES", size_limit)
            groups.clear()
            send_at_once(socket, messages)
            assert {socket.next()["status"] for _ in messages} == {201}
            assert [len(group) for group in groups] == sizes


def test_a_watch_sees_what_the_commands_before_it_did(lite):
    ada, ben = lite.players(2)
    created = lite.post("/v1/matches", ada, {"rules": "ny", "private": True}).ok()
    match = created["match"]["id"]
    join = {"ref": 1, "post": f"/v1/matches/{match}/join", "body": {"invite": created["invite"]}}
    with Socket(lite, ben) as socket:
        send_at_once(socket, [join, {"watch": match}])
        assert socket.next()["status"] == 200
        socket.until(lambda: socket.frames)


def test_a_command_with_a_look_up_waits_for_the_commit_of_those_before_it(lite, groups):
    ada, ben = lite.players(2)
    dispute = {"ref": 2, "post": "/v1/disputes", "body": {"reason": "My dice are rigged."}}
    messages = [payment(0, ada, ben), payment(1, ada, ben), dispute, payment(3, ada, ben)]
    with Socket(lite, ada) as socket:
        groups.clear()
        send_at_once(socket, messages)
        assert [socket.next()["status"] for _ in messages] == [201] * 4
    assert [len(group) for group in groups] == [2, 2]
