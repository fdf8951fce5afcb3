"""Every projection that a server follows."""

from contextlib import closing

from ceelo_es.application.processes.clock import DEADLINES
from ceelo_es.application.processes.organiser import TOURNAMENT_STEPS
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from projections.dice import DICE
from projections.disputes import DISPUTES
from projections.engine import positions
from projections.engine.runner import ProjectionRunner
from projections.feed import FEED
from projections.ledger import LEDGER
from projections.lobby import LOBBY
from projections.pairs import PAIRS
from projections.scoreboard import SCOREBOARD
from projections.seat_keys import SEAT_KEYS
from projections.settlements import SETTLEMENTS
from projections.side_bets import SIDE_BETS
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
]


def projection_runner(store: Store) -> ProjectionRunner:
    return ProjectionRunner(store, PROJECTIONS)


def check_room(location: Location) -> None:
    """Before a store is made, so that a clash with a projection's name leaves nothing behind."""
    if location.url:
        with closing(location.views_database()) as db:
            positions.check_room(db, PROJECTIONS)
