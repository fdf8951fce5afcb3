"""A simulation of players who make random legal moves, with statistics on the outcomes."""

import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from fractions import Fraction
from typing import Any

from ceelo_es import system
from ceelo_es.application import commands as c
from ceelo_es.application.bus import Bus, CommandGroup
from ceelo_es.application.callers import NOBODY, THE_SYSTEM, Caller, as_player
from ceelo_es.application.result import Result
from ceelo_es.domain.games import fairness, odds, rolls
from ceelo_es.domain.games.game import AnyGame
from ceelo_es.domain.games.options import PRESET
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.games.registry import NEWEST
from ceelo_es.domain.games.table import ROLL, DiceRolled, MatchEventData
from ceelo_es.domain.match import pairing, side_bets
from ceelo_es.domain.match.commands import Join, Leave, Move, PlaceSideBet, PlayersCommand, Start
from ceelo_es.domain.match.events import SideBetSettled
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.nicknames import nickname
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.tournament.state import Tournament
from ceelo_es.limits import PRACTICE_BUY_IN
from ceelo_es.progress import Progress, ignore_progress
from ceelo_es.store.location import Location
from ceelo_es.store.migrations import text_encoding
from ceelo_es.store.store import Store

_SIMULATED_NAME = re.compile("Sim [0-9a-f]{8}-[0-9a-f]{4}")
_PLAYERS = 24
_MIN_BALANCE = 2_000
# A tournament opens once in this many matches, if at least as many remain in which to finish it.
_MATCHES_PER_TOURNAMENT = 60
# A game allows a wide range for these options. The simulation keeps to realistic values.
_REALISTIC_OPTIONS = {"rounds": range(3, 11), "stake": range(31), "buy_in": range(50, 501)}
_REALISTIC_HOUSE_RULES = {"max_throws": 3}
_SHARE_WITH_HOUSE_RULES = 0.4


def has_real_players(location: Location) -> bool:
    """Returns whether there is a store there, with a player whom no simulation registered."""
    if not (location.url or location.events_file.exists()):
        return False
    with closing(Store(location)) as store:
        if not store.meta():
            return False
        text_encoding.require_utf8(store.db)
        pages = store.db.pages("names", "player, version")
        return any(
            not _SIMULATED_NAME.fullmatch(name) for page in pages for _, _, _, name, *_ in page
        )


class Simulation:
    def __init__(
        self, bus: Bus, rng: random.Random | None = None, games: Iterable[str] = NEWEST
    ) -> None:
        self._bus = bus
        self._rng = rng or random.Random(system.random_bytes(16))
        self._players: list[str] = []
        self._tournament: Tournament | None = None  # The tournament that is in play.
        self._seconds = 0.0
        self._matches = dict.fromkeys(games, 0)
        self._totals: Counter[str] = Counter()
        self._thrown: Counter[rolls.Dice] = Counter()
        # These two are keyed by the question of a game's `trials`.
        self._outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        self._chances: dict[str, Mapping[str, Fraction]] = {}

    def play(self, count: int, progress: Progress = ignore_progress) -> None:
        """Plays `count` matches, rotating through the games.

        While a tournament is in play, its matches take the turns of its game.
        """
        started = time.perf_counter()
        for number in range(count):
            rules = min(self._matches, key=self._matches.__getitem__)
            with self._bus.group() as group:  # Each match is one durable commit.
                is_due = number % _MATCHES_PER_TOURNAMENT == 0 and not self._tournament
                if is_due and count - number >= _MATCHES_PER_TOURNAMENT:
                    self._open_tournament(group)
                if self._tournament and rules == pairing.GAME.name:
                    self._play_pairing(group, self._tournament)
                else:
                    self._play_match(group, NEWEST[rules])
            self._matches[rules] += 1
            progress(number + 1, count)
        self._seconds += time.perf_counter() - started

    def _play_match(self, group: CommandGroup, game: AnyGame) -> None:
        rng, options = self._rng, self._random_options(game)
        host, *guests = rng.sample(self._solvent_players(group), options["seats"] - options["bots"])
        match = self._send(group, as_player(host), c.CreateMatch(game.name, options)).first(Match)
        for guest in guests:
            match = self._act(group, match, Join(guest, self._random_seed()))
        self._play_out(group, self._act(group, match, Start(host, self._random_seed())))

    def _open_tournament(self, group: CommandGroup) -> None:
        rng = self._rng
        host, *others = rng.sample(self._solvent_players(group), rng.randint(3, 8))
        options = {"entry_fee": rng.randint(0, 100), "runner_up_percent": rng.randint(0, 50)}
        options |= self._random_house_rules(pairing.GAME)
        created = self._send(group, as_player(host), c.CreateTournament("Simulated cup", options))
        id = created.first(Tournament).id
        for player in others:
            self._send(group, as_player(player), c.EnterTournament(id, self._random_seed()))
        self._send(group, as_player(host), c.StartTournament(id, self._random_seed()))
        self._advance(group, id)

    def _play_pairing(self, group: CommandGroup, tournament: Tournament) -> None:
        match = group.load(Match, tournament.awaited_matches()[0])
        for player in match.options.guests:
            match = self._act(group, match, Join(player, self._random_seed()))
        self._play_out(group, match)
        self._advance(group, tournament.id)

    def _advance(self, group: CommandGroup, id: str) -> None:
        after = self._send(group, THE_SYSTEM, c.AdvanceTournament(id)).first(Tournament)
        self._tournament = None if after.is_over else after
        self._totals.update(tournaments=after.is_over, prizes=sum(it.amount for it in after.prizes))

    def _play_out(self, group: CommandGroup, match: Match) -> None:
        while not match.is_over:
            match = self._act(group, match, self._next_command(group, match))

    def _random_seed(self) -> str:
        return f"{self._rng.getrandbits(64):x}"

    def _random_options(self, game: AnyGame) -> dict[str, Any]:
        rng = self._rng
        options: dict[str, Any] = {"seats": rng.randint(2, 5), "bots": rng.randint(0, 5) // 5}
        for option in game.options:
            if option.is_house_rule:
                continue
            realistic = [
                value
                for value in _REALISTIC_OPTIONS.get(option.name, ())
                if value in option.allowed
            ]
            options[option.name] = rng.choice(realistic or option.allowed)
        # Simulated players have no signing keys, and the host starts each match.
        options |= self._random_house_rules(game) | {"sealed": False, "auto_start": False}
        if options["bots"] and game.choose_options(options | {"bots": 0}).buy_in > PRACTICE_BUY_IN:
            options["bots"] = 0
        return options

    def _random_house_rules(self, game: AnyGame) -> dict[str, Any]:
        """Returns no house rule, a preset or one house rule, so that each case recurs often."""
        rng = self._rng
        single = [it for it in game.options if it.house_rule]
        cases: list[dict[str, Any]] = [{PRESET: preset.name} for preset in game.presets]
        cases += [{it.name: _REALISTIC_HOUSE_RULES.get(it.name) or it.allowed[-1]} for it in single]
        return rng.choice(cases) if cases and rng.random() < _SHARE_WITH_HOUSE_RULES else {}

    def _next_command(self, group: CommandGroup, match: Match) -> PlayersCommand:
        rng, turn = self._rng, match.turn
        assert turn
        mover = match.seats[turn.seat].player
        if rng.random() < 0.003:
            return Leave(mover)
        if (
            turn.action == ROLL
            and rng.random() < 0.1
            and (bet := self._random_side_bet(group, match))
        ):
            return bet
        least, most = turn.min_amount or 0, turn.max_amount or 0
        amount = rng.randint(least, max(least, most // rng.randint(1, 4)))
        return Move(mover, turn.action, amount)

    def _random_side_bet(self, group: CommandGroup, match: Match) -> PlaceSideBet | None:
        bettor, amount = self._rng.choice(self._players), self._rng.randint(5, 25)
        offers = [it for it in side_bets.offers(match, bettor) if odds.winnings(amount, it[2])]
        if not offers or group.load(Player, bettor).balance < amount:
            return None
        seat, on, _ = self._rng.choice(offers)
        return PlaceSideBet(bettor, system.random_id(), seat, on, amount)

    def _solvent_players(self, group: CommandGroup) -> list[str]:
        """Returns the players, after replacing any who are low on cash with new ones."""
        wallets = (group.load(Player, id) for id in self._players)
        self._players = [player.id for player in wallets if player.balance >= _MIN_BALANCE]
        while len(self._players) < _PLAYERS:
            name = nickname(f"Sim {system.random_id()[:13]}")
            self._players.append(self._send(group, NOBODY, c.Register(name)).first(Player).id)
            self._totals["players"] += 1
        return self._players

    def _act(self, group: CommandGroup, match: Match, command: PlayersCommand) -> Match:
        result = self._send(group, as_player(command.player), c.Play(command, match=match.id))
        for event in result.events:
            if event.stream == match.id:
                self._tally(match, event.data)
                match = evolve(match, event)
        return match

    def _send(self, group: CommandGroup, caller: Caller, command: c.Command) -> Result:
        result = group.handle(caller, command)
        self._totals.update(commands=1, events=len(result.events))
        return result

    def _tally(self, before: Match, data: MatchEventData) -> None:
        if isinstance(data, DiceRolled):
            self._thrown[data.dice] += 1
        elif isinstance(data, SideBetSettled):
            amount = before.side_bet(data.bet).amount
            self._totals.update(side_bets=1, staked=amount, paid=data.payout)
        for trial in before.game.oddsmaker.trials(before, data):
            self._outcomes[trial.question][trial.outcome] += 1
            self._chances[trial.question] = trial.chances

    def summary(self) -> list[str]:
        totals, report = self._totals, fairness.judge(self._thrown)
        games = ", ".join(f"{count:,} {rules}" for rules, count in self._matches.items())
        matches = counted(sum(self._matches.values()), "match", "matches")
        lines = [
            f"Played {matches} ({games}) among {totals['players']:,} "
            f"players: {totals['commands']:,} commands, {totals['events']:,} events, "
            f"{self._seconds:.1f} s.",
            "",
            f"{'roll':<34}{'count':>10}{'seen':>9}{'exact':>9}",
        ]
        for row in report["results"]["counts"]:
            exact = odds.WAYS[row["result"]] / len(rolls.THROWS)
            lines.append(_table_row(row["result"], row["count"], report["throws"], exact))
        lines += [f"{report['throws']:,} throws. {report['says']}", ""]
        for question, seen in sorted(self._outcomes.items()):
            lines.append(question)
            for outcome, chance in self._chances[question].items():
                lines.append(_table_row(f"  {outcome}", seen[outcome], seen.total(), float(chance)))
        return [
            *lines,
            "",
            f"{totals['side_bets']:,} side bets staked {totals['staked']:,} and paid "
            f"{totals['paid']:,}.",
            f"{counted(totals['tournaments'], 'tournament')} paid {totals['prizes']:,} in prizes.",
        ]


def _table_row(name: str, count: int, total: int, exact: float) -> str:
    return f"{name:<34}{count:>10,}{count / max(total, 1):>9.2%}{exact:>9.2%}"
