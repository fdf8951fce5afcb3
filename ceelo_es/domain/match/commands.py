"""The commands that a match accepts."""

from msgspec import Struct

RESTORED = "restored"  # The store was restored from a backup, so the match's seeds may be known.
REASONS_TO_ABANDON = (RESTORED,)

# The reasons for which the rules cancel a match.
HOST_LEFT = "host_left"
EXPIRED = "expired"
NOT_READY = "not_ready"  # A sealed match's ready check failed.

# The reasons for which an operator's command cancels a match.
BY_OPERATOR = "operator"
TOURNAMENT_CANCELLED = "tournament_cancelled"
ENTRANT_SUSPENDED = "entrant_suspended"


class MatchCommand(Struct, frozen=True, gc=False):
    """The base class of the commands that `decide` accepts."""


class PlayersCommand(MatchCommand, frozen=True):
    """A command that a player sends."""

    player: str


class Seal(Struct, frozen=True, gc=False):
    """The public key, hash chain and signature that a player gives to join a sealed match."""

    key: str = ""
    chain: str = ""
    signature: str = ""


class Join(PlayersCommand, frozen=True):
    seed: str = ""
    seal: Seal | None = None


class Start(PlayersCommand, frozen=True):
    seed: str = ""
    seal: Seal | None = None


class Move(PlayersCommand, frozen=True):
    """A roll, or another action that the game or the dice scheme defines."""

    action: str
    amount: int = 0
    round: int | None = None
    signature: str | None = None
    link: str = ""


class PlaceSideBet(PlayersCommand, frozen=True):
    bet: str
    seat: int
    on: str
    amount: int
    odds: str | None = None
    round: int | None = None


class Leave(PlayersCommand, frozen=True):
    pass


class Decline(PlayersCommand, frozen=True):
    """A guest's command to give up the seat that is kept for them."""


class Cancel(MatchCommand, frozen=True):
    """An operator's command to cancel a match."""

    reason: str
    memo: str | None = None


class Timeout(MatchCommand, frozen=True):
    """The clock's command to act on a deadline that has passed."""


class Abandon(MatchCommand, frozen=True):
    """The system's command to cancel a match."""

    reason: str = RESTORED
