"""The player aggregate: a player's identity, wallet and seats in unfinished matches."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ceelo_es import limits
from ceelo_es.domain.events import CLOCK, Aggregate, AnyEvent, Event, EventData
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.wallet_events import CashCredited, CashDebited
from ceelo_es.errors import Forbidden, Invalid, Refusal

KEY_ROTATED = "key_rotated"


class PlayerRegistered(EventData, frozen=True, omit_defaults=True):
    """A player registers.

    `name_digest` and `token_digest` are hashes, so the log has neither the name nor the token.
    `club` is present for a member of a club. Membership is permanent. `derivable` is present, and
    false, if the token cannot be computed from the server's token key and the log.
    """

    name_digest: str
    token_digest: str
    club: str | None = None
    derivable: bool = True


class PlayerRenamed(EventData, frozen=True):
    """A player gets a new name, whose hash is `name_digest`. `forget` erases the former names."""

    name_digest: str
    forget: bool


class TokenReplaced(EventData, frozen=True, omit_defaults=True):
    """A player gets a new token, whose hash is `token_digest`. The old token stops working.

    `derivable` is as in `PlayerRegistered`.
    """

    token_digest: str
    memo: str | None = None
    derivable: bool = True


class TokenEnded(EventData, frozen=True):
    """A player's token stops working, and they have none until it is replaced.

    `reason` is `key_rotated`.
    """

    reason: str


class SuspensionChanged(EventData, frozen=True):
    """An operator suspends the player, or lifts the suspension if `suspended` is false."""

    suspended: bool
    memo: str


class RankingChanged(EventData, frozen=True):
    """An operator takes the player off the scoreboard, or puts them back if `ranked` is true."""

    ranked: bool
    memo: str


class BlockChanged(EventData, frozen=True):
    """The stream's player blocks another player, or stops doing so if `blocked` is false."""

    player: str
    blocked: bool


class Player(Aggregate, frozen=True):
    name_digest: str
    token_digest: str  # This is empty if the token has ended.
    # The digest of the previous token, and the id of the command that replaced it.
    former_token: tuple[str, str] | None = None
    suspended: bool = False
    balance: int = 0
    # The match id and the buy-in of each seat that has not been cashed out.
    buy_ins: tuple[tuple[str, int], ...] = ()
    topped_up_on: str = ""  # The UTC date of the last top-up.
    snapshot_version: int = 0
    club: str | None = None
    ranked: bool = True
    blocks: tuple[str, ...] = ()  # The players whom this one blocks, oldest first.
    token_is_derivable: bool = True

    def people(self) -> list[str]:
        return [self.id]

    def check_not_blocking(self, other: str, consequence: str) -> None:
        if other in self.blocks:
            raise Forbidden("blocked", f"{consequence}, because they have blocked you.")

    def check_block(self, change: BlockChanged) -> None:
        if change.player == self.id:
            raise Invalid("player", "Must be another player: you cannot block yourself.")
        is_new = change.blocked and change.player not in self.blocks
        if is_new and len(self.blocks) >= (maximum := limits.BLOCKED_PLAYERS):
            raise Refusal("limit_reached", f"A player can block at most {maximum:,} players.")

    def check_debit(self, debit: CashDebited, actor: str) -> None:
        """Refuses a debit that exceeds the balance, or a buy-in past the limit on matches.

        The clock may seat an absent entrant past that limit, or their tournament would stall.
        """
        if debit.amount > self.balance:
            whose = "the payee's" if debit.kind == accounts.REVERSAL else "the"
            raise Refusal(
                "insufficient_funds",
                f"That needs {debit.amount:,} Ceelo Cash, but {whose} wallet has only "
                f"{self.balance:,}.",
                balance=self.balance,
            )
        is_own_buy_in = debit.kind == accounts.BUY_IN and actor != CLOCK
        if is_own_buy_in and len(self.buy_ins) >= limits.UNFINISHED_MATCHES:
            raise Refusal(
                "limit_reached",
                f"A player can be in at most {limits.UNFINISHED_MATCHES} unfinished matches.",
            )

    def top_up_due(self, level: int, time: str, entry_fees: int = 0) -> int:
        """Returns the amount that raises the player's cash to `level`, or refuses the top-up."""
        if self.topped_up_on == time[:10]:
            raise Refusal(
                "limit_reached",
                "You have already had today's top-up. The next is available at midnight UTC.",
            )
        held = self.balance + entry_fees + sum(buy_in for _, buy_in in self.buy_ins)
        if held >= level:
            raise Refusal(
                "limit_reached",
                f"A top-up raises your cash to {level:,}, and you already have {held:,}, "
                "including buy-ins and entry fees.",
            )
        return level - held


def _apply_registered(_: None, event: Event[PlayerRegistered]) -> Player:
    data = event.data
    return Player(
        event.stream,
        event.version,
        data.name_digest,
        data.token_digest,
        club=data.club,
        token_is_derivable=data.derivable,
    )


def _apply_renamed(player: Player, event: Event[PlayerRenamed]) -> Player:
    return replace(player, version=event.version, name_digest=event.data.name_digest)


def _apply_token_replaced(player: Player, event: Event[TokenReplaced]) -> Player:
    return replace(
        player,
        version=event.version,
        token_digest=event.data.token_digest,
        former_token=(player.token_digest, event.command),
        token_is_derivable=event.data.derivable,
    )


def _apply_token_ended(player: Player, event: Event[TokenEnded]) -> Player:
    return replace(
        player, version=event.version, token_digest="", former_token=None, token_is_derivable=False
    )


def _apply_suspension_changed(player: Player, event: Event[SuspensionChanged]) -> Player:
    return replace(player, version=event.version, suspended=event.data.suspended)


def _apply_ranking_changed(player: Player, event: Event[RankingChanged]) -> Player:
    return replace(player, version=event.version, ranked=event.data.ranked)


def _apply_block_changed(player: Player, event: Event[BlockChanged]) -> Player:
    data = event.data
    others = tuple(other for other in player.blocks if other != data.player)
    blocks = (*others, data.player) if data.blocked else others
    return replace(player, version=event.version, blocks=blocks)


def _apply_debited(player: Player, event: Event[CashDebited]) -> Player:
    data, buy_ins = event.data, player.buy_ins
    if data.kind == accounts.BUY_IN and data.match:
        buy_ins = (*buy_ins, (data.match, data.amount))
    balance = player.balance - data.amount
    return replace(player, version=event.version, balance=balance, buy_ins=buy_ins)


def _apply_credited(player: Player, event: Event[CashCredited]) -> Player:
    data, buy_ins = event.data, player.buy_ins
    if data.kind == accounts.CASH_OUT:
        buy_ins = tuple(held for held in buy_ins if held[0] != data.match)
    return replace(
        player,
        version=event.version,
        balance=player.balance + data.amount,
        buy_ins=buy_ins,
        topped_up_on=event.time[:10] if data.kind == accounts.TOP_UP else player.topped_up_on,
    )


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Player]] = {
    PlayerRegistered: _apply_registered,
    PlayerRenamed: _apply_renamed,
    TokenReplaced: _apply_token_replaced,
    TokenEnded: _apply_token_ended,
    SuspensionChanged: _apply_suspension_changed,
    RankingChanged: _apply_ranking_changed,
    BlockChanged: _apply_block_changed,
    CashDebited: _apply_debited,
    CashCredited: _apply_credited,
}
