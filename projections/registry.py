"""The list of every projection that a server runs."""

from collections.abc import Sequence
from contextlib import closing

from ceelo_es.store.database import Database
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from projections.accounts import ACCOUNTS
from projections.deadlines import DEADLINES
from projections.dice import DICE
from projections.disputes import DISPUTES
from projections.engine import positions
from projections.engine.projection import Projection
from projections.engine.runner import ProjectionRunner
from projections.feed import FEED
from projections.ledger import LEDGER
from projections.lobby import LOBBY
from projections.pairs import PAIRS
from projections.scoreboard import SCOREBOARD
from projections.seat_keys import SEAT_KEYS
from projections.settlements import SETTLEMENTS
from projections.side_bets import SIDE_BETS
from projections.tournament_steps import TOURNAMENT_STEPS
from projections.tournaments import TOURNAMENTS
from projections.tree import TREE

PROJECTIONS = [
    TREE,
    DEADLINES,
    TOURNAMENT_STEPS,
    LOBBY,
    TOURNAMENTS,
    LEDGER,
    SETTLEMENTS,
    SIDE_BETS,
    SCOREBOARD,
    PAIRS,
    DICE,
    SEAT_KEYS,
    DISPUTES,
    FEED,
    ACCOUNTS,
]


def projection_runner(
    store: Store, projections: Sequence[Projection] = PROJECTIONS, scratch: Database | None = None
) -> ProjectionRunner:
    return ProjectionRunner(store, projections, TREE, scratch)


def check_room(location: Location) -> None:
    """Refuses a PostgreSQL database in which a projection's table name is already taken.

    Call it before creating the store, so that a refusal leaves nothing behind.
    """
    if location.url:
        with closing(location.views_database()) as db:
            positions.check_room(db, PROJECTIONS)
