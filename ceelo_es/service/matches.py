"""The commands that make a match."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from ceelo_es import world
from ceelo_es.catalog import DICE_SCHEME
from ceelo_es.errors import Forbidden, Refusal
from ceelo_es.ids import derived_id
from ceelo_es.match import decide
from ceelo_es.match.commands import Join
from ceelo_es.match.events import MatchCreated
from ceelo_es.match.state import CANCELLED, Match
from ceelo_es.rules.games import REVISION
from ceelo_es.rules.options import Options, choose_options
from ceelo_es.service.change import Change


def create(change: Change, host: str, rules: str, asked: Mapping[str, Any]) -> None:
    _open_table(change, world.ordered_id(), Join(host), rules, choose_options(rules, asked), None)


def rematch(change: Change, ended: Match, join: Join) -> None:
    """An ended match takes no more events, so its rematch's id is derived from its own."""
    if ended.seat_of(join.player) is None:
        raise Forbidden("not_your_seat", "Only a player of that match can ask for a rematch.")
    if not ended.is_over:
        raise Refusal("match_not_over", "A rematch can begin once the match has ended.")
    for attempt in count():
        id = ended.id[:14] + derived_id(f"{ended.id}|rematch|{attempt}")[14:]
        found = change.find(id)
        if not isinstance(found, Match) or found.status != CANCELLED:
            break
    if isinstance(found, Match):
        change.play(found, join)
    else:
        _open_table(change, id, join, ended.rules, ended.options, ended.id)


def _open_table(
    change: Change, id: str, host: Join, rules: str, options: Options, rematch_of: str | None
) -> None:
    commitment = change.dice.commitment(id, options.rounds)
    created = MatchCreated(
        rules, options, commitment, REVISION, DICE_SCHEME, change.keys.dice_id, rematch_of
    )
    change.keep(decide.create(id, created, host, change.dice, change.stamp))
