"""The members of each club, and the deleted players who are waiting to be erased."""

from ceelo_es.domain.players.events import PlayerDeleted, PlayerErased, PlayerRegistered
from ceelo_es.domain.players.player import erasure_deadline_micros
from ceelo_es.store.database import Database, Row
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import Filters, Paging, equal, select

_MEMBERS = SqlTable(
    "club_members",
    "position INTEGER, player TEXT UNIQUE, club TEXT",
    "position",
    ["club, position"],
)
_PENDING = SqlTable("pending_erasures", "player TEXT, deadline INTEGER", "player")


def _project(db: Database, batch: Batch) -> None:
    for recorded in batch.of(PlayerRegistered, PlayerDeleted, PlayerErased):
        player, data = recorded.event.stream, recorded.event.data
        match data:
            case PlayerRegistered(club=str()):
                db.insert("club_members", [(recorded.position, player, data.club)])
            case PlayerDeleted():
                db.run("DELETE FROM club_members WHERE player = ?", (player,))
                deadline = erasure_deadline_micros(recorded.event.time)
                db.insert("pending_erasures", [(player, deadline)])
            case PlayerErased():
                db.run("DELETE FROM pending_erasures WHERE player = ?", (player,))


ACCOUNTS = Projection("accounts", [_MEMBERS, _PENDING], _project, skips_apply_errors=True)


def members(view: View, filters: Filters, paging: Paging) -> list[Row]:
    """Returns the position and id of each member of the `club`. Deleted players are left out."""
    source, where = "position, player FROM club_members", equal(filters, "club")
    return select(view, source, "position", (0, view.size), paging, where)


def pending_erasures(view: View) -> dict[str, int]:
    """Maps each player who is deleted but not erased to the deadline of their erasure."""
    return dict(view.db.rows("SELECT player, deadline FROM pending_erasures"))
