"""Every projection that a server follows."""

from ceelo_es.following.followers import Followers
from ceelo_es.following.tree import TREE
from ceelo_es.reactors.clock import DEADLINES
from ceelo_es.store.store import Store
from projections.dice import DICE
from projections.disputes import DISPUTES
from projections.ledger import LEDGER
from projections.lobby import LOBBY
from projections.scoreboard import SCOREBOARD
from projections.settlements import SETTLEMENTS
from projections.side_bets import SIDE_BETS

PROJECTIONS = [TREE, DEADLINES, LOBBY, LEDGER, SETTLEMENTS, SIDE_BETS, SCOREBOARD, DICE, DISPUTES]


def followers_of(store: Store) -> Followers:
    return Followers(store, PROJECTIONS)
