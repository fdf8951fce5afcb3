"""Checks that each command moves the right amounts of cash, and that it is allowed to."""

from collections import Counter
from collections.abc import Collection, Sequence

from msgspec import Struct, field

from ceelo_es.domain.acting import acting_of, without_acting
from ceelo_es.domain.admin.staff import CLUB, OPERATOR, StaffAppointed, StaffRevoked
from ceelo_es.domain.catalog import describe
from ceelo_es.domain.disputes import dispute as d
from ceelo_es.domain.disputes.casework import DisputeAssigned, InternalNoteAdded
from ceelo_es.domain.events import STAFF_PREFIX, SYSTEM, AnyEvent
from ceelo_es.domain.ledger import accounts, movements
from ceelo_es.domain.ledger.accounts import HOUSE
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.ledger.reversal import TransferReversed
from ceelo_es.domain.ledger.wallet_events import CashCredited, CashMoved
from ceelo_es.domain.match.dealer import Step
from ceelo_es.domain.match.events import MatchCancellationOrdered
from ceelo_es.domain.players.events import BlockChanged, PlayerRegistered
from ceelo_es.domain.tournament import events as t
from ceelo_es.errors import Damaged
from ceelo_es.proof.account_check import AccountCheck
from ceelo_es.proof.dispute_check import DisputeCheck
from ceelo_es.proof.notices import Notices
from ceelo_es.proof.wallet_cash_check import WalletCashCheck

# A side is a player and the event that records a movement in their wallet.
_Side = tuple[str, CashMoved]
_INTERVENTIONS = (MatchCancellationOrdered, t.TournamentCancellationOrdered, t.EntrantSuspended)


class Books(Struct):
    """Keeps a balance for each player. What grows with the log is on disk, in DisputeCheck."""

    wallets: dict[str, int] = {}
    movements: int = 0
    notices: Notices = field(default_factory=Notices)
    _operators: dict[str, str] = {}  # This maps each active operator's id to their name.
    _clubs: set[str] = set()
    _accounts: AccountCheck = field(default_factory=AccountCheck)
    _wallet_check: WalletCashCheck = field(default_factory=WalletCashCheck)

    def follow(
        self, steps: Sequence[Step], others: Sequence[AnyEvent], disputes: DisputeCheck
    ) -> Collection[Movement]:
        """Checks one command, given its steps in matches and its events on all other streams.

        Returns the command's movements.
        """
        first = steps[0][1] if steps else others[0]
        self._accounts.check_not_deleted(first)
        movements_by_id: dict[str, Movement] = {}
        recorded: list[_Side] = []
        awarded: list[tuple[str, int]] = []
        for before, event in steps:
            for move in movements.at_table(before, event):
                movements_by_id[move.id] = move
            if type(event.data) in _INTERVENTIONS:
                self._check_intervention(event)
        for event in others:
            self._check_acting(event)
            if isinstance(event.data, CashMoved):
                self._update_balance(event)
                recorded.append((event.stream, without_acting(event).data))
                if event.data.movement not in movements_by_id:
                    movements_by_id[event.data.movement] = self._authorized_movement(
                        event, awarded, disputes
                    )
            elif isinstance(event.data, t.TournamentEventData):
                self._check_is_a_player(event)
                if type(event.data) in _INTERVENTIONS:
                    self._check_intervention(event)
                movements_by_id |= {move.id: move for move in movements.of_pool(event)}
            elif type(event.data) is TransferReversed:
                disputes.check_reversal(event, self._by_operator(event))
                movements_by_id[event.stream] = movements.of_reversal(event.data)
            else:
                self._accounts.follow(event, self._by_operator(event))
                self._track(event, awarded, disputes)
                self.notices.add_event(event)
        if movements_by_id or awarded:
            self.notices.add_movements(movements_by_id.values())
            self.movements += sum(move.amount > 0 for move in movements_by_id.values())
            expected = [side for move in movements_by_id.values() for side in move.wallet_sides()]
            if recorded != expected:
                _check_in_any_order(first, Counter(recorded), Counter(expected))
            if awarded:
                raise Damaged(f"{describe(first)} awards compensation that is not paid.")
        if amount := self._wallet_check.unexplained(steps, others):
            verb = "creates" if amount < 0 else "destroys"
            raise Damaged(
                f"The command that wrote {describe(first)} {verb} {abs(amount):,} Ceelo Cash."
            )
        for event in others:
            self._check_deleted_wallet(event)
        return movements_by_id.values()

    def _check_deleted_wallet(self, event: AnyEvent) -> None:
        if event.stream in self._accounts.deleted and self.wallets.get(event.stream):
            raise Damaged(
                f"The command that wrote {describe(event)} leaves cash in a deleted wallet."
            )

    def _check_acting(self, event: AnyEvent) -> None:
        if (acting := acting_of(event)) is None:
            return
        if event.actor != event.stream or (acting.session is None) == (acting.club is None):
            raise Damaged(f"{describe(event)} does not name one session or club of its actor.")
        if acting.club is not None and acting.club not in self._clubs:
            raise Damaged(f"{describe(event)} names a club that does not exist or was revoked.")

    def _check_intervention(self, event: AnyEvent) -> None:
        if not self._by_operator(event):
            raise Damaged(f"{describe(event)} was not made by an operator.")
        self.notices.add_event(event)

    def _check_is_a_player(self, event: AnyEvent) -> None:
        """Checks an entrant, since a free entry moves no cash and so passes no wallet check."""
        if type(event.data) is t.PlayerEntered and event.data.player not in self.wallets:
            raise Damaged(f"{describe(event)} enters somebody who is not a registered player.")

    def _update_balance(self, event: AnyEvent) -> None:
        amount = event.data.amount
        change = amount if type(event.data) is CashCredited else -amount
        if event.stream not in self.wallets:
            raise Damaged(
                f"{describe(event)} changes the wallet of somebody who is not a registered player."
            )
        self.wallets[event.stream] += change
        if amount < 0 or self.wallets[event.stream] < 0:
            raise Damaged(f"{describe(event)} overdraws the wallet, or moves a negative amount.")

    def _authorized_movement(
        self, event: AnyEvent, awarded: list[tuple[str, int]], disputes: DisputeCheck
    ) -> Movement:
        """Returns a movement that no table or tournament caused, if its actor may make it."""
        move, by_owner = movements.of_wallet(event), event.actor == event.stream
        match move.kind:
            case accounts.TRANSFER:
                is_own = move.source == accounts.wallet(event.actor)
                allowed = is_own and accounts.is_wallet(move.target)
                disputes.add_transfer(event, move)
            case accounts.STARTING_CASH:
                allowed = move.source == HOUSE and by_owner and event.version == 2
            case accounts.TOP_UP:
                allowed = move.source == HOUSE and by_owner
            case accounts.GRANT:
                allowed = move.source == HOUSE and self._by_operator(event)
            case accounts.RECLAIM:
                is_deleted = event.actor == SYSTEM and event.stream in self._accounts.deleted
                allowed = move.target == HOUSE and (is_deleted or self._by_operator(event))
            case accounts.COMPENSATION:
                allowed = move.source == HOUSE and awarded == [(event.stream, move.amount)]
                awarded.clear()
            case _:
                allowed = False
        if not allowed:
            raise Damaged(
                f"{describe(event)} moves cash without authorization: neither its actor nor its "
                "command allows this movement."
            )
        return move

    def _track(
        self, event: AnyEvent, awarded: list[tuple[str, int]], disputes: DisputeCheck
    ) -> None:
        """Checks and records an event that moves no cash by itself."""
        match event.data:
            case (
                PlayerRegistered() | StaffAppointed() | d.DisputeOpened() | d.ComplaintOpened()
            ) if event.version != 1:
                raise Damaged(f"{describe(event)} must be the first event of its stream.")
            case PlayerRegistered(club=club):
                if club is not None and club not in self._clubs:
                    raise Damaged(
                        f"{describe(event)} names a club that does not exist or was revoked."
                    )
                self.wallets[event.stream] = 0
            case BlockChanged() if event.actor != event.stream:
                raise Damaged(f"{describe(event)} was not made by the player whose block it is.")
            case StaffAppointed(name=name, role=role) if role == OPERATOR:
                if name in self._operators.values():
                    self.notices.add_namesake()
                self._operators[event.stream] = name
            case StaffAppointed(role=role) if role == CLUB:
                self._clubs.add(event.stream)
            case StaffRevoked():
                self._clubs.discard(event.stream)
                self._operators.pop(event.stream, None)
            case d.DisputeOpened() | d.ComplaintOpened():
                disputes.open(event)
            case d.DisputeNoted() | d.DisputeReopened():
                disputes.follow(event, self._by_operator(event))
            case DisputeAssigned(assignee=id, assignee_name=name) if self._operators.get(
                id or ""
            ) != name or (id is None) != (name is None):
                raise Damaged(
                    f"{describe(event)} assigns a dispute to somebody who is no operator."
                )
            case DisputeAssigned() | InternalNoteAdded():
                disputes.check_casework(event, self._by_operator(event))
            case d.DisputeRuled(decision=decision, compensation=compensation):
                claimant = disputes.follow(event, self._by_operator(event))
                if compensation and decision == d.UPHELD:
                    awarded.append((claimant, compensation))

    def _by_operator(self, event: AnyEvent) -> bool:
        return any(event.actor == STAFF_PREFIX + name for name in self._operators.values())


def _check_in_any_order(
    first: AnyEvent, recorded: Counter[_Side], expected: Counter[_Side]
) -> None:
    for player, side in (expected - recorded) + (recorded - expected):
        raise Damaged(
            f"The command that wrote {describe(first)} does not balance: a {side.kind!r} of "
            f"{side.amount:,} is missing or unexpected in the wallet of {player!r}."
        )
