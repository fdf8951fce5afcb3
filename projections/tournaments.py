"""The list of tournaments. It holds only ids, and callers load each state from the store."""

from ceelo_es.domain.match.state import CANCELLED, FINISHED, OPEN, PLAYING
from ceelo_es.domain.tournament import events as e
from ceelo_es.store.database import Database, Row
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
_TAGGED_FILTERS = ("player", "club")
_STATUS_AFTER: dict[type, str] = {
    e.TournamentDrawn: PLAYING,
    e.TournamentFinished: FINISHED,
    e.TournamentCancelled: CANCELLED,
}
_CREATED = "(SELECT position FROM tournaments WHERE id = ?)"


def _project(db: Database, batch: Batch) -> None:
    for recorded in batch.of(
        e.TournamentCreated, e.PlayerEntered, e.PlayerWithdrew, *_STATUS_AFTER
    ):
        id, data = recorded.event.stream, recorded.event.data
        if type(data) is e.TournamentCreated:
            db.insert("tournaments", [(recorded.position, id, OPEN)])
            if club := batch.origins.club_of(recorded.event.actor):
                db.insert("tournament_tags", [(f"club {club}", recorded.position)])
        elif type(data) is e.PlayerEntered:
            sql = f"INSERT INTO tournament_tags VALUES (?, {_CREATED})"
            db.run(sql, (f"player {data.player}", id))
        elif type(data) is e.PlayerWithdrew:
            sql = f"DELETE FROM tournament_tags WHERE tag = ? AND created = {_CREATED}"
            db.run(sql, (f"player {data.player}", id))
        else:
            sql = "UPDATE tournaments SET status = ? WHERE id = ?"
            db.run(sql, (_STATUS_AFTER[type(data)], id))


TOURNAMENTS = Projection("tournaments", [_TOURNAMENTS, _TAGS], _project)


def newest(view: View, filters: Filters, paging: Paging) -> list[Row]:
    """Returns the position and id of each tournament on the page, newest first."""
    source, key = "position, id FROM tournaments", "position"
    where: list[Condition] = equal(filters, "status")
    if tags := [f"{name} {filters[name]}" for name in _TAGGED_FILTERS if name in filters]:
        source = "created, id FROM tournament_tags JOIN tournaments ON position = created"
        key, where = "created", tagged("tournament_tags", tags, filters, "status")
    return select(view, source, key, (0, view.size), paging._replace(newest_first=True), where)
