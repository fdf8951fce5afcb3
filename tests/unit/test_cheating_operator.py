"""An operator with every server key and one seat, who bets on what they can work out."""

import random
from fractions import Fraction
from math import sqrt
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from ceelo_es.domain.events import EventMetadata
from ceelo_es.domain.games import odds, registry, rolls
from ceelo_es.domain.games.banked import ContestSettled
from ceelo_es.domain.ids import derived_id
from ceelo_es.domain.match import commands as c
from ceelo_es.domain.match import decide, schemes, sealed
from ceelo_es.domain.match.events import MatchCreated
from ceelo_es.domain.times import SECOND, from_micros
from ceelo_es.proof.dice import CommittedDice
from tests.support import sealing
from tests.support.tools import ROOT

CROOK, MARK = "crook", "mark"
MATCHES, ROUNDS, BET = 20, 100, 100
DICE = CommittedDice(b"the server's own dice key")
CONTEST = odds.chances_before_the_roll(False, False)


class Takings(NamedTuple):
    net: int
    staked: int
    fair: Fraction  # the net that the exact odds give on those stakes
    spread: float  # one standard deviation of it
    forfeits: int


def foresee(match):
    """Whether the crook wins a contest in this round, by the server's own way of throwing.

    They have their own link, and the mark's once it is revealed. Until then they take the last.
    """
    if sealed.is_sealed(match):
        state, known = match.scheme_state, {}
        for player, it in state.sittings.items():
            own = sealing.link(sealing.state_of(match), CROOK, "host", match.round)
            known[player] = replace(it, round=match.round, link=own if player == CROOK else it.link)
        match = replace(match, scheme_state=replace(state, sittings=known))
    throws = (DICE.throw(replace(match, throws=n)) for n in range(1000))
    dice = next(it for it in throws if rolls.RESULT_OF[it] != rolls.NO_POINT)
    outcome = rolls.bankers_roll(dice, False, False)
    if outcome == rolls.POINT:
        answers = (rolls.challengers_roll(it, rolls.odd_die(dice)) for it in throws)
        outcome = next(filter(None, answers))
    return outcome == (rolls.BANKER if match.first == 0 else rolls.CHALLENGER)


def next_command(match, withholds):
    """The mark keeps a bank of 100, and fades up to 100. The crook bets 100 or the least."""
    turn = match.turn
    if turn.action == "reveal" and turn.seat == 0 and withholds and not foresee(match):
        return c.Timeout()
    if turn.min_amount is None:
        return sealing.move(match)
    wanted = BET - match.play.bank if turn.action == "bank" else BET
    if turn.seat == 0 and not foresee(match):
        wanted = 0
    return sealing.move(match, max(turn.min_amount, min(wanted, turn.max_amount)))


def contests_of(id, is_sealed, withholds, chance):
    asked = {"buy_in": 10**6, "rounds": ROUNDS, "sealed": is_sealed}
    options = registry.newest("street").choose_options(asked)
    scheme = schemes.for_new_match(options).number
    created = MatchCreated("street", options, DICE.commitment(id, ROUNDS), 1, scheme, "key")
    stamps = (EventMetadata("", from_micros(minute * 60 * SECOND), "") for minute in range(10**6))
    match, _ = decide.create(id, created, c.Join(CROOK), DICE, next(stamps))
    command = sealing.join(match, MARK, f"{chance.getrandbits(128):x}")
    while not match.is_over:
        match, steps = decide.decide(match, command, DICE, next(stamps))
        for before, event in steps:
            if type(event.data) is ContestSettled:
                yield event.data, bool(before.forfeited)
        command = next_command(match, withholds) if match.turn else sealing.start(match)
    assert match.round == ROUNDS


def takings(is_sealed, withholds=False):
    chance, net, fair, stakes, forfeits = random.Random(0), 0, Fraction(), [], 0
    for number in range(MATCHES):
        for it, forfeited in contests_of(derived_id(str(number)), is_sealed, withholds, chance):
            side = 1 if it.banker == 0 else -1
            net += side * it.stake * {rolls.BANKER: 1, rolls.CHALLENGER: -1}.get(it.outcome, 0)
            fair += side * it.stake * (CONTEST.banker - CONTEST.challenger)
            stakes.append(it.stake)
            forfeits += forfeited
    spread = sqrt(sum(stake**2 for stake in stakes) * (1 - CONTEST.push))
    return Takings(net, sum(stakes), fair, spread, forfeits)


def is_in_the_docs(it):
    figures = f"| {it.staked:,} | {it.net:+,} | {round(it.fair):+,} ± {round(it.spread):,} |"
    assert figures.replace("-", "−") in (ROOT / "docs/explanation/proofs.md").read_text(), figures


def test_at_plain_tables_they_win_hugely():
    it = takings(is_sealed=False)
    assert it.net > it.fair + 15 * it.spread
    is_in_the_docs(it)


@pytest.mark.parametrize("withholds", [False, True])
@pytest.mark.long
def test_at_sealed_tables_they_do_no_better_than_the_odds(withholds):
    it = takings(is_sealed=True, withholds=withholds)
    assert it.net < it.fair + 3 * it.spread
    assert (it.forfeits > 300) if withholds else (it.forfeits == 0)
    is_in_the_docs(it)


@pytest.mark.long
def test_they_would_win_if_the_dice_ignored_the_marks_link(monkeypatch):
    shares = sealed.SealedDice.shares
    monkeypatch.setattr(sealed.SealedDice, "shares", lambda *it: shares(*it)[:1])
    it = takings(is_sealed=True)
    assert it.net > it.fair + 15 * it.spread
