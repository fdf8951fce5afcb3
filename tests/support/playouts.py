"""Plays whole matches through the rules alone, with committed dice and seeded choices."""

import random

from msgspec.structs import replace

from ceelo_es.domain.games import registry
from ceelo_es.domain.match import commands as c
from ceelo_es.domain.match import decide
from ceelo_es.domain.match.events import MatchCreated
from ceelo_es.proof.dice import CommittedDice
from tests.support.given import EVERYONE, metadata_of

DICE = CommittedDice(b"the key of every playout")


def play_out(rules, seed, **asked):
    """Returns the steps of a finished match. Each is an event, with the state before it."""
    chance, game = random.Random(seed), registry.newest(rules)
    options, id = game.choose_options(asked), f"00000000-0000-7000-8000-{seed:012}"
    commitment = DICE.commitment(id, options.rounds)
    created = MatchCreated(rules, options, commitment, game.revision, 1, "key")
    host, *guests = EVERYONE[: options.seats]
    match, steps = decide.create(id, created, c.Join(host), DICE, metadata_of(host, 0))
    commands = [c.Start(host, "seed"), *map(c.Join, reversed(guests))]
    while not match.is_over:
        command = commands.pop() if commands else _legal_move(match, chance)
        metadata = replace(metadata_of(command.player, 0), command=f"after {match.version}")
        match, caused = decide.decide(match, command, DICE, metadata)
        steps += caused
    return steps


def _legal_move(match, chance):
    turn = match.turn
    amount = chance.randint(turn.min_amount or 0, turn.max_amount or 0)
    return c.Move(match.seats[turn.seat].player, turn.action, amount)
