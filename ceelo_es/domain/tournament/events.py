"""The events of a tournament. docs/events.md describes their fields."""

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
    title: str
    options: TournamentOptions
    commitment: str
    dice_key: str


class PlayerEntered(TournamentEventData, frozen=True):
    player: str
    fee: int
    seed: str


class PlayerWithdrew(TournamentEventData, frozen=True):
    player: str


class EntryRefunded(TournamentEventData, frozen=True):
    player: str
    amount: int


class TournamentDrawn(TournamentEventData, frozen=True):
    server_seed: str
    seeds: tuple[str, ...]
    order: tuple[str, ...]


class StageBegan(TournamentEventData, frozen=True):
    stage: int
    pairings: tuple[tuple[str, ...], ...]  # A bye is a pairing with one player.


class PairingOpened(TournamentEventData, frozen=True):
    """A pairing gets a match, which the same command creates."""

    stage: int
    pairing: int
    players: tuple[str, ...]
    match: str


class PairingDecided(TournamentEventData, frozen=True):
    stage: int
    pairing: int
    winner: str
    loser: str
    reason: str


class PrizePaid(TournamentEventData, frozen=True):
    player: str
    amount: int


class TournamentFinished(TournamentEventData, frozen=True):
    champion: str
    runner_up: str


class TournamentCancelled(TournamentEventData, frozen=True):
    reason: str
