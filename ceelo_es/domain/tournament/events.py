"""The events of a tournament."""

from msgspec import Struct

from ceelo_es.domain.events import EventData
from ceelo_es.domain.games.house_rules import EVEN_MONEY, Payouts
from ceelo_es.domain.games.rolls import PUSH
from ceelo_es.domain.match.commands import BY_OPERATOR, RESTORED
from ceelo_es.errors import TooNew

REVISION = 2  # The version of the rules that a new tournament gets.

# The reasons for cancelling a tournament.
HOST_LEFT = "host_left"
HOST_SUSPENDED = "host_suspended"
EXPIRED = "expired"
NO_CHAMPION = "no_champion"
REASONS_TO_CANCEL = (HOST_LEFT, HOST_SUSPENDED, EXPIRED, NO_CHAMPION, BY_OPERATOR, RESTORED)


class TournamentOptions(Struct, frozen=True, gc=False, omit_defaults=True):
    entry_fee: int
    places: int
    rounds: int
    turn_seconds: int
    check_in_seconds: int
    runner_up_percent: int
    guests: tuple[str, ...]
    max_throws: int | None = None
    ranked: bool = False
    ties: str = PUSH
    payouts: Payouts = EVEN_MONEY


class TournamentEventData(EventData, frozen=True):
    """The base class for the data of every event on a tournament's stream."""


class TournamentCreated(TournamentEventData, frozen=True, omit_defaults=True):
    """A tournament is opened, with a `title` and `options`.

    The actor is the host, whose `PlayerEntered` follows. `commitment` is the hash of the server's
    seed for the draw, and `dice_key` is the id of the key that the seed comes from.
    `revision` is the version of the tournament's rules. It is left out if it is 1.
    """

    text_field = "title"

    title: str
    options: TournamentOptions
    commitment: str
    dice_key: str
    revision: int = 1

    def __post_init__(self) -> None:
        if not 1 <= self.revision <= REVISION:
            raise TooNew(f"revision {self.revision} of the rules of tournaments")


class PlayerEntered(TournamentEventData, frozen=True):
    """A player enters, and pays the `fee` into the pool. `seed` is their seed for the draw."""

    player: str
    fee: int
    seed: str


class PlayerWithdrew(TournamentEventData, frozen=True):
    """A player leaves before the draw."""

    player: str


class PlaceDeclined(TournamentEventData, frozen=True):
    """A guest gives up the place that was kept for them."""

    player: str


class EntrantSuspended(TournamentEventData, frozen=True):
    """An operator suspends an entrant, who is then out of the tournament. Their refund follows."""

    player: str


class EntryRefunded(TournamentEventData, frozen=True):
    """An entry fee is paid back, for a withdrawal, suspension or cancellation, unless it is 0."""

    player: str
    amount: int


class TournamentDrawn(TournamentEventData, frozen=True):
    """The draw is made, and the first `StageBegan` follows.

    `order` is the resulting order of the entrants. It comes from the `server_seed` and the
    entrants' `seeds`.
    """

    server_seed: str
    seeds: tuple[str, ...]
    order: tuple[str, ...]


class StageBegan(TournamentEventData, frozen=True):
    """A `stage` begins. Stages count from 1.

    `pairings` lists the players of each pairing. A bye is a pairing with one player.
    """

    stage: int
    pairings: tuple[tuple[str, ...], ...]


class PairingOpened(TournamentEventData, frozen=True):
    """Two `players` get a `match`, which the same command creates.

    `pairing` is the index of their pairing in the `stage`, from 0.
    """

    stage: int
    pairing: int
    players: tuple[str, ...]
    match: str


class PairingDecided(TournamentEventData, frozen=True):
    """The `winner` of a `pairing` in a `stage` advances, and the `loser` is out.

    `reason` is `score`, `suspended` or `both_out`. Revision 1 also has `no_show` and `left`.
    """

    stage: int
    pairing: int
    winner: str
    loser: str
    reason: str


class PrizePaid(TournamentEventData, frozen=True):
    """A prize is paid from the pool. The champion's comes first, and a prize of 0 has no event."""

    player: str
    amount: int


class TournamentFinished(TournamentEventData, frozen=True):
    """The tournament is over, with a `champion` and a `runner_up`."""

    champion: str
    runner_up: str


class TournamentCancellationOrdered(TournamentEventData, frozen=True):
    """An operator cancels the tournament. The refunds and `TournamentCancelled` follow."""

    text_field = "memo"

    memo: str


class TournamentCancelled(TournamentEventData, frozen=True):
    """The tournament is cancelled.

    `reason` is `host_left`, `host_suspended`, `expired`, `no_champion`, `operator` or `restored`.
    """

    reason: str
