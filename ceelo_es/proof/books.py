"""Checks that each command moves the cash that it should, and only by its owner's leave."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct, field

from ceelo_es.domain.admin.staff import CLUB, OPERATOR, StaffAppointed, StaffRevoked
from ceelo_es.domain.catalog import describe
from ceelo_es.domain.disputes import dispute as d
from ceelo_es.domain.events import STAFF_PREFIX, AnyEvent
from ceelo_es.domain.ledger import accounts, movements
from ceelo_es.domain.ledger.accounts import HOUSE
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.ledger.reversal import TransferReversed
from ceelo_es.domain.ledger.wallet_events import CashCredited, CashMoved
from ceelo_es.domain.match.dealer import Step
from ceelo_es.domain.players.player import PlayerRegistered
from ceelo_es.domain.tournament.events import PlayerEntered, TournamentEventData
from ceelo_es.errors import Damaged
from ceelo_es.proof.dispute_check import DisputeCheck
from ceelo_es.proof.notices import Notices
from ceelo_es.proof.wallet_cash_check import WalletCashCheck

# A player, and what their wallet records of a movement.
_Side = tuple[str, CashMoved]


class Books(Struct):
    """Holds a balance for each player and nothing for each event: that goes in the desk book."""

    wallets: dict[str, int] = {}
    movements: int = 0
    notices: Notices = field(default_factory=Notices)
    _operators: dict[str, str] = {}  # their names, by id
    _clubs: set[str] = set()
    _second_count: WalletCashCheck = field(default_factory=WalletCashCheck)

    def follow(
        self, played: Sequence[Step], others: Sequence[AnyEvent], desk: DisputeCheck
    ) -> None:
        """One command: the steps of its matches, and its events on every other stream."""
        due = {move.id: move for step in played for move in movements.at_table(*step)}
        found: list[_Side] = []
        awarded: list[tuple[str, int]] = []
        for event in others:
            if isinstance(event.data, CashMoved):
                self._post(event)
                found.append((event.stream, event.data))
                if event.data.movement not in due:
                    due[event.data.movement] = self._authorised(event, awarded, desk)
            elif isinstance(event.data, TournamentEventData):
                self._check_is_a_player(event)
                due |= {move.id: move for move in movements.of_pool(event)}
            elif type(event.data) is TransferReversed:
                desk.check_reversal(event, self._by_operator(event))
                due[event.stream] = movements.of_reversal(event.data)
            else:
                self._note(event, awarded, desk)
                self.notices.add_event(event)
        if due or awarded:
            self.notices.add_movements(due.values())
            self.movements += sum(move.amount > 0 for move in due.values())
            expected = [side for move in due.values() for side in move.wallet_sides()]
            first = played[0][1] if played else others[0]
            if found != expected:
                _check_in_any_order(first, Counter(found), Counter(expected))
            if awarded:
                raise Damaged(f"{describe(first)} awards compensation that is not paid.")
        if amount := self._second_count.unexplained((event for _, event in played), others):
            first = played[0][1] if played else others[0]
            made = "makes" if amount < 0 else "loses"
            raise Damaged(f"The command of {describe(first)} {made} {abs(amount)} Ceelo Cash.")

    def _check_is_a_player(self, event: AnyEvent) -> None:
        """With no fee, no wallet shows it."""
        if type(event.data) is PlayerEntered and event.data.player not in self.wallets:
            raise Damaged(f"{describe(event)} enters somebody who is not a player.")

    def _post(self, event: AnyEvent) -> None:
        amount = event.data.amount
        change = amount if type(event.data) is CashCredited else -amount
        if event.stream not in self.wallets:
            raise Damaged(f"{describe(event)} is on no player's stream.")
        self.wallets[event.stream] += change
        if amount < 0 or self.wallets[event.stream] < 0:
            raise Damaged(f"{describe(event)} moves cash that is not there.")

    def _authorised(
        self, event: AnyEvent, awarded: list[tuple[str, int]], desk: DisputeCheck
    ) -> Movement:
        """A movement that no table or tournament caused."""
        move, own = movements.of_wallet(event), event.actor == event.stream
        match move.kind:
            case accounts.TRANSFER:
                is_own = move.source == accounts.wallet(event.actor)
                fine = is_own and accounts.is_wallet(move.target)
                desk.add_transfer(event, move)
            case accounts.STARTING_CASH:
                fine = move.source == HOUSE and own and event.version == 2
            case accounts.TOP_UP:
                fine = move.source == HOUSE and own
            case accounts.GRANT:
                fine = move.source == HOUSE and self._by_operator(event)
            case accounts.RECLAIM:
                fine = move.target == HOUSE and self._by_operator(event)
            case accounts.COMPENSATION:
                fine = move.source == HOUSE and awarded == [(event.stream, move.amount)]
                awarded.clear()
            case _:
                fine = False
        if not fine:
            raise Damaged(f"{describe(event)} moves cash with nothing in its command to allow it.")
        return move

    def _note(self, event: AnyEvent, awarded: list[tuple[str, int]], desk: DisputeCheck) -> None:
        match event.data:
            case (
                PlayerRegistered() | StaffAppointed() | d.DisputeOpened() | d.ComplaintOpened()
            ) if event.version != 1:
                raise Damaged(f"{describe(event)} begins a stream that had already begun.")
            case PlayerRegistered(club=club):
                if club is not None and club not in self._clubs:
                    raise Damaged(f"{describe(event)} names a club that has no token.")
                self.wallets[event.stream] = 0
            case StaffAppointed(name=name, role=role) if role == OPERATOR:
                self._operators[event.stream] = name
            case StaffAppointed(role=role) if role == CLUB:
                self._clubs.add(event.stream)
            case StaffRevoked():
                self._clubs.discard(event.stream)
                self._operators.pop(event.stream, None)
            case d.DisputeOpened() | d.ComplaintOpened():
                desk.open(event)
            case d.DisputeNoted() | d.DisputeReopened():
                desk.follow(event, self._by_operator(event))
            case d.DisputeRuled(decision=decision, compensation=compensation):
                claimant = desk.follow(event, self._by_operator(event))
                if compensation and decision == d.UPHELD:
                    awarded.append((claimant, compensation))

    def _by_operator(self, event: AnyEvent) -> bool:
        return any(event.actor == STAFF_PREFIX + name for name in self._operators.values())


def _check_in_any_order(first: AnyEvent, found: Counter[_Side], expected: Counter[_Side]) -> None:
    for player, side in (expected - found) + (found - expected):
        raise Damaged(
            f"The command of {describe(first)} does not balance: the wallet of "
            f"{player!r} is wrong about a {side.kind!r} of {side.amount}."
        )
