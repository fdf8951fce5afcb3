"""What the rules allow an operator to do, and an auditor should still know of."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from ceelo_es.domain.admin.configuration import DEFAULTS, ServerConfigured
from ceelo_es.domain.admin.staff import ROLES, StaffAppointed
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.domain.times import to_the_second

# Among the lines that tell what was checked, these begin those that tell something else.
NOTICE = "NOTICE: "
WARNING = "WARNING: "
_MOST_LISTED = 50
_MOST_CHARACTERS = 128


class Notices(Struct):
    _starts: list[str] = []
    _appointments: list[str] = []
    _later_starts: int = 0  # than those listed
    _later_appointments: int = 0
    _highest: ServerConfigured = DEFAULTS
    _paid: dict[str, int] = {}  # by kind
    _received: dict[str, int] = {}
    _reversals: int = 0
    _reversed: int = 0

    def add_event(self, event: AnyEvent) -> None:
        match fact := event.data:
            case ServerConfigured():
                said = f"a server started with {_values(fact)}"
                self._later_starts += _overflows(self._starts, event, said)
                self._highest = ServerConfigured(
                    max(fact.starting_cash, self._highest.starting_cash),
                    max(fact.top_up, self._highest.top_up),
                )
            case StaffAppointed():
                role = fact.role if fact.role in ROLES else quoted(fact.role[:_MOST_CHARACTERS])
                said = f"{quoted(fact.name[:_MOST_CHARACTERS])} was appointed as {role}"
                self._later_appointments += _overflows(self._appointments, event, said)

    def add_movements(self, movements: Iterable[Movement]) -> None:
        for move in movements:
            if move.source == accounts.HOUSE:
                self._paid[move.kind] = self._paid.get(move.kind, 0) + move.amount
            elif move.target == accounts.HOUSE:
                self._received[move.kind] = self._received.get(move.kind, 0) + move.amount
            elif move.kind == accounts.REVERSAL:
                self._reversals += 1
                self._reversed += move.amount

    def lines(self) -> list[str]:
        lines = [*self._starts]
        if more := self._later_starts:
            later = counted(more, "later change is", "later changes are")
            lines.append(f"{later} not listed. At most: {_values(self._highest)}")
        lines += self._appointments
        if more := self._later_appointments:
            later = counted(more, "later appointment is", "later appointments are")
            lines.append(f"{later} not listed")
        lines.append(f"the house paid out {_by_kind(self._paid)}")
        lines.append(f"the house took in {_by_kind(self._received)}")
        if self._reversals:
            lines.append(f"reversals: {self._reversals}, which moved {self._reversed} back")
        return [NOTICE + line for line in lines]


def _overflows(listed: list[str], event: AnyEvent, said: str) -> bool:
    """Lists it if there is room."""
    if len(listed) == _MOST_LISTED:
        return True
    listed.append(f"{to_the_second(event.time)}: {said}")
    return False


def _values(configured: ServerConfigured) -> str:
    return f"--starting-cash {configured.starting_cash} and --top-up {configured.top_up}"


def _by_kind(by_kind: dict[str, int]) -> str:
    amounts = Counter(by_kind)
    kinds = ", ".join(f"{kind} {amount}" for kind, amount in amounts.most_common() if amount)
    return f"{amounts.total()}: {kinds}" if kinds else "nothing"
