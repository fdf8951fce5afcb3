"""The events of a tournament."""

from msgspec import Struct

from ceelo_es.domain.events import EventData

# The reasons for cancelling a tournament, other than a restore from a backup.
HOST_LEFT = "host_left"
EXPIRED = "expired"


class TournamentOptions(Struct, frozen=True, gc=False):
    entry_fee: int
    places: int
    rounds: int
    turn_seconds: int
    check_in_seconds: int
    runner_up_percent: int
    guests: tuple[str, ...]


class TournamentEventData(EventData, frozen=True):
    """The base class for the data of every event on a tournament's stream."""


class TournamentCreated(TournamentEventData, frozen=True):
    """A tournament is opened, with a `title` and `options`.

    The actor is the host, whose `PlayerEntered` follows. `commitment` is the hash of the server's
    seed for the draw, and `dice_key` is the id of the key that the seed comes from.
    """

    title: str
    options: TournamentOptions
    commitment: str
    dice_key: str


class PlayerEntered(TournamentEventData, frozen=True):
    """A player enters, and pays the `fee` into the pool. `seed` is their seed for the draw."""

    player: str
    fee: int
    seed: str


class PlayerWithdrew(TournamentEventData, frozen=True):
    """A player leaves before the draw."""

    player: str


class EntryRefunded(TournamentEventData, frozen=True):
    """An entry fee is paid back, just before a withdrawal or cancellation. A fee of 0 has none."""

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

    `reason` is `score`, `no_show`, `left` or `both_out`.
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


class TournamentCancelled(TournamentEventData, frozen=True):
    """The tournament is cancelled. `reason` is `host_left`, `expired` or `restored`."""

    reason: str
