"""Random matches with random illegal commands among the legal ones, through the real service."""

import random
from collections import Counter
from datetime import timedelta

import pytest
from freezegun import freeze_time
from msgspec.structs import replace

from api.schemas import serializers
from ceelo_es import system
from ceelo_es.application.callers import THE_CLOCK, as_player
from ceelo_es.application.commands import ActOnDeadline, CreateMatch, Play, SetSuspension
from ceelo_es.domain.games.odds import SIDE_BETS
from ceelo_es.domain.match import commands as c
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import CeeloError
from ceelo_es.store.location import Location
from tests.support import sealing
from tests.support.absence import AbsenceCheck
from tests.support.house_rules import random_house_rules
from tests.support.tampering import log_of
from tests.support.tools import ceelo, in_long_suite

GAMES = ("ny", "street", "street", "pot")
MIN_MATCHES = 60
# Play goes on until each of these has happened.
CASES = {
    *("clock", "bot", "PlayerLeft", "SideBetSettled", "broken", "unfaded", "rotation", "PotWon"),
    *("ShootoutStarted", "BetSigned", "LinkRevealed", "bad_link", "bad_signature", "not_ready"),
    *("a leaver's forfeit", "a late link", "staff:Olu", "a multiple"),
    *("not_your_turn", "insufficient_funds", "not_due"),
    *(f"{case} in {rules}" for case in ("a forfeit", "an excuse", "a bust") for rules in GAMES),
}


def random_options(chance, rules):
    seats = chance.randint(2, 8)
    options = {
        "seats": seats,
        "bots": chance.choice((0, 0, chance.randrange(seats))),
        "turn_seconds": chance.randint(1, 100),
        "private": chance.random() < 0.3,
    }
    options["sealed"] = not options["bots"] and chance.random() < 0.5
    options |= random_house_rules(chance, rules)
    if rules == "ny":
        stake = chance.choice((0, 1, 4 if options["bots"] else 20))
        return options | {"rounds": chance.choice((3, 5, 7)), "stake": stake}
    if rules == "pot":
        return options | {"rounds": chance.randint(1, 6), "stake": chance.choice((0, 1, 20))}
    return options | {"rounds": chance.randint(1, 12), "buy_in": chance.choice((1, 3, 20, 300))}


def random_command(chance, match, ids, time):
    anyone, turn, kind = chance.choice(ids), match.turn, chance.random()
    if kind < 0.005:
        return SetSuspension(anyone, True, "m")
    if kind < 0.02:
        return c.Leave(anyone)
    if turn and turn.action == "reveal" and kind > 0.93:
        return c.Leave(match.seats[turn.seat].player)
    if kind < (0.15 if turn and turn.action == "reveal" else 0.08):
        time.tick(timedelta(seconds=chance.choice((1, 100, 100, 1500))))
        return c.Timeout()
    if kind < 0.25:
        seat, amount = chance.randrange(len(match.seats) + 1), chance.choice((1, 7, 50, 10**9))
        return c.PlaceSideBet(anyone, system.random_id(), seat, chance.choice(SIDE_BETS), amount)
    if kind < 0.4:
        action = chance.choice(("roll", "bank", "fade", "ready", "reveal"))
        return chance.choice((c.Join(anyone), c.Move(anyone, action, chance.randint(-1, 400))))
    if turn is None:
        return (
            sealing.join(match, anyone, f"s{kind * 100:.0f}")
            if kind < 0.85
            else sealing.start(match)
        )
    least, most = turn.min_amount or 0, turn.max_amount or 0
    amount = chance.choice((least, most, chance.randint(least, most)))
    move = sealing.move(match, amount)
    if match.options.sealed and kind < 0.5:
        return replace(move, **{chance.choice(("link", "signature")): "00" * 32})
    return move


def cash_in(match):
    seats = [match.cash_of(n) for n, seat in enumerate(match.seats) if not seat.cashed_out]
    return sum(seats) + sum(bet.amount for bet in match.side_bets)


def house_paid(events):
    """What the house put in, less what it took out, read without the product's own movements."""
    bets = {e.data.bet: e.data.amount for e in events if e.type == "SideBetPlaced"}
    bots = {e.data.player: e.data.buy_in for e in events if getattr(e.data, "bot", False)}
    cashed = [e.data.amount for e in events if e.type == "CashedOut" and e.data.player in bots]
    gains = [e.data.payout - bets[e.data.bet] for e in events if e.type == "SideBetSettled"]
    return sum(bots.values()) - sum(cashed) + sum(gains)


def play_one(group, keys, operator, chance, ids, rules, time, seen):
    def wallets():
        return sum(group.load(Player, id).balance for id in ids)

    def run(command):
        if isinstance(command, c.Timeout):
            return group.handle(THE_CLOCK, ActOnDeadline(match.id))
        if isinstance(command, SetSuspension):
            suspended = group.handle(operator, command)
            group.handle(operator, replace(command, suspended=False))
            return suspended
        play = Play(command, match=match.id, invite=keys.invite_to(match.id))
        return group.handle(as_player(command.player), play)

    before, host = wallets(), chance.choice(ids)
    result = group.handle(as_player(host), CreateMatch(rules, random_options(chance, rules)))
    match, shown, events = result.first(Match), {}, list(result.events)
    for _ in range(5000):
        shown[match.version] = state = serializers.states(group, [match])[0]
        assert wallets() + cash_in(match) == before + house_paid(events)
        held = [figure for seat in state.seats for figure in (seat.stack, seat.bet)]
        assert min(*held, state.bank) >= 0
        assert sum(held) + state.bank == sum(seat.buy_in for seat in state.seats)
        assert (match.turn is not None) == (match.status == "playing")
        if match.is_over:
            break
        try:
            result = run(random_command(chance, match, ids, time))
            match, events = group.load(Match, match.id), events + result.events
        except CeeloError as refusal:
            seen[refusal.code] += 1
            assert group.load(Match, match.id) == match
    assert match.is_over
    assert cash_in(match) == 0
    return match, shown, events


@pytest.mark.parametrize("seed", [0, *in_long_suite(1, 2, 3)])
def test_cash_is_conserved_every_match_ends_and_every_replay_equals_what_was_shown(
    seed, open_api, tmp_path
):
    chance, seen = random.Random(seed), Counter()
    with freeze_time("2026-12-25") as time:
        api = open_api(Location(tmp_path / "data"), starting_cash=10**6)
        bus, ids = api.services.bus, [user.id for user in api.players(9)]
        operator = bus.identify(api.operator.token)
        for played, rules in enumerate(GAMES * 60):
            if played >= MIN_MATCHES and seen.keys() >= CASES:
                break
            with bus.group() as group:
                match, shown, events = play_one(
                    group, group.keys, operator, chance, ids, rules, time, seen
                )
            told = api.services.replays.of(match.id)
            assert (told.findings, told.unchecked_throws) == ([], 0)
            for version in range(1, match.version + 1):
                then = serializers.states(api.services.reader, [told.at(version)])[0]
                assert then == shown.get(version, then)
                held = sum(seat.stack + seat.bet for seat in then.seats) + then.bank
                assert held == sum(seat.buy_in for seat in then.seats)
            assert not [says for *_, says in told.steps(None, None) if "does not fit" in says]
            of = {t: [e.data for e in events if e.type == t] for t in {e.type for e in events}}
            placed, ended = (of.get(t, []) for t in ("SideBetPlaced", "SideBetSettled"))
            assert sorted(bet.bet for bet in ended) == sorted(bet.bet for bet in placed)
            assert len(of["CashedOut"]) == len(of["PlayerSeated"])
            assert rules != "street" or not any(match.seats[seat].left for seat in match.winners)
            seen.update(it.reason for it in of.get("MatchCancelled", []))
            seen.update([f"an excuse in {rules}"] * ("SeatExcused" in of))
            seen.update(
                [*of, *(e.actor for e in events), *(p.reason for p in of.get("BankPassed", []))]
            )
            seen.update(f"a bust in {rules}" for it in of.get("DiceRolled", []) if it.bust)
            seen.update("a multiple" for it in of.get("ContestSettled", []) if it.multiple > 1)
            if "SeatForfeited" in of:
                left = any(seat.left and seat.forfeits for seat in match.seats)
                seen.update(
                    [f"a forfeit in {rules}", "a leaver's forfeit" if left else "a late link"]
                )
    AbsenceCheck().follow(log_of(api.store))
    accounts = [row["account"] for row in api.all("/v1/audit/balances", api.auditor)]
    assert {account.partition(":")[0] for account in accounts} == {"house", "wallet"}
    assert api.get("/v1/audit/reconciliation", api.auditor).ok()["ok"]
    assert ceelo("audit", at=api.location).status == 0
    assert seen.keys() >= CASES
