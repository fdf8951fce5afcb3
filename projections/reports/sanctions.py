"""The decisions of operators about a player: suspensions, and changes of ranking."""

from msgspec.structs import asdict

from ceelo_es.application.reader import Reader
from ceelo_es.domain.events import EventData
from ceelo_es.domain.players.events import RankingChanged, SuspensionChanged
from ceelo_es.domain.players.player import Player
from projections import events
from projections.engine.runner import ProjectionRunner
from projections.queries import Paging, Record
from projections.tree import TREE


def latest_changes(
    projections: ProjectionRunner, reader: Reader, player: str, kind: type[EventData], limit: int
) -> list[Record]:
    """Returns the player's events of one type, newest first."""
    with projections.view(TREE) as view:
        found = events.of_stream(view, player, kind, Paging(limit, newest_first=True))
    shown = reader.events_for_view(found)
    return [{**asdict(it.data), "time": it.time, "actor": it.actor} for it in shown]


def in_force(projections: ProjectionRunner, reader: Reader, player: Player) -> dict[str, Record]:
    """Returns the decision behind each sanction that the player is under."""
    kinds: dict[str, type[EventData]] = {}
    if player.suspended:
        kinds["suspension"] = SuspensionChanged
    if not (player.ranked or player.deleted):  # Deletion unranks a player, but is no sanction.
        kinds["unranking"] = RankingChanged
    return {
        name: latest_changes(projections, reader, player.id, kind, limit=1)[0]
        for name, kind in kinds.items()
    }
