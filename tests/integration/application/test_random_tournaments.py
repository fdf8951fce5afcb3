"""Whatever its players do, a tournament ends with an empty pool, and absence costs nothing."""

import random
from collections import Counter
from contextlib import closing, suppress

import pytest
from freezegun import freeze_time

from ceelo_es.application import commands as c
from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import NOBODY, THE_CLOCK, THE_SYSTEM, as_player
from ceelo_es.domain.match.commands import Join, Leave
from ceelo_es.domain.match.pairing import BOTH_OUT, BYE, SCORE, SUSPENDED
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.nicknames import nickname
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.tournament.state import Tournament
from ceelo_es.errors import Forbidden, Refusal
from ceelo_es.store.location import Location
from tests.support.absence import AbsenceCheck
from tests.support.house_rules import random_house_rules
from tests.support.tampering import log_of
from tests.support.tools import AN_OPERATOR, ceelo, in_long_suite


def any_step(chance, match, players, time):
    player, luck = chance.choice(match.options.guests), chance.random()
    if luck < 0.03:
        return AN_OPERATOR, c.SetSuspension(chance.choice(players), luck < 0.025, "m")
    if luck < 0.07:
        return as_player(player), c.Play(Leave(player), match=match.id)
    if luck < 0.17:
        time.tick(300)
        return THE_CLOCK, c.ActOnDeadline(match.id)
    if match.turn:
        return as_player(match.seats[match.turn.seat].player), c.RollToResult(match=match.id)
    return as_player(player), c.Play(Join(player), match=match.id)


def play(group, chance, time, entrants, options):
    host, *others = map(as_player, entrants)
    id = group.handle(host, c.CreateTournament("t", options)).first(Tournament).id
    for entrant in others:
        group.handle(entrant, c.EnterTournament(id))
    group.handle(host, c.StartTournament(id))
    for _ in range(100_000):
        if (cup := group.load(Tournament, id)).is_over:
            return cup
        with suppress(Refusal, Forbidden):
            if not cup.awaited_matches() or chance.random() < 0.2:
                group.handle(THE_SYSTEM, c.AdvanceTournament(id))
            else:
                match = group.load(Match, chance.choice(cup.awaited_matches()))
                for player in match.options.guests if chance.random() < 0.005 else ():
                    group.handle(AN_OPERATOR, c.SetSuspension(player, True, "m"))
                group.handle(
                    *any_step(chance, match, chance.choice([match.options.guests, entrants]), time)
                )
    raise AssertionError("it never ends")


def check_bracket(group, cup, seen):
    pairings = [it for stage in cup.stages for it in stage]
    losers = [player for it in pairings for player in it.players if player != it.winner]
    assert sorted([*losers, pairings[-1].winner]) == sorted(
        cup.entrants
    )  # each but one is out once
    assert 2 ** (len(cup.stages) - 1) < len(cup.entrants) <= 2 ** len(cup.stages)
    for it in (it for it in pairings if it.reason == SCORE):
        *ties, last = (group.load(Match, id) for id in it.matches)
        assert all(len(tie.winners) == 2 for tie in ties)
        loser, winner = sorted(last.seats, key=lambda seat: seat.score)
        assert (winner.player, winner.score > loser.score) == (it.winner, True)
        seen.update(["an absent winner"] * winner.left)
    return pairings[-1].winner, losers[-1]


@pytest.mark.parametrize("first", [2, *in_long_suite(3, 4)])
def test_every_size_from_2_to_64(tmp_path, first):
    chance, seen, location = random.Random(first), Counter(), Location(tmp_path / "data")
    bus = Bus.open(location)
    with freeze_time("2030-01-01") as time, bus.group() as group:
        group.handle(THE_SYSTEM, c.Appoint("Olu", "operator"))
        names = (nickname(f"Player {number}") for number in range(64))
        players = [group.handle(NOBODY, c.Register(name)).first(Player).id for name in names]
        for size in range(first, 65, 3):
            entrants, fee, percent = chance.sample(players, size), *chance.sample(range(51), 2)
            due = {id: group.load(Player, id).balance - fee for id in entrants}
            options = {"places": size, "entry_fee": fee, "runner_up_percent": percent}
            cup = play(group, chance, time, entrants, options | random_house_rules(chance, "ny"))
            champion, runner_up = check_bracket(group, cup, seen)
            is_void = champion in cup.suspended
            refunded = entrants if is_void else cup.suspended
            pool = fee * (size - len(refunded))
            share = 0 if runner_up in cup.suspended else pool * percent // 100
            due |= {id: due[id] + fee for id in refunded}
            due[runner_up] += share
            due[champion] += pool - share
            assert (cup.champion, cup.pool) == (None if is_void else champion, 0)
            assert {id: group.load(Player, id).balance for id in entrants} == due
            for it in (it for stage in cup.stages for it in stage):
                seen.update([it.reason, *["tie"] * (len(it.matches) > 1)])
            for id in (id for id in entrants if group.load(Player, id).suspended):
                group.handle(AN_OPERATOR, c.SetSuspension(id, False, "m"))
                seen["still suspended"] += 1
    with closing(bus.store):
        AbsenceCheck().follow(log_of(bus.store))
    assert seen.keys() == {
        BYE,
        SCORE,
        SUSPENDED,
        BOTH_OUT,
        "tie",
        "an absent winner",
        "still suspended",
    }
    audit = ceelo("audit", at=location)
    said = "follow the rules in 21 tournaments (0 unfinished)"
    assert (audit.status, said in audit.out) == (0, True), audit
