"""The events that a match of any game can have."""

from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.table import MatchEventData


# The players of a sealed match sign this event's encoding. A new field must therefore be omitted
# from the encoding when it has its default value.
class MatchCreated(MatchEventData, frozen=True):
    """A match is opened. This is the first event of every match.

    `rules` names the game, and `revision` is the version of that game's rules. `options` has the
    host's choices. It includes `guests`, `auto_start`, `sealed`, `tournament` and
    `check_in_seconds` only if they are used. `commitment` is the hash that fixes the server's
    seeds, and `dice_key` is the id of the key that they come from. `dice_scheme` is 2 for a
    sealed match, and otherwise 1. `rematch_of` is the id of the previous match, if this is a
    rematch.
    """

    rules: str
    options: Options
    commitment: str
    revision: int
    dice_scheme: int
    dice_key: str
    rematch_of: str | None = None


class PlayerSeated(MatchEventData, frozen=True):
    """A player or a `bot` takes a seat with the `buy_in`. `seed` is their seed for the dice."""

    seat: int
    player: str
    buy_in: int
    seed: str
    bot: bool


class SeatSealed(MatchEventData, frozen=True):
    """A player in a sealed match commits to their public `key` and their hash `chain`.

    `signature` shows that they agreed to the seat.
    """

    seat: int
    key: str
    chain: str
    signature: str


class SeatDeclined(MatchEventData, frozen=True):
    """A guest gives up the seat that was kept for them."""

    player: str


class PlayerLeft(MatchEventData, frozen=True):
    """A player leaves. If the match has not started, the later seats are renumbered.

    If the actor is the clock, the player did not sit down at a tournament's match in time.
    """

    seat: int
    player: str


class MatchStarted(MatchEventData, frozen=True):
    """The match starts. `seeds` has one seed for each seat, or `""` for a seat that gave none."""

    seeds: tuple[str, ...]


class SeatReady(MatchEventData, frozen=True):
    """A player other than the host confirms that they are there, as a sealed match starts."""

    seat: int


class RoundStarted(MatchEventData, frozen=True):
    """A `round` starts. Rounds count from 1.

    `banker` is the banker's seat. In `pot`, which has no bank, it is the first seat to throw.
    """

    round: int
    banker: int


class BetSigned(MatchEventData, frozen=True):
    """A player in a sealed match gives their `signature` of the post or fade just before this."""

    seat: int
    signature: str


class LinkRevealed(MatchEventData, frozen=True):
    """A player in a sealed match reveals their `link` for this round, with a `signature`."""

    seat: int
    link: str
    signature: str


class SideBetPlaced(MatchEventData, frozen=True):
    """A player places a side bet on a seat.

    `bet` is the bet's id, and `on` is what must happen for it to win. `odds` is a fraction such as
    `"31/5"`.
    """

    bet: str
    player: str
    seat: int
    on: str
    amount: int
    odds: str


class SideBetSettled(MatchEventData, frozen=True):
    """The side bet with the id `bet` is settled.

    `outcome` is `won`, `lost` or `refunded`. `payout` includes the stake.
    """

    bet: str
    outcome: str
    payout: int


class RoundEnded(MatchEventData, frozen=True):
    """A `round` ends, and the server reveals the `server_seed` that its dice came from."""

    round: int
    server_seed: str


class CashedOut(MatchEventData, frozen=True):
    """A seat's cash goes back to its owner. Every `PlayerSeated` has one of these, even for 0."""

    seat: int
    player: str
    amount: int


class MatchFinished(MatchEventData, frozen=True):
    """The match is over. `winners` lists the seats that won."""

    winners: tuple[int, ...]


class MatchCancellationOrdered(MatchEventData, frozen=True):
    """An operator's command cancels the match. The refunds and `MatchCancelled` follow.

    `reason` is `operator`, `tournament_cancelled` or `entrant_suspended`. The memo is null unless
    it is `operator`.
    """

    text_field = "memo"

    reason: str
    memo: str | None


class MatchCancelled(MatchEventData, frozen=True):
    """The match is cancelled.

    `reason` is `host_left`, `expired`, `not_ready`, `no_show`, `restored`, or that of the
    `MatchCancellationOrdered` before it. If a round was in play, `server_seed` reveals its seed.
    """

    reason: str
    server_seed: str | None = None
