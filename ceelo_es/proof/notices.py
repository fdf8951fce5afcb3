"""What the rules allow an operator to do, and an auditor should still know of."""

from collections import Counter
from collections.abc import Iterable

from ceelo_es.cash import accounts
from ceelo_es.cash.movements import Movement
from ceelo_es.cash.own_words import quoted
from ceelo_es.desk.configuration import DEFAULTS, ServerConfigured
from ceelo_es.desk.staff import ROLES, StaffAppointed
from ceelo_es.events import AnyEvent
from ceelo_es.times import to_the_second

NOTICE = "NOTICE: "  # begins each of these lines among those that tell what was checked
_MOST_LISTED = 50
_MOST_CHARACTERS = 128


class Notices:
    def __init__(self) -> None:
        self._listed: dict[type, list[str]] = {ServerConfigured: [], StaffAppointed: []}
        self._counts: Counter[type] = Counter()
        self._highest = DEFAULTS
        self._paid: Counter[str] = Counter()
        self._received: Counter[str] = Counter()
        self._reversals = self._reversed = 0

    def add_event(self, event: AnyEvent) -> None:
        match fact := event.data:
            case ServerConfigured():
                said = f"a server started with {_values(fact)}"
                self._highest = ServerConfigured(
                    max(fact.starting_cash, self._highest.starting_cash),
                    max(fact.top_up, self._highest.top_up),
                )
            case StaffAppointed():
                role = fact.role if fact.role in ROLES else quoted(fact.role[:_MOST_CHARACTERS])
                said = f"{quoted(fact.name[:_MOST_CHARACTERS])} was appointed as {role}"
            case _:
                return
        self._counts[type(fact)] += 1
        if len(listed := self._listed[type(fact)]) < _MOST_LISTED:
            listed.append(f"{to_the_second(event.time)}: {said}")

    def add_movements(self, movements: Iterable[Movement]) -> None:
        for move in movements:
            if move.source == accounts.HOUSE:
                self._paid[move.kind] += move.amount
            elif move.target == accounts.HOUSE:
                self._received[move.kind] += move.amount
            elif move.kind == accounts.REVERSAL:
                self._reversals += 1
                self._reversed += move.amount

    def lines(self) -> list[str]:
        lines = [*self._listed[ServerConfigured]]
        if (more := self._counts[ServerConfigured] - _MOST_LISTED) > 0:
            lines.append(f"{more} later changes are not listed. At most: {_values(self._highest)}")
        lines += self._listed[StaffAppointed]
        if (more := self._counts[StaffAppointed] - _MOST_LISTED) > 0:
            lines.append(f"{more} later appointments are not listed")
        lines.append(f"the house paid out {_by_kind(self._paid)}")
        lines.append(f"the house took in {_by_kind(self._received)}")
        if self._reversals:
            lines.append(f"reversals: {self._reversals}, which moved {self._reversed} back")
        return [NOTICE + line for line in lines]


def _values(configured: ServerConfigured) -> str:
    return f"--starting-cash {configured.starting_cash} and --top-up {configured.top_up}"


def _by_kind(amounts: Counter[str]) -> str:
    kinds = ", ".join(f"{kind} {amount}" for kind, amount in amounts.most_common() if amount)
    return f"{amounts.total()}: {kinds}" if kinds else "nothing"
