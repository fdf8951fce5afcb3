"""Players who make random legal moves, and a tally of what happened to them."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from ceelo_es import world
from ceelo_es.cash.nicknames import nickname
from ceelo_es.cash.player import Player
from ceelo_es.match import commands, side_bets
from ceelo_es.match import events as e
from ceelo_es.match.decide import decide
from ceelo_es.match.state import ROLL, Match
from ceelo_es.rules import odds, rolls
from ceelo_es.service import matches, players
from ceelo_es.service.callers import NOBODY, PLAYER, Caller
from ceelo_es.service.change import Change, Done
from ceelo_es.service.service import Service
from projections import dice
from projections.follower import Progress, quietly

_PLAYERS = 24
_STARTING_CASH = 10_000
_ENOUGH_FOR_A_MATCH = 2_000
_OUTCOMES = (rolls.BANKER, rolls.CHALLENGER, rolls.PUSH)


class Simulation:
    def __init__(
        self, service: Service, chance: random.Random | None = None, cash: int = _STARTING_CASH
    ) -> None:
        self._service = service
        self._chance = chance or random.Random()
        self._cash = cash
        self._players: list[str] = []
        self._seconds = 0.0
        self._totals: Counter[str] = Counter()
        self._thrown: Counter[rolls.Dice] = Counter()
        # By whether the banker's ace is rolled again, and whether triple aces push.
        self._contests: dict[tuple[bool, bool], Counter[str]] = defaultdict(Counter)

    def play(self, count: int, progress: Progress = quietly) -> None:
        started = time.perf_counter()
        for number in range(count):
            with self._service.writer.together():  # one durable commit for each match
                self._play_match("street" if number % 2 else "ny")
            progress(number + 1, count)
        self._seconds += time.perf_counter() - started

    def _play_match(self, rules: str) -> None:
        chance, options = self._chance, self._options(rules)
        host, *guests = chance.sample(self._solvent(), options["seats"] - options["bots"])
        create = partial(matches.create, host=host, rules=rules, asked=options)
        match = self._run(host, create).first(Match)
        for guest in guests:
            match = self._act(match, commands.Join(guest, f"{chance.getrandbits(64):x}"))
        match = self._act(match, commands.Start(host, f"{chance.getrandbits(64):x}"))
        while turn := match.turn:
            mover, bettor = match.seats[turn.seat].player, chance.choice(self._players)
            if chance.random() < 0.003:
                match = self._act(match, commands.Leave(mover))
            elif (
                turn.action == ROLL and chance.random() < 0.1 and (bet := self._bet(match, bettor))
            ):
                match = self._act(match, bet)
            else:
                least, most = turn.least or 0, turn.most or 0
                amount = chance.randint(least, max(least, most // chance.randint(1, 4)))
                match = self._act(match, commands.Move(mover, turn.action, amount))
        self._totals[rules] += 1

    def _options(self, rules: str) -> dict[str, Any]:
        chance = self._chance
        options: dict[str, Any] = {"seats": chance.randint(2, 5), "bots": chance.randint(0, 5) // 5}
        if rules == "ny":
            return options | {"rounds": chance.choice((3, 5, 7)), "stake": chance.randint(0, 30)}
        return options | {
            "rounds": chance.randint(3, 10),
            "buy_in": chance.randint(50, 500),
            "banker_ace": chance.choice(("reroll", "loses")),
            "triple_aces_push": chance.random() < 0.5,
        }

    def _bet(self, match: Match, bettor: str) -> commands.PlaceSideBet | None:
        offers, amount = side_bets.offers(match, bettor), self._chance.randint(5, 25)
        if not offers or self._service.load(Player, bettor).balance < amount:
            return None
        seat, on, _ = self._chance.choice(offers)
        return commands.PlaceSideBet(bettor, world.random_id(), seat, on, amount)

    def _solvent(self) -> list[str]:
        """A player who runs low goes home, and a new one comes."""
        wallets = (self._service.load(Player, id) for id in self._players)
        self._players = [player.id for player in wallets if player.balance >= _ENOUGH_FOR_A_MATCH]
        while len(self._players) < _PLAYERS:
            name = nickname(f"Sim {world.random_id()[:13]}")
            done = self._run("", partial(players.register, name=name, starting_cash=self._cash))
            self._players.append(done.first(Player).id)
            self._totals["players"] += 1
        return self._players

    def _act(self, match: Match, command: Any) -> Match:
        def play(change: Change) -> None:
            decision = decide(match, command, change.dice, change.stamp)
            change.keep(decision)
            for before, event in decision[1]:
                self._tally(before, event.data)

        return self._run(command.player, play).first(Match)

    def _run(self, player: str, command: Callable[[Change], None]) -> Done:
        done = self._service.run(Caller(player, PLAYER, player) if player else NOBODY, command)
        self._totals.update(commands=1, events=len(done.events))
        return done

    def _tally(self, match: Match, fact: object) -> None:
        if isinstance(fact, e.DiceRolled):
            self._thrown[fact.dice] += 1
        elif isinstance(fact, e.ContestSettled):
            terms = (match.ace_rerolled, bool(match.options.triple_aces_push))
            self._contests[terms][fact.outcome] += 1
        elif isinstance(fact, e.SideBetSettled):
            amount = match.side_bet(fact.bet).amount
            self._totals.update(side_bets=1, staked=amount, paid=fact.payout)

    def summary(self) -> list[str]:
        totals, report = self._totals, dice.judge(self._thrown)
        lines = [
            f"Played {totals['ny'] + totals['street']} matches ({totals['ny']} ny, "
            f"{totals['street']} street) among {totals['players']} players: "
            f"{totals['commands']} commands, {totals['events']} events, {self._seconds:.1f} s.",
            "",
            f"{'roll':<34}{'count':>8}{'seen':>9}{'exact':>9}",
        ]
        for row in report["results"]["counts"]:
            exact = odds.WAYS[row["result"]] / len(rolls.THROWS)
            lines.append(_line(row["result"], row["count"], report["throws"], exact))
        lines += [f"{report['throws']} throws. {report['says']}", "", "contest"]
        for (rerolled, pushes), seen in sorted(self._contests.items()):
            chances = odds.chances_before_the_roll(rerolled, pushes)
            ace = "is rolled again" if rerolled else "loses"
            lines.append(f"the banker's ace {ace}{', triple aces push' if pushes else ''}")
            for outcome, chance in zip(_OUTCOMES, chances, strict=True):
                lines.append(_line(f"  {outcome}", seen[outcome], seen.total(), float(chance)))
        return [
            *lines,
            "",
            f"{totals['side_bets']} side bets staked {totals['staked']} and paid {totals['paid']}.",
        ]


def _line(name: str, count: int, total: int, exact: float) -> str:
    return f"{name:<34}{count:>8}{count / max(total, 1):>9.2%}{exact:>9.2%}"
