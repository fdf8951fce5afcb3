"""An operator with every server key and a seat or two, who acts on what they can work out."""

import random
from collections import Counter
from fractions import Fraction
from itertools import count
from math import sqrt
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from ceelo_es.domain.events import EventMetadata
from ceelo_es.domain.games import contest, contest_odds, registry, rolls
from ceelo_es.domain.games.banked import ContestSettled
from ceelo_es.domain.ids import derived_id
from ceelo_es.domain.match import commands as c
from ceelo_es.domain.match import decide, schemes, sealed
from ceelo_es.domain.match.events import MatchCreated
from ceelo_es.domain.times import SECOND, from_micros
from ceelo_es.proof.dice import CommittedDice
from tests.support import sealing
from tests.support.tools import ROOT

MARK, CROOK, FRIEND = PLAYERS = "mark", "crook", "the crook's friend"  # They sit in this order.
ROUNDS, BET = 2000, 100
DICE = CommittedDice(b"the server's own dice key")
TERMS = contest.Terms()
CONTEST = contest_odds.before_the_banker(TERMS, None)
STREET = {"buy_in": 10**6, "rounds": 100}


class Takings(NamedTuple):
    net: int
    staked: int
    fair: Fraction  # the net that the exact odds give on those stakes
    spread: float  # one standard deviation of it
    events: Counter  # Each is counted by its type and its actor.


def foresee(match, withheld=None):
    """What the crook gains from the mark for each unit staked, by the server's way of throwing.

    They have their side's links, and the mark's once it is revealed. Until then they take the last.
    """
    if sealed.is_sealed(match):
        state, known = match.scheme_state, {}
        for player, it in state.sittings.items():
            seed = match.seeds[match.seat_of(player)]
            own = sealing.link(sealing.state_of(match), player, seed, match.round)
            link = it.link if player == MARK else own
            known[player] = it if player == withheld else replace(it, round=match.round, link=link)
        match = replace(match, scheme_state=replace(state, sittings=known))
    throws = (DICE.throw(replace(match, throws=n)) for n in range(1000))
    dice = next(it for it in throws if rolls.RESULT_OF[it] != rolls.NO_POINT)
    rank = rolls.RANK_OF[dice]
    outcome = contest.after_banker(rank, TERMS, False)
    if outcome == contest.TO_BEAT:
        answers = (contest.after_challenger(rolls.RANK_OF[it], rank, TERMS, False) for it in throws)
        outcome = next(filter(None, answers))
    return gain_of(outcome, banker=match.first)


def gain_of(outcome, banker):
    return {rolls.BANKER: 1, rolls.CHALLENGER: -1}.get(outcome, 0) * (1 if banker else -1)


def dodges(match, turn_to_miss):
    """Whether the crook, whose turn it is, misses it in the hope of avoiding a loss."""
    action = match.turn.action
    if action == "ready":
        return turn_to_miss == "the ready check" and DICE.first(match) == 0
    turn = "a throw" if action == "roll" else "a bet"
    if action == "reveal":
        turn = "the last reveal" if sealed.has_any_reveal(match) else "the first reveal"
    return turn == turn_to_miss and foresee(match) < 0


def with_one_seat(turn_to_miss=None, by_leaving=False):
    """The mark keeps a bank of 100, and fades up to 100. The crook bets 100 or the least."""

    def next_command(match):
        turn = match.turn
        is_crooks = match.seats[turn.seat].player == CROOK
        if is_crooks and dodges(match, turn_to_miss):
            return c.Leave(CROOK) if by_leaving else c.Timeout()
        if turn.min_amount is None:
            return sealing.move(match)
        wanted = BET - match.play.bank if turn.action == "bank" else BET
        # To have a first reveal to miss, they must also bet when they foresee a loss.
        if is_crooks and turn_to_miss != "the first reveal" and foresee(match) <= 0:
            wanted = 0
        return sealing.move(match, max(turn.min_amount, min(wanted, turn.max_amount)))

    return next_command


def with_two_seats(match):
    """Once the mark has revealed, one of the crook's seats can forfeit to the other's bank."""
    player = match.seats[match.turn.seat].player
    has_a_choice = match.turn.action == "reveal" and (player, match.first) == (CROOK, 2)
    if has_a_choice and foresee(match, withheld=CROOK) > foresee(match):
        return c.Timeout()
    return sealing.move(match)


def events_of(id, rules, asked, next_command, chance):
    game = registry.newest(rules)
    options = game.choose_options(asked)
    scheme, commitment = schemes.for_new_match(options).number, DICE.commitment(id, options.rounds)
    created = MatchCreated(rules, options, commitment, game.revision, scheme, "key")
    times = (from_micros(minute * 60 * SECOND) for minute in count())
    match, _ = decide.create(id, created, c.Join(MARK), DICE, EventMetadata("", next(times), MARK))
    while not match.is_over:
        seed = f"{chance.getrandbits(128):x}"
        if match.turn:
            command = next_command(match)
        elif match.seats_to_fill:
            command = sealing.join(match, PLAYERS[len(match.seats)], seed)
        else:
            command = sealing.start(match, seed)
        metadata = EventMetadata("", next(times), getattr(command, "player", "clock"))
        match, steps = decide.decide(match, command, DICE, metadata)
        yield from (event for _, event in steps)


def takings(rules, asked, next_command):
    """Plays whole matches until there have been 2,000 rounds, and adds up the mark's contests."""
    chance, net, fair, stakes, seen, rounds = random.Random(0), 0, Fraction(), [], Counter(), 0
    ids = (derived_id(str(number)) for number in count())
    while rounds < ROUNDS:
        for event in events_of(next(ids), rules, asked, next_command, chance):
            seen[event.type, event.actor] += 1
            rounds += event.type == "RoundEnded"
            if type(it := event.data) is ContestSettled and 0 in (it.banker, it.challenger):
                net += it.stake * gain_of(it.outcome, it.banker)
                fair += it.stake * gain_of(rolls.BANKER, it.banker) * CONTEST.edge
                stakes.append(it.stake)
    spread = sqrt(sum(stake**2 for stake in stakes) * (1 - CONTEST.push))
    return Takings(net, sum(stakes), fair, spread, seen)


def is_in_the_docs(it):
    figures = f"| {it.staked:,} | {it.net:+,} | {round(it.fair):+,} ± {round(it.spread):,} |"
    assert figures.replace("-", "−") in (ROOT / "docs/explanation/proofs.md").read_text(), figures


def test_at_plain_tables_they_win_hugely():
    it = takings("street", STREET, with_one_seat())
    assert it.net > it.fair + 15 * it.spread
    is_in_the_docs(it)


@pytest.mark.parametrize(
    ("turn_to_miss", "sign_of_it"),
    [
        (None, None),
        ("the ready check", "MatchCancelled"),
        ("a bet", "BetPlaced"),
        ("the first reveal", "SeatExcused"),
        ("the last reveal", "SeatForfeited"),
        ("a throw", "DiceRolled"),
    ],
)
@pytest.mark.long
def test_with_one_sealed_seat_they_do_no_better_than_the_odds(turn_to_miss, sign_of_it):
    it = takings("street", STREET | {"sealed": True}, with_one_seat(turn_to_miss))
    assert it.net < it.fair + 3 * it.spread
    by_the_clock = {type: number for (type, actor), number in it.events.items() if actor == "clock"}
    assert by_the_clock[sign_of_it] > 15 if turn_to_miss else not by_the_clock
    is_in_the_docs(it)


@pytest.mark.long
def test_nor_does_it_help_to_leave_once_they_know_the_dice():
    it = takings("street", STREET | {"sealed": True}, with_one_seat("a throw", by_leaving=True))
    assert it.net < it.fair + 3 * it.spread
    assert it.events["PlayerLeft", CROOK] > 300
    is_in_the_docs(it)


@pytest.mark.long
def test_with_two_seats_they_gain_by_having_the_dice_drawn_again():
    it = takings("ny", {"seats": 3, "stake": BET, "sealed": True}, with_two_seats)
    assert it.net > it.fair + 3 * it.spread
    redraws, matches = it.events["SeatForfeited", "clock"], it.events["MatchStarted", MARK]
    is_in_the_docs(it)
    said = " ".join((ROOT / "docs/explanation/proofs.md").read_text().split())
    assert f"in {redraws} of {matches} matches" in said, (redraws, matches)


@pytest.mark.long
def test_they_would_win_if_the_dice_ignored_the_marks_link(monkeypatch):
    shares = sealed.SealedDice.shares
    monkeypatch.setattr(sealed.SealedDice, "shares", lambda *it: shares(*it)[1:])
    it = takings("street", STREET | {"sealed": True}, with_one_seat())
    assert it.net > it.fair + 15 * it.spread
