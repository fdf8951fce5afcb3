"""Collects the operator's actions that the rules allow, but that an auditor should know about."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from ceelo_es.domain.admin.access import AccessConfigured
from ceelo_es.domain.admin.configuration import DEFAULTS, ServerConfigured
from ceelo_es.domain.admin.redaction import TextRedacted
from ceelo_es.domain.admin.staff import ROLES, StaffAppointed
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.events import PlayerDeleted
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.domain.times import to_the_second
from ceelo_es.domain.tournament.events import EntrantSuspended, TournamentCancellationOrdered
from ceelo_es.proof.caveats import server_could_choose_dice

# A check returns lines that say what passed. These prefixes mark its other lines.
NOTICE = "NOTICE: "
WARNING = "WARNING: "
_MAX_LISTED = 50
_MAX_CHARACTERS = 128


class Notices(Struct):
    _starts: list[str] = []
    _appointments: list[str] = []
    _unlisted_starts: int = 0  # This and the next field count what did not fit in the lists.
    _unlisted_appointments: int = 0
    _highest: ServerConfigured = DEFAULTS
    _paid: dict[str, int] = {}  # The house's payments and receipts are summed by kind.
    _received: dict[str, int] = {}
    _reversals: int = 0
    _reversed: int = 0
    _cancelled_tournaments: int = 0
    _suspended_entrants: int = 0
    _unseeded_matches: int = 0
    _deleted_accounts: int = 0
    _deleted_by_operators: int = 0
    _redactions: int = 0
    _namesakes: int = 0

    def add_event(self, event: AnyEvent) -> None:
        match data := event.data:
            case ServerConfigured():
                text = f"a server started with {_format_settings(data)}"
                if not _append_if_room(self._starts, event, text):
                    self._unlisted_starts += 1
                self._highest = ServerConfigured(
                    max(data.starting_cash, self._highest.starting_cash),
                    max(data.top_up, self._highest.top_up),
                )
            case AccessConfigured():
                if not _append_if_room(self._starts, event, _format_access(data)):
                    self._unlisted_starts += 1
            case StaffAppointed():
                role = data.role if data.role in ROLES else quoted(data.role[:_MAX_CHARACTERS])
                text = f"{quoted(data.name[:_MAX_CHARACTERS])} was appointed as {role}"
                if not _append_if_room(self._appointments, event, text):
                    self._unlisted_appointments += 1
            case TournamentCancellationOrdered():
                self._cancelled_tournaments += 1
            case EntrantSuspended():
                self._suspended_entrants += 1
            case PlayerDeleted():
                self._deleted_accounts += 1
                self._deleted_by_operators += event.actor != event.stream
            case TextRedacted():
                self._redactions += 1

    def add_namesake(self) -> None:
        self._namesakes += 1

    def add_ended_match(self, match: Match) -> None:
        self._unseeded_matches += server_could_choose_dice(match)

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
        if more := self._unlisted_starts:
            later = counted(
                more, "later change of these settings is", "later changes of these settings are"
            )
            lines.append(
                f"{later} not listed. The highest values were {_format_settings(self._highest)}"
            )
        lines += self._appointments
        if more := self._unlisted_appointments:
            later = counted(more, "later appointment is", "later appointments are")
            lines.append(f"{later} not listed")
        if self._namesakes:
            lines.append(
                f"{counted(self._namesakes, 'operator was', 'operators were')} appointed with the "
                "name of another active operator, so the log cannot tell their actions apart"
            )
        lines.append(f"the house paid out {_format_amounts(self._paid)}")
        lines.append(f"the house took in {_format_amounts(self._received)}")
        if self._reversals:
            lines.append(
                f"operators reversed {counted(self._reversals, 'transfer')}, which returned "
                f"{self._reversed:,} Ceelo Cash"
            )
        if self._cancelled_tournaments or self._suspended_entrants:
            lines.append(
                f"operators cancelled {counted(self._cancelled_tournaments, 'tournament')}, and "
                f"put {counted(self._suspended_entrants, 'entrant')} out of one by a suspension"
            )
        if self._deleted_accounts:
            lines.append(
                f"{counted(self._deleted_accounts, 'account was', 'accounts were')} deleted "
                f"({self._deleted_by_operators:,} by operators), and the house reclaimed their cash"
            )
        if self._redactions:
            lines.append(f"operators redacted {counted(self._redactions, 'text')}")
        if self._unseeded_matches:
            lines.append(
                f"in {counted(self._unseeded_matches, 'match', 'matches')} that ended, no player "
                "gave a seed after the server's commitment, so the server could have chosen the "
                "dice"
            )
        return [NOTICE + line for line in lines]


def _append_if_room(listed: list[str], event: AnyEvent, text: str) -> bool:
    """Adds a line to the list and returns True, unless the list is full."""
    if len(listed) == _MAX_LISTED:
        return False
    listed.append(f"{to_the_second(event.time)}: {text}")
    return True


def _format_settings(configured: ServerConfigured) -> str:
    return (
        f"starting cash of {configured.starting_cash:,} and a daily top-up to {configured.top_up:,}"
    )


def _format_access(access: AccessConfigured) -> str:
    def listing(values: tuple[str, ...]) -> str:
        return ", ".join(quoted(it[:_MAX_CHARACTERS]) for it in values[:_MAX_LISTED]) or "none"

    code = quoted(access.join_code[:_MAX_CHARACTERS]) if access.join_code else "none"
    limit = "the default" if access.payout_limit is None else f"{access.payout_limit:,}"
    return (
        f"a server started with these settings. Hash of the join code: {code}. Origins: "
        f"{listing(access.origins)}. Identity providers: {listing(access.providers)}. Anonymous "
        f"registration: {'off' if access.requires_identity else 'on'}. Payout limit: {limit}"
    )


def _format_amounts(by_kind: dict[str, int]) -> str:
    amounts = Counter(by_kind)
    kinds = "; ".join(f"{kind} {amount:,}" for kind, amount in amounts.most_common() if amount)
    return f"{amounts.total():,} Ceelo Cash ({kinds})" if kinds else "nothing"
