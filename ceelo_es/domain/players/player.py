"""The player aggregate: a player's sessions, wallet and seats in unfinished matches."""

import hmac

from ceelo_es import limits
from ceelo_es.domain.events import CLOCK, Aggregate
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.wallet_events import CashDebited
from ceelo_es.domain.players.events import BlockChanged
from ceelo_es.domain.players.sessions import EndedTokens, LinkedIdentity, Session
from ceelo_es.domain.times import DAY, to_micros, utc_date
from ceelo_es.errors import Forbidden, Invalid, Refusal


class Player(Aggregate, frozen=True):
    name_digest: str
    sessions: tuple[Session, ...]  # These are oldest first.
    ended_tokens: EndedTokens = EndedTokens()  # Only those of the latest command that ended any.
    identities: tuple[LinkedIdentity, ...] = ()
    suspended: bool = False
    balance: int = 0
    # The match id and the buy-in of each seat that has not been cashed out.
    buy_ins: tuple[tuple[str, int], ...] = ()
    topped_up_on: str = ""  # The UTC date of the last top-up.
    renamed_on: str = ""  # The UTC date of the last renaming that was not an operator's.
    snapshot_version: int = 0  # The version of the latest snapshot. The store sets this.
    club: str | None = None
    ranked: bool = True
    blocks: tuple[str, ...] = ()  # The players whom this one blocks, oldest first.
    deleted: str | None = None  # The time of the deletion.
    is_erased: bool = False

    def people(self) -> list[str]:
        return [self.id]

    def session_with(self, token_digest: str) -> Session | None:
        for session in self.sessions:
            if hmac.compare_digest(session.token_digest, token_digest):
                return session
        return None

    def most_expendable_session(self) -> Session:
        """Prefers an earlier sign-in with a provider, since other tokens may be in saved links."""
        earlier = self.sessions[:-1]
        return next((session for session in earlier if session.issuer), earlier[0])

    @property
    def is_deleted(self) -> bool:
        return self.deleted is not None

    @property
    def has_derivable_token(self) -> bool:
        return any(session.is_derivable for session in self.sessions)

    def check_not_deleted(self) -> None:
        if self.deleted:
            raise account_deleted(self.id)

    def check_own_renaming(self, time: str) -> None:
        if self.renamed_on == utc_date(time):
            raise Refusal(
                "limit_reached",
                "A name can be changed once a day. The next change is possible at midnight UTC.",
            )

    def check_suspension(self, suspended: bool) -> None:
        if not (suspended or self.suspended):
            raise Refusal("not_suspended", "This player is not suspended, so nothing was lifted.")

    def check_ranking(self, ranked: bool) -> None:
        if ranked and self.ranked:
            raise Refusal("already_ranked", "This player has not been taken off the scoreboard.")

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
        if self.topped_up_on == utc_date(time):
            raise Refusal(
                "limit_reached",
                "No top-up is left for you today. The next is available at midnight UTC.",
            )
        held = self.balance + entry_fees + sum(buy_in for _, buy_in in self.buy_ins)
        if held >= level:
            raise Refusal(
                "limit_reached",
                f"A top-up raises your cash to {level:,}, and you already have {held:,}, "
                "including buy-ins and entry fees.",
            )
        return level - held


def account_deleted(player: str) -> Refusal:
    return Refusal("account_deleted", f"The account of the player {player} has been deleted.")


def erasure_deadline_micros(deleted: str) -> int:
    """Returns the time at which a deleted player is erased, even if a dispute is still open."""
    return to_micros(deleted) + limits.ERASURE_DELAY_DAYS * DAY
