"""Builds a store with the biggest histories that the limits allow."""

from contextlib import closing
from typing import NamedTuple

from ceelo_es import system
from ceelo_es.application import commands as c
from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import NOBODY, THE_SYSTEM, as_player
from ceelo_es.application.house import House
from ceelo_es.domain.match.commands import Join, Leave, Move, PlaceSideBet, Start
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.nicknames import nickname
from projections.registry import projection_runner
from tests.support.client import User
from tests.support.tools import AN_OPERATOR


class Histories(NamedTuple):
    players: list[User]  # These eight play both big matches.
    bettors: list[User]
    outsider: User
    bystanders: list[User]
    auditor: User
    big: str  # This match is in its last round, and has 100 disputes.
    private: str
    rematched: str  # This match has 4,000 rematches, each cancelled by players[0].


def build(location):
    bus = Bus.open(location, House(starting_cash=10**8))
    with closing(bus.store), closing(projection_runner(bus.store)) as runner:
        with bus.group() as group:
            histories = _Builder(group).everything()
        runner.prepare()
    return histories


class _Builder:
    def __init__(self, group):
        self.group = group

    def everything(self):
        players, bettors, (outsider,), bystanders = (
            [self.user(NOBODY, c.Register(nickname(f"{name} {n}"))) for n in range(count)]
            for name, count in (("Player", 8), ("Bettor", 10), ("Outsider", 1), ("Bystander", 2))
        )
        auditor = self.user(THE_SYSTEM, c.Appoint("Audrey", "auditor"))
        big, private = (self.big_match(players, bettors, private) for private in (False, True))
        for round in range(1, 26):
            for user in players[:4]:
                claim = c.DisputeMatch(big, round, reason="Why?", claimant=user.id)
                self.group.handle(AN_OPERATOR, claim)
        rematched = self.rematches(players[0])
        return Histories(players, bettors, outsider, bystanders, auditor, big, private, rematched)

    def user(self, caller, command):
        result = self.group.handle(caller, command)
        return User(result.events[0].stream, "", result.token)

    def create(self, host, rules, **options):
        return self.group.handle(as_player(host.id), c.CreateMatch(rules, options)).first(Match)

    def act(self, match, command):
        play = c.Play(command, match=match.id, invite=self.group.keys.invite_to(match.id))
        return self.group.handle(as_player(command.player), play).first(Match)

    def big_match(self, players, bettors, private):
        options = {"seats": 8, "rounds": 100, "buy_in": 10**6, "turn_seconds": 86_400}
        match = self.create(players[0], "street", private=private, **options)
        for guest in players[1:]:
            match = self.act(match, Join(guest.id))
        match = self.act(match, Start(players[0].id))
        while match.round < 100:
            turn = match.turn
            if turn.action == "roll" and match.round <= 25 and not match.bettors:
                for bettor in bettors * 20:
                    bet = PlaceSideBet(bettor.id, system.random_id(), turn.seat, "point", 10)
                    match = self.act(match, bet)
            amount = {"bank": 1000, "fade": 10}.get(turn.action, 0)
            move = Move(
                match.seats[turn.seat].player, turn.action, min(amount, turn.max_amount or 0)
            )
            match = self.act(match, move)
        assert match.side_bets_placed == 5000
        return match.id

    def rematches(self, host):
        ended = self.act(self.create(host, "ny", bots=1), Leave(host.id))
        for _ in range(4000):
            again = self.group.handle(as_player(host.id), c.Rematch(match=ended.id)).first(Match)
            self.act(again, Leave(host.id))
        return ended.id
