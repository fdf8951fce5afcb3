"""The list of tournaments. It holds only ids, and callers load each state from the store."""

from collections import defaultdict

from ceelo_es.domain.match.state import CANCELLED, FINISHED, OPEN, PLAYING
from ceelo_es.domain.tournament import events as e
from ceelo_es.domain.tournament.state import Tournament
from ceelo_es.store.database import Database, Row
from ceelo_es.store.store import Store
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import Condition, Filters, Paging, equal, select, tagged

_TOURNAMENTS = SqlTable(
    "tournaments", "position INTEGER, id TEXT UNIQUE, status TEXT", "position", ["status, position"]
)
# A tag is a filter's name and value, such as "player ID". A tournament has a tag if that filter
# selects it.
_TAGS = SqlTable("tournament_tags", "tag TEXT, created INTEGER", "tag, created")
_TAGGED_FILTERS = ("guest", "player", "club")
_STATUS_AFTER: dict[type, str] = {
    e.TournamentDrawn: PLAYING,
    e.TournamentFinished: FINISHED,
    e.TournamentCancelled: CANCELLED,
}
_CREATED = "(SELECT position FROM tournaments WHERE id = ?)"


def _project(db: Database, batch: Batch) -> None:
    kinds = e.TournamentCreated, e.PlayerEntered, e.PlayerWithdrew, e.PlaceDeclined, *_STATUS_AFTER
    versions: dict[str, list[int]] = defaultdict(list)
    for recorded in batch.of(*kinds):
        event = recorded.event
        id, data = event.stream, event.data
        versions[id].append(event.version)
        if type(data) is e.TournamentCreated:
            db.insert("tournaments", [(recorded.position, id, OPEN)])
            if club := batch.origins.club_of(event.actor):
                _add_tag(db, id, f"club {club}")
        elif type(data) is e.PlayerEntered:
            _add_tag(db, id, f"player {data.player}")
        elif type(data) is e.PlayerWithdrew:
            _remove_tag(db, id, f"player {data.player}")
        elif type(data) in _STATUS_AFTER:
            sql = "UPDATE tournaments SET status = ? WHERE id = ?"
            db.run(sql, (_STATUS_AFTER[type(data)], id))
    for id, changed in versions.items():
        before = _awaited_guests(batch.store, id, changed[0] - 1)
        after = _awaited_guests(batch.store, id, changed[-1])
        for guest in after - before:
            _add_tag(db, id, f"guest {guest}")
        for guest in before - after:
            _remove_tag(db, id, f"guest {guest}")


def _awaited_guests(store: Store, tournament: str, version: int) -> set[str]:
    return set(store.load(Tournament, tournament, version).awaited_guests()) if version else set()


def _add_tag(db: Database, tournament: str, tag: str) -> None:
    db.run(f"INSERT INTO tournament_tags VALUES (?, {_CREATED})", (tag, tournament))


def _remove_tag(db: Database, tournament: str, tag: str) -> None:
    db.run(f"DELETE FROM tournament_tags WHERE tag = ? AND created = {_CREATED}", (tag, tournament))


TOURNAMENTS = Projection("tournaments", [_TOURNAMENTS, _TAGS], _project, schema_version=2)


def newest(view: View, filters: Filters, paging: Paging) -> list[Row]:
    """Returns the position and id of each tournament on the page, newest first."""
    source, key = "position, id FROM tournaments", "position"
    where: list[Condition] = equal(filters, "status")
    if tags := [f"{name} {filters[name]}" for name in _TAGGED_FILTERS if name in filters]:
        source = "created, id FROM tournament_tags JOIN tournaments ON position = created"
        key, where = "created", tagged("tournament_tags", tags, filters, "status")
    return select(view, source, key, (0, view.size), paging._replace(newest_first=True), where)
