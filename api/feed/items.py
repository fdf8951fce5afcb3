"""The items of a feed, each rendered once for all its owners, and a page of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from api.schemas import serializers
from api.schemas.structs import FeedPage
from ceelo_es.application.reader import Reader
from ceelo_es.application.replay import named_in, sentence
from ceelo_es.domain.disputes import dispute
from ceelo_es.domain.disputes import narration as of_disputes
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.table import MatchEventData
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players import narration as of_players
from ceelo_es.domain.players.quoting import for_sentences, quoted
from ceelo_es.domain.tournament import narration as of_tournaments
from ceelo_es.domain.tournament.events import TournamentEventData
from projections.engine.origins import Origins

_encode = msgspec.json.Encoder().encode


class Happening(NamedTuple):
    position: int
    event: AnyEvent
    match: Match | None  # just before the event, if it is a match's and not its first


class MatchState(NamedTuple):
    match: str
    shown: msgspec.Raw
    insiders: set[str] | None  # and their clubs, if only they may read it


class Item(NamedTuple):
    position: int
    shown: msgspec.Raw
    state: MatchState | None  # of its match, at present


def items_of(
    reader: Reader, origins: Origins, happenings: Sequence[Happening], present: Mapping[str, Match]
) -> list[Item]:
    """`present` has each of their matches, and may have others."""
    named = [_named_in(origins, it) for it in happenings]
    matches = {id: present[id] for it in happenings if (id := it.event.stream) in present}
    names = reader.names(set[str]().union(*named, *(it.people() for it in matches.values())))
    states = {id: _state(origins, match, names) for id, match in matches.items()}
    items, spoken = [], for_sentences(names)
    for (position, event, before), people in zip(happenings, named, strict=True):
        if isinstance(event.data, MatchEventData):
            says = sentence(before or evolve(None, event), event, spoken)
        elif isinstance(event.data, TournamentEventData):
            says = of_tournaments.narrate(event, quoted(origins.title_of(event.stream)), spoken)
        elif type(event.data) in dispute.EVOLVERS:
            says = of_disputes.narrate(event, spoken[people[0]])
        else:
            says = of_players.narrate(event, spoken)
        shown = _encode(serializers.feed_item(position, event, says))
        items.append(Item(position, msgspec.Raw(shown), states.get(event.stream)))
    return items


def feed_page(owner: str, items: Sequence[Item], after: int) -> FeedPage:
    """`after` is where the page begins."""
    latest = {item.state.match: item.state for item in items if item.state}
    states = {
        id: state.shown
        for id, state in latest.items()
        if state.insiders is None or owner in state.insiders
    }
    end = items[-1].position if items else after
    return serializers.feed_page([item.shown for item in items], states, end)


def _named_in(origins: Origins, happening: Happening) -> list[str]:
    _, event, before = happening
    if isinstance(event.data, MatchEventData):
        return list(named_in([event], before))
    if isinstance(event.data, TournamentEventData):
        return of_tournaments.named_in(event)
    if type(event.data) in dispute.EVOLVERS:
        return [origins.claimant_of(event.stream)]
    return of_players.named_in(event)


def _state(origins: Origins, match: Match, names: Mapping[str, str]) -> MatchState:
    insiders = origins.with_clubs(match.insiders()) if match.options.private else None
    return MatchState(match.id, msgspec.Raw(_encode(serializers.state(match, names))), insiders)
