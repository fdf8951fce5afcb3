"""The rules of a sealed match, in each game."""

from hashlib import sha256

import pytest
from msgspec.structs import replace

from ceelo_es.domain.games import registry
from ceelo_es.domain.games.banked import BankPassed
from ceelo_es.domain.games.street import BankPosted
from ceelo_es.domain.games.table import BetPlaced, Turn
from ceelo_es.domain.match import commands as c
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match import seals
from ceelo_es.domain.match.schemes import SCHEMES
from ceelo_es.errors import Invalid
from tests.support import sealing
from tests.support.given import (
    EVERYONE,
    A,
    B,
    C,
    ended,
    given,
    roll,
    side_bet,
    table,
)
from tests.support.given_sealed import CASH, sealed


@pytest.mark.parametrize("rules", CASH)
@pytest.mark.parametrize("other", [{"bots": 1}, {"auto_start": True}])
def test_it_is_not_for_bots_or_auto_start(rules, other):
    asked = {"sealed": True, **CASH[rules], **other}
    with pytest.raises(Invalid, match=f"sealed: .* cannot have {next(iter(other))}"):
        registry.newest(rules).choose_options(asked)


# Sitting down.


def test_a_guest_seals_in_joining_and_the_host_in_starting():
    it = sealed("ny", 2)
    join = sealing.join(it.match, B)
    seal = join.seal.key, join.seal.chain, join.seal.signature
    it.when(join).then(e.PlayerSeated(1, B, 30, "seed", False), e.SeatSealed(1, *seal))
    start = sealing.start(it.match)
    seal = start.seal.key, start.seal.chain, start.seal.signature
    it.when(replace(start, seal=None)).refused("bad_signature")
    it.when(start).then(e.SeatSealed(0, *seal), e.MatchStarted(("host", "seed")), ...)


def test_a_seal_is_for_one_player_one_seed_and_one_sitting():
    it = sealed("ny", 3)
    join = sealing.join(it.match, B)
    for false in (
        replace(join, seal=None),
        replace(join, player=C),
        replace(join, seed="another"),
        replace(join, seal=replace(join.seal, chain="0" * 64)),
        replace(join, seal=replace(join.seal, key=sealing.key_of(C))),
        replace(join, seal=replace(join.seal, key=join.seal.key.upper())),
        replace(join, seal=replace(join.seal, signature=join.seal.signature.upper())),
        replace(join, seal=replace(join.seal, signature=join.seal.signature + "\n")),
    ):
        it.when(false).refused("bad_signature")
    for seed in ("seed", "fresh", "fresher"):
        it.when(sealing.join(it.match, B, seed)).then(...).when(c.Leave(B)).then(...)
        it.when(join).refused("bad_signature", "chain was already used")


def test_seals_follow_their_players_when_the_seats_move_up():
    it = sealed("pot", 3)
    for command in (sealing.join(it.match, B), sealing.join(it.match, C), c.Leave(B)):
        it.when(command).then(...)
    it.when(sealing.start(it.match)).then(...).when(c.Move(C, "ready")).then(...).reveals(0, 1)
    assert sealing.state_of(it.match)["seats"][1]["key"] == sealing.key_of(C)


def test_sitting_down_does_not_put_off_the_tables_expiry():
    it = sealed("ny", 3)
    it.when(sealing.join(it.match, B), seconds_later=3000).then(...)
    it.when(c.Timeout(), seconds_later=3600).then(..., e.MatchCancelled("expired"))


def points_of_small_order():
    """From the curve's own equation: the multiples of a point of order 8."""
    p, order = 2**255 - 19, 2**252 + 27742317777372353535851937790883648493
    d = -121665 * pow(121666, -1, p) % p

    def add(one, other):
        (x1, y1), (x2, y2) = one, other
        both = d * x1 * x2 * y1 * y2
        x, y = (
            (x1 * y2 + x2 * y1) * pow(1 + both, -1, p),
            (y1 * y2 + x1 * x2) * pow(1 - both, -1, p),
        )
        return x % p, y % p

    def times(point, number):
        half = times(add(point, point), number // 2) if number > 1 else (0, 1)
        return add(half, point) if number % 2 else half

    for y in range(2, 100):
        square = (y * y - 1) * pow(d * y * y + 1, -1, p) % p
        if (x := pow(square, (p + 3) // 8, p)) ** 2 % p == square:
            points = {times(times((x, y), order), n) for n in range(1, 9)}
            if len(points) == 8:
                return points, p
    raise AssertionError


def test_a_key_of_small_order_is_refused_in_every_encoding():
    points, p = points_of_small_order()
    ys = {y + more for _, y in points for more in (0, p) if y + more < 2**255}
    keys = [(y + sign).to_bytes(32, "little").hex() for y in ys for sign in (0, 2**255)]
    assert len(keys) == 14
    it, by_anyone = sealed("ny", 2), "01" + "00" * 63
    for key in keys:
        it.when(c.Join(B, "", c.Seal(key, "0" * 64, by_anyone))).refused("bad_signature", "small")
    assert not any(seals.has_small_order(sealing.key_of(player)) for player in EVERYONE)


def test_a_plain_match_takes_no_seal_signature_or_reveal():
    given(table("ny", 1)).when(c.Join(B, "", c.Seal())).refused("invalid", "not sealed")
    it = given(table("street", 2, buy_in=9)).when(c.Start(A)).then(...)
    it.when(c.Move(A, "bank", 1, signature="")).refused("invalid", "not sealed")
    it.when(c.Move(A, "reveal")).refused("wrong_action")


# Bets and reveals.


def test_a_post_and_a_fade_need_the_seats_signature_of_that_amount():
    it = sealed("street", 2).begun()
    for fact in (BankPosted(0, 40), BetPlaced(1, 40)):
        move = sealing.move(it.match, 40)
        for false in (
            replace(move, signature=None),
            replace(move, amount=39),
            replace(move, **sealing.moving(sealing.state_of(it.match), 40, "a thief")),
        ):
            it.when(false).refused("bad_signature")
        it.when(move).then(fact, e.BetSigned(fact.seat, move.signature))


def test_the_clock_places_the_least_bet_with_no_signature():
    it = sealed("street", 2).begun().is_silent().then(BankPosted(0, 1))
    it.is_silent().then(BetPlaced(1, 0), ended(), BankPassed(0, 1, "unfaded"), ...)


def test_those_with_a_stake_reveal_in_throwing_order_with_the_banker_last():
    assert sealed("ny", 4).begun(2).reveals(3, 0, 1, 2).match.turn == Turn(2, "roll")
    assert sealed("pot", 3).begun(1).reveals(1, 2, 0).match.turn == Turn(1, "roll")
    street = sealed("street", 5).begun().bets(30, 10, 0, 20)
    assert street.reveals(1, 3, 0).match.turn == Turn(0, "roll")


def test_nobody_throws_or_reveals_out_of_turn_and_there_are_no_side_bets():
    it = sealed("ny", 2).begun()
    it.when(roll(A)).refused("not_your_turn").when(roll(B)).refused("wrong_action")
    it.when(c.Move(A, "reveal")).refused("not_your_turn")
    it.reveals(1, 0).when(side_bet(0, "trips")).refused("bet_not_offered")


def test_a_reveal_needs_this_rounds_link_and_a_signature_of_the_bets_as_they_stand():
    it = sealed("street", 2).begun().bets(30, 10)
    move, state = sealing.move(it.match), sealing.state_of(it.match)
    for link in ("", move.link.upper(), *(sealing.link(state, B, "seed", n) for n in (0, 2))):
        it.when(replace(move, link=link)).refused("bad_link")
    other_bet = [{**seat, "bet": 9} for seat in state["seats"]]
    other_chain = [{**state["seats"][0], "chain": "0" * 64}, state["seats"][1]]
    for false in ({"bank": 31}, {"first": 1}, {"seats": other_bet}, {"seats": other_chain}):
        it.when(replace(move, **sealing.moving(state | false))).refused("bad_signature")
    it.when(replace(move, signature=None)).refused("bad_signature").reveals(1)


def test_a_link_is_held_to_the_latest_however_many_rounds_back():
    it = sealed("street", 2).begun().bets(5, 0, 5, 0, 5, 5)
    assert it.match.round == 3
    assert it.reveals(1, 0).match.turn == Turn(0, "roll")


def test_a_throw_follows_from_the_rounds_links_and_is_empty_for_a_seat_with_none():
    it = sealed("street", 3).begun().bets(30, 0, 5).reveals(2, 0)
    state = sealing.state_of(it.match)
    links = (sealing.link(state, A, "host", 1), "", sealing.link(state, C, "seed", 1))
    seed = sha256(b"").digest()
    assert SCHEMES[2].throw(seed, it.match) == SCHEMES[1].throw(
        seed, replace(it.match, seeds=links)
    )
    assert tuple(SCHEMES[2].shares(it.match)) == links
