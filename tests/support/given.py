"""Given/when/then tests of a match: given these events, this command yields those events."""

import pytest

from ceelo_es.domain.events import EventMetadata
from ceelo_es.domain.games import registry
from ceelo_es.domain.games.banked import ContestSettled
from ceelo_es.domain.games.rolls import RESULT_OF
from ceelo_es.domain.games.street import BankPosted
from ceelo_es.domain.games.table import BetPlaced, DiceRolled
from ceelo_es.domain.ids import bot_id
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.commands import Move, PlaceSideBet
from ceelo_es.domain.match.decide import decide
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.times import SECOND, from_micros, to_micros
from ceelo_es.errors import CeeloError

MATCH = "00000000-0000-7000-8000-000000000000"
SEED = "the round's seed"
A, B, C, D, WATCHER = "ada", "ben", "cy", "dee", "wen"
EVERYONE = (A, B, C, D, "eve", "fay", "gus", "hal")
_NOON = to_micros("2026-12-25T12:00:00.000000Z")


def table(rules, people, **asked):
    """Returns the events of an open match with this many people seated."""
    game = registry.newest(rules)
    options = game.choose_options({"seats": max(2, people + asked.get("bots", 0)), **asked})
    seated = [e.PlayerSeated(n, p, options.buy_in, "", False) for n, p in enumerate(EVERYONE)]
    scheme = 2 if options.sealed else 1
    created = e.MatchCreated(rules, options, "commitment", game.revision, scheme, "key")
    return [created, *seated[:people]]


def started(rules, people, banker, round, **asked):
    events = table(rules, people, **asked)
    options = events[0].options
    seats = range(people, people + options.bots)
    bots = [e.PlayerSeated(n, bot_id(MATCH, n), options.buy_in, "", True) for n in seats]
    seeds = ("",) * (people + options.bots)
    return [*events, *bots, e.MatchStarted(seeds), e.RoundStarted(round, banker)]


def ny(people=2, banker=0, round=1, stake=10, **asked):
    """Returns the events of a round of ny with its stakes down."""
    bets = [BetPlaced((banker + step) % people, stake) for step in range(1, people)]
    return [*started("ny", people, banker, round, stake=stake, **asked), *bets]


def street(people=2, bank=None, fades=(), round=1, buy_in=100, **asked):
    """Returns the events of a round of street with seat 0 as the banker."""
    return [
        *started("street", people, 0, round, buy_in=buy_in, **asked),
        *([] if bank is None else [BankPosted(0, bank)]),
        *(BetPlaced(seat, amount) for seat, amount in enumerate(fades, 1)),
    ]


def threw(seat, digits):
    dice = tuple(map(int, str(digits)))
    return DiceRolled(seat, dice, RESULT_OF[dice])


def settled(challenger, outcome, stake=10, banker=0):
    return ContestSettled(banker, challenger, outcome, stake)


def ended(round=1):
    return e.RoundEnded(round, SEED)


def roll(player):
    return Move(player, "roll")


def side_bet(seat, on, amount=100, player=WATCHER, **more):
    return PlaceSideBet(player, "new", seat, on, amount, **more)


class ScriptedDice:
    def __init__(self, throws, lot):
        self.throws = [threw(0, digits).dice for digits in throws]
        self.lot = lot

    def throw(self, match):
        return self.throws.pop(0)

    def first(self, match):
        return self.lot

    def reveal(self, match):
        return SEED


class given:
    def __init__(self, *history):
        self.match = None
        for data in (it for some in history for it in (some if isinstance(some, list) else [some])):
            version = self.match.version + 1 if self.match else 1
            self.match = evolve(self.match, metadata_of("", 0).new_event(MATCH, version, data))

    def when(self, command, *throws, lot=0, seconds_later=0):
        self._dice = ScriptedDice(throws, lot)
        metadata = metadata_of(getattr(command, "player", "clock"), seconds_later)
        self._decide = lambda: decide(self.match, command, self._dice, metadata)
        return self

    def then(self, *expected):
        """Expects exactly these events, in this order. `...` matches any run of other events."""
        self.match, steps = self._decide()
        self.events = [event for _, event in steps]
        actual = [event.data for event in self.events]
        assert _matches(actual, list(expected)), "\n".join(map(repr, actual))
        assert not self._dice.throws, "not every die was thrown"
        return self

    def refused(self, code, saying=""):
        with pytest.raises(CeeloError) as refusal:
            self._decide()
        assert refusal.value.code == code
        assert saying in refusal.value.detail
        return self

    def seats(self, field):
        return [getattr(seat, field) for seat in self.match.seats]


def metadata_of(actor, seconds):
    return EventMetadata("command", from_micros(_NOON + int(seconds * SECOND)), actor)


def _matches(actual, pattern):
    if not pattern:
        return not actual
    if pattern[0] is ...:
        return any(_matches(actual[skip:], pattern[1:]) for skip in range(len(actual) + 1))
    return bool(actual) and actual[0] == pattern[0] and _matches(actual[1:], pattern[1:])
