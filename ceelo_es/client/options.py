"""The options and filters that the client takes, for a type checker.

`make reference` generates this file with docs/generator/client_types.py.
"""

from datetime import date
from typing import Literal, Required, TypedDict

SideBetOutcome = Literal[
    "four_five_six", "trips", "pair_six", "point", "pair_one", "one_two_three", "wins", "loses"
]
Decision = Literal["upheld", "rejected"]


class NyPayouts(TypedDict, total=False):
    four_five_six: int | None
    trips: int | None
    triple_aces: int | None
    one_two_three: int | None


class NyOptions(TypedDict, total=False):
    seats: int | None
    bots: int | None
    turn_seconds: int | None
    private: bool | None
    guests: list[str] | tuple[str, ...] | None
    auto_start: bool | None
    sealed: bool | None
    rounds: int | None
    stake: int | None
    max_throws: int | None
    ranked: bool | None
    ties: Literal["push", "banker"] | None
    payouts: NyPayouts | None
    preset: Literal["chinchiro"] | None
    seed: str


class QuickNyOptions(TypedDict, total=False):
    seats: int | None
    turn_seconds: int | None
    auto_start: Literal[True] | None
    rounds: int | None
    stake: int | None
    max_throws: int | None
    ranked: bool | None
    ties: Literal["push", "banker"] | None
    payouts: NyPayouts | None
    preset: Literal["chinchiro"] | None
    seed: str


class StreetOptions(TypedDict, total=False):
    seats: int | None
    bots: int | None
    turn_seconds: int | None
    private: bool | None
    guests: list[str] | tuple[str, ...] | None
    auto_start: bool | None
    sealed: bool | None
    rounds: int | None
    buy_in: Required[int]
    banker_ace: Literal["reroll", "loses"] | None
    triple_aces_push: bool | None
    max_throws: int | None
    ranked: bool | None
    ties: Literal["push", "banker"] | None
    seed: str


class QuickStreetOptions(TypedDict, total=False):
    seats: int | None
    turn_seconds: int | None
    auto_start: Literal[True] | None
    rounds: int | None
    buy_in: Required[int]
    banker_ace: Literal["reroll", "loses"] | None
    triple_aces_push: bool | None
    max_throws: int | None
    ranked: bool | None
    ties: Literal["push", "banker"] | None
    seed: str


class PotOptions(TypedDict, total=False):
    seats: int | None
    bots: int | None
    turn_seconds: int | None
    private: bool | None
    guests: list[str] | tuple[str, ...] | None
    auto_start: bool | None
    sealed: bool | None
    rounds: int | None
    stake: int | None
    max_throws: int | None
    head_crack_wins: bool | None
    seed: str


class QuickPotOptions(TypedDict, total=False):
    seats: int | None
    turn_seconds: int | None
    auto_start: Literal[True] | None
    rounds: int | None
    stake: int | None
    max_throws: int | None
    head_crack_wins: bool | None
    seed: str


class TournamentPayouts(TypedDict, total=False):
    four_five_six: int | None
    trips: int | None
    triple_aces: int | None
    one_two_three: int | None


class TournamentOptions(TypedDict, total=False):
    entry_fee: int | None
    places: int | None
    rounds: int | None
    turn_seconds: int | None
    max_throws: int | None
    ranked: bool | None
    ties: Literal["push", "banker"] | None
    payouts: TournamentPayouts | None
    check_in_seconds: int | None
    runner_up_percent: int | None
    guests: list[str] | tuple[str, ...] | None
    preset: Literal["chinchiro"] | None


class MatchFilters(TypedDict, total=False):
    limit: int | None
    cursor: str | None
    since: date | str | None
    until: date | str | None
    status: Literal["open", "playing", "finished", "cancelled"] | None
    rules: Literal["ny", "street", "pot"] | None
    player: str | None
    turn: Literal["me"] | None
    guest: Literal["me"] | None
    rematch_of: str | None
    club: str | None


class TournamentFilters(TypedDict, total=False):
    limit: int | None
    cursor: str | None
    status: Literal["open", "playing", "finished", "cancelled"] | None
    player: str | None
    guest: Literal["me"] | None
    club: str | None


class SideBetFilters(TypedDict, total=False):
    limit: int | None
    cursor: str | None
    status: Literal["open", "won", "lost", "refunded"] | None


class DisputeFilters(TypedDict, total=False):
    limit: int | None
    cursor: str | None
    since: date | str | None
    until: date | str | None
    order: Literal["oldest", "newest"] | None
    status: Literal["open", "upheld", "rejected"] | None
    player: str | None
    match: str | None
    tournament: str | None
    assignee: str | None
    subject: Literal["round", "match", "tournament", "transfer", "player", "self", "any"] | None
    about: str | None


class StaffFilters(TypedDict, total=False):
    limit: int | None
    cursor: str | None
    role: Literal["auditor", "operator"] | None


class LogFilters(TypedDict, total=False):
    since: date | str | None
    until: date | str | None
    type: (
        Literal[
            "MatchCreated",
            "PlayerSeated",
            "SeatDeclined",
            "PlayerLeft",
            "MatchStarted",
            "RoundStarted",
            "DiceRolled",
            "SeatExcused",
            "SeatForfeited",
            "SideBetPlaced",
            "SideBetSettled",
            "RoundEnded",
            "CashedOut",
            "MatchFinished",
            "MatchCancellationOrdered",
            "MatchCancelled",
            "TableQueued",
            "TournamentCreated",
            "PlayerEntered",
            "PlayerWithdrew",
            "PlaceDeclined",
            "EntrantSuspended",
            "EntryRefunded",
            "TournamentDrawn",
            "StageBegan",
            "PairingOpened",
            "PairingDecided",
            "PrizePaid",
            "TournamentFinished",
            "TournamentCancellationOrdered",
            "TournamentCancelled",
            "EntryListed",
            "PlayerRegistered",
            "PlayerRenamed",
            "TokenReplaced",
            "TokenEnded",
            "SessionStarted",
            "SessionEnded",
            "IdentityLinked",
            "IdentityUnlinked",
            "PlayerDeleted",
            "PlayerErased",
            "SuspensionChanged",
            "RankingChanged",
            "BlockChanged",
            "CashDebited",
            "CashCredited",
            "TransferReversed",
            "PeriodClosed",
            "StaffAppointed",
            "StaffTokenReplaced",
            "StaffTokenEnded",
            "StaffRevoked",
            "DisputeOpened",
            "ComplaintOpened",
            "DisputeNoted",
            "DisputeRuled",
            "DisputeReopened",
            "ComplaintDocketed",
            "DisputeAssigned",
            "InternalNoteAdded",
            "AccessConfigured",
            "ServerConfigured",
            "TextRedacted",
            "StoreRestored",
            "KeyRotated",
            "BetPlaced",
            "BetReturned",
            "ContestSettled",
            "BankPassed",
            "BankPosted",
            "ShootoutStarted",
            "PotWon",
            "SeatSealed",
            "BetSigned",
            "LinkRevealed",
            "SeatReady",
        ]
        | None
    )
    stream: str | None
    actor: str | None
