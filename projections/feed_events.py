"""Reads the events of a feed back from its projection, and gives each a sentence."""

from collections.abc import Mapping
from typing import NamedTuple

from ceelo_es.application.replay import named_in, sentence
from ceelo_es.domain.catalog import fold, from_leaf
from ceelo_es.domain.disputes import dispute
from ceelo_es.domain.disputes import narration as dispute_narration
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.table import MatchEventData
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.narration import narrate_invitation
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players import narration as player_narration
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.domain.tournament import narration as tournament_narration
from ceelo_es.domain.tournament.events import TournamentEventData
from ceelo_es.store.store import Store
from projections import feed
from projections.engine.origins import Origins
from projections.engine.runner import ProjectionRunner
from projections.events import require_position
from projections.log_sentences import SENTENCES

# A page ends early once its matches have this many events, since their states must be loaded.
_MAX_MATCH_EVENTS_PER_PAGE = 50_000


class FeedEvent(NamedTuple):
    position: int
    event: AnyEvent
    match_before: Match | None  # This is None unless the event is a match's, and not its first.

    def people(self, origins: Origins) -> list[str]:
        """Returns everyone whom the event's sentence can name."""
        event = self.event
        if isinstance(event.data, MatchEventData):
            return list(named_in([event], self.match_before))
        if isinstance(event.data, TournamentEventData):
            return tournament_narration.named_in(event)
        if type(event.data) in dispute.EVOLVERS:
            return [origins.claimant_of(event.stream)]
        return [] if type(event.data) in SENTENCES else player_narration.named_in(event)

    def narrate(self, origins: Origins, names: dict[str, str], titles: Mapping[str, str]) -> str:
        """`titles` has the title of the event's tournament, if it has one, by id."""
        event = self.event
        if self.match_before:
            return sentence(self.match_before, event, names, live=True)
        if isinstance(event.data, MatchEventData):
            return narrate_invitation(evolve(None, event), names)
        if isinstance(event.data, TournamentEventData):
            title = quoted(titles[event.stream] or "(erased)")
            return tournament_narration.narrate(event, title, names)
        if type(event.data) in dispute.EVOLVERS:
            return dispute_narration.narrate(event, names[origins.claimant_of(event.stream)])
        return SENTENCES.get(type(event.data)) or player_narration.narrate(event, names)


class StoredPage(NamedTuple):
    after: int  # The position after which the page begins.
    events: list[FeedEvent]
    matches: Mapping[str, Match]  # The present state of each match that the events belong to.
    has_more: bool


def read_page(
    projections: ProjectionRunner, owner: str, after: int | None, limit: int
) -> StoredPage:
    """The page shows every acknowledged command. With no `after`, it begins at the log's end."""
    with projections.view(feed.FEED) as view:
        after = view.size - 1 if after is None else after
        require_position(view, after)
        leaves = feed.leaves(view, owner, after, limit)
    decoded = [(position, from_leaf(leaf)) for position, leaf in leaves]
    events, matches = with_match_states(projections.store, decoded)
    return StoredPage(after, events, matches, len(leaves) == limit or len(events) < len(leaves))


def with_match_states(
    store: Store, positioned: list[tuple[int, AnyEvent]]
) -> tuple[list[FeedEvent], dict[str, Match]]:
    """Returns as many of the events as fit a page, and the present state of their matches."""
    events, loaded = [], 0
    present: dict[str, Match] = {}
    reached: dict[str, Match] = {}
    for position, event in positioned:
        before = None
        if isinstance(event.data, MatchEventData):
            id = event.stream
            if id not in present:
                if loaded >= _MAX_MATCH_EVENTS_PER_PAGE:
                    break
                present[id] = store.load(Match, id)
                loaded += present[id].version
            before = _match_at(store, id, event.version - 1, reached.get(id))
            reached[id] = fold(before, [event])
        events.append(FeedEvent(position, event, before))
    return events, present


def _match_at(store: Store, id: str, version: int, earlier: Match | None) -> Match | None:
    if earlier is None:
        return store.load(Match, id, version) if version else None
    if earlier.version == version:
        return earlier
    match: Match = fold(earlier, store.stream(id, earlier.version, version))
    return match
