"""A page of a feed from its projection, which shows every acknowledged command."""

from api.feed.items import Happening, feed_page, items_of
from api.schemas.structs import FeedPage
from ceelo_es.application.reader import Reader
from ceelo_es.domain.catalog import fold, from_leaf
from ceelo_es.domain.games.table import MatchEventData
from ceelo_es.domain.match.state import Match
from ceelo_es.errors import Invalid
from projections import feed
from projections.engine.origins import Origins
from projections.engine.runner import ProjectionRunner

# A page ends early once its matches have this many events, since their states must be loaded.
_MOST_EVENTS_BEHIND_A_PAGE = 50_000


class History:
    def __init__(self, followers: ProjectionRunner) -> None:
        self._followers, self._store = followers, followers.store
        self._origins = Origins(self._store)

    def page(self, owner: str, after: int | None, limit: int) -> FeedPage:
        """Only an empty one means that there is no more. With no `after` it begins now."""
        with self._followers.view(feed.FEED) as view:
            last = view.size - 1
            after = last if after is None else after
            if after > last:
                raise Invalid("after", f"Must be at most {last}, the position of the last event.")
            leaves = feed.leaves(view, owner, after, limit)
        happenings, present = self._happenings(leaves)
        items = items_of(Reader(self._store), self._origins, happenings, present)
        return feed_page(owner, items, after)

    def _happenings(
        self, leaves: list[tuple[int, bytes]]
    ) -> tuple[list[Happening], dict[str, Match]]:
        """And the present state of their matches."""
        happenings, loaded = [], 0
        present: dict[str, Match] = {}
        reached: dict[str, Match] = {}
        for position, leaf in leaves:
            event, before = from_leaf(leaf), None
            if isinstance(event.data, MatchEventData):
                id = event.stream
                if id not in present:
                    if loaded >= _MOST_EVENTS_BEHIND_A_PAGE:
                        break
                    present[id] = self._store.load(Match, id)
                    loaded += present[id].version
                before = self._at(id, event.version - 1, reached.get(id))
                reached[id] = fold(before, [event])
            happenings.append(Happening(position, event, before))
        return happenings, present

    def _at(self, id: str, version: int, earlier: Match | None) -> Match | None:
        if earlier is None:
            return self._store.load(Match, id, version) if version else None
        if earlier.version == version:
            return earlier
        match: Match = fold(earlier, self._store.stream(id, earlier.version, version))
        return match
