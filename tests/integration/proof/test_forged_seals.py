"""A sealed match that the operator has changed, and signed again."""

import copy
import json
import re
from hashlib import sha256

import pytest
from freezegun import freeze_time

from ceelo_es.domain.match import sealed
from tests.support import sealing, tampering
from tests.support.client import mover
from tests.support.scenes import leaves_of, sealed_match, until
from tests.support.tampering import CHEAT, first
from tests.support.tools import ceelo


@pytest.fixture
def time():
    with freeze_time("2030-01-01") as frozen:
        yield frozen


@pytest.fixture
def events_of(time, lite):
    users = lite.players(2)

    def play():
        match = sealed_match(lite, users)
        while match["round"] < 4:
            match = lite.step(match, users)
        lite.step(until(lite, match, users, "reveal"), users)
        time.tick(60)
        assert lite.clock.tick().taken == 1
        return [*map(json.loads, leaves_of(lite, lite.finish(lite.state(match), users)))]

    return play


@pytest.fixture
def verify(tmp_path):
    def run(events):
        (tmp_path / "bundle").write_text(tampering.signed_bundle(events))
        return ceelo("verify", tmp_path / "bundle", "--key", CHEAT.verifier)

    return run


def all_of(events, type):
    return [it["data"] for it in events if it["type"] == type]


def a_changed_fade(events, _):
    first(events, "BetPlaced")["data"]["amount"] -= 1


def a_fade_with_no_signature(events, _):
    index = events.index(first(events, "BetPlaced")) + 1
    del events[index]
    for event in events[index:]:
        event["version"] -= 1


def a_signature_of_another_round(events, _):
    signed = [it for it in all_of(events, "BetSigned") if it["seat"] == 1]
    signed[0]["signature"] = signed[1]["signature"]


def a_signature_of_another_match(events, other):
    seat = (signed := first(events, "BetSigned")["data"])["seat"]
    signed["signature"] = first(other, "BetSigned", seat=seat)["data"]["signature"]


def a_swapped_chain(events, other):
    first(events, "SeatSealed")["data"]["chain"] = first(other, "SeatSealed")["data"]["chain"]


def a_chain_that_the_operator_swapped_at_their_own_seat(events, _):
    """Before its first link, with a true signature. Only the other seat's reveal gives it away."""
    created = events[0]
    digest = sha256(json.dumps(created, separators=(",", ":")).encode()).hexdigest()
    state = {"id": created["stream"], "options": created["data"]["options"], "digest": digest}
    seat = 1 - first(events, "LinkRevealed")["data"]["seat"]
    own = first(events, "SeatSealed", seat=seat)
    chain, seed = "ab" * 32, first(events, "MatchStarted")["data"]["seeds"][seat]
    terms = f"{own['actor']}|{seed}|100|{chain}|{digest}"
    own["data"] |= {"chain": chain}
    own["data"]["signature"] = sealing.signature(own["actor"], state["id"], 0, "sit", terms)


def a_swapped_commitment(events, other):
    events[0]["data"]["commitment"] = other[0]["data"]["commitment"]


def a_false_link(events, _):
    first(events, "LinkRevealed")["data"]["link"] = "00" * 32


def a_forfeit_before_its_deadline(events, _):
    for event in events:
        event["time"] = event["time"].replace("00:01:00.000000", "00:00:59.999999")


def a_forfeit_as_the_players_own_move(events, _):
    first(events, "SeatForfeited")["actor"] = events[0]["actor"]


def plain_dice_at_a_sealed_table(events, _):
    events[0]["data"]["dice_scheme"] = 1


def a_first_leaf_with_another_digest(events, _):
    events[0]["more"] = "than was signed"


@pytest.mark.parametrize(
    ("plant", "said"),
    [
        (a_changed_fade, "BetPlaced .* signature: Must be a signature by the key"),
        (a_fade_with_no_signature, "BetPlaced .* signature: Must be a signature by the key"),
        (a_signature_of_another_round, "signature: Must be a signature by the key of seat 1"),
        (a_signature_of_another_match, "BankPosted .* signature: Must be a signature by the key"),
        (a_swapped_chain, "PlayerSeated .* seal: The seal must have its key's signature"),
        (a_chain_that_the_operator_swapped_at_their_own_seat, "LinkRevealed .* signature: Must"),
        (a_swapped_commitment, "PlayerSeated .* seal: The seal must have its key's signature"),
        (a_false_link, "LinkRevealed .* link: Must be the link of round"),
        (a_forfeit_before_its_deadline, "SeatForfeited .* No deadline has passed"),
        (a_forfeit_as_the_players_own_move, "SeatForfeited .* No command produces"),
        (plain_dice_at_a_sealed_table, "MatchCreated .* Dice scheme 1 does not support"),
        (a_first_leaf_with_another_digest, "not in the canonical encoding"),
    ],
    ids=lambda it: getattr(it, "__name__", ""),
)
def test_verify_fails(events_of, verify, plant, said):
    honest, other = events_of(), events_of()
    assert verify(honest).status == 0
    plant(events := copy.deepcopy(honest), other)
    ran = verify(events)
    assert (ran.status, bool(re.search(said, ran.out))) == (1, True), ran


def test_verify_fails_a_throw_that_ignores_a_link(events_of, verify, monkeypatch):
    shares = sealed.SealedDice.shares
    with monkeypatch.context() as crooked:
        crooked.setattr(sealed.SealedDice, "shares", lambda *it: [shares(*it)[0], ""])
        events = events_of()
    ran = verify(events)
    assert (ran.status, bool(re.search("DiceRolled .* the seeds give", ran.out))) == (1, True)


def test_a_forged_fade_in_the_store_fails_the_replay_the_evidence_and_the_audit(api, monkeypatch):
    users = api.players(2)
    match = until(api, sealed_match(api, users), users, "fade")
    with monkeypatch.context() as crooked:
        crooked.setattr(sealed.seals, "is_signed", lambda *_: True)
        api.act(match, "fade", who := mover(match, users), amount=10, signature="forged").ok()
    claim = {"match": match["id"], "round": 1, "reason": "I never placed that fade"}
    id = api.post("/v1/disputes", who, claim).ok()["id"]
    evidence = api.get(f"/v1/disputes/{id}", who).ok()["evidence"]
    for found in (evidence, api.get(f"/v1/matches/{match['id']}/replay").ok()):
        assert (found["verified"], found["findings"][0]["type"]) == (False, "BetPlaced")
    assert "signature: Must be a signature by the key" in ceelo("audit", at=api.location).out
