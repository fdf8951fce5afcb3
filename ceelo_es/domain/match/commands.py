"""What can be asked of a match."""

from msgspec import Struct

RESTORED = "restored"  # from a backup, so the match's seeds may be known
REASONS_TO_ABANDON = (RESTORED,)


class MatchCommand(Struct, frozen=True, gc=False):
    pass


class PlayersCommand(MatchCommand, frozen=True):
    player: str


class Seal(Struct, frozen=True, gc=False):
    """With which a player sits down at a sealed table."""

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
    """A roll, or one of the moves of the game or of its dice scheme."""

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


class Timeout(MatchCommand, frozen=True):
    """The clock acts on a deadline that has passed."""


class Abandon(MatchCommand, frozen=True):
    """The system cancels a match."""

    reason: str = RESTORED
