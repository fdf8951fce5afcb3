"""An excerpt of one player's timeline: the entries that bear on a complaint."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from ceelo_es import limits
from ceelo_es.domain.events import STAFF_PREFIX
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.players.events import SessionStarted
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.domain.times import to_the_second
from ceelo_es.store.refused_moves import RefusedMove
from projections import ledger
from projections.disputes import DISPUTES
from projections.engine.view import View
from projections.queries import Filters, Paging, Record
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.text import duration
from projections.reports.timeline import pages, selection
from projections.reports.timeline.account import AccountEntries
from projections.reports.timeline.entry import Entry, Key

_MAX_GENERATIONS = 10  # A session can make another, which can make a third, and so on.


class Excerpt:
    """Each `add` method returns the entries that it found, oldest first."""

    def __init__(self, context: EvidenceContext, player: str) -> None:
        self._context = context
        self.player = player
        self.name = quoted(context.reader.names([player])[player])
        self.summary: list[str] = []  # These sentences say what stands out.
        self.is_truncated = False
        self._entries: dict[Key, Entry] = {}

    @property
    def entries(self) -> list[Entry]:
        return [self._entries[key] for key in sorted(self._entries)]

    def extend(self, other: "Excerpt") -> None:
        """Adds all that another excerpt of the same timeline has."""
        self._add(other.entries)
        self.summary += other.summary
        self.is_truncated |= other.is_truncated

    def add_kind(self, kind: str, period: Filters) -> list[Entry]:
        """Adds the latest entries of one kind in a period."""
        latest = Paging(limits.EVIDENCE_ROWS + 1, newest_first=True)
        with self._view() as view:
            found = pages.entries(view, {**period, "player": self.player, "kind": kind}, latest)
        self.is_truncated |= len(found) > limits.EVIDENCE_ROWS
        return self._add(found[: limits.EVIDENCE_ROWS])

    def add_cash(self, filters: Filters) -> list[Entry]:
        """Adds the wallet's latest movements that pass the ledger's filters."""
        latest = Paging(limits.EVIDENCE_ROWS + 1, newest_first=True)
        with self._context.projections.view(ledger.LEDGER) as view:
            page = ledger.page(view, {**filters, "account": accounts.wallet(self.player)}, latest)
        self.is_truncated |= len(page) > limits.EVIDENCE_ROWS
        return self.add_ledger_rows([row for _, row in page[: limits.EVIDENCE_ROWS]])

    def add_ledger_rows(self, rows: list[Record]) -> list[Entry]:
        with self._view() as view:
            found = selection.wallet_events(view, self.player, rows)
            return self._add(AccountEntries(view, self.player).of_events(found))

    def add_refusals(self, is_relevant: Callable[[RefusedMove], bool]) -> list[Entry]:
        with self._view() as view:
            account = AccountEntries(view, self.player)
            moves = pages.refused_moves(view, self.player).items()
            return self._add(account.of_refusal(*it) for it in moves if is_relevant(it[1]))

    def explain_spending(self, entries: Iterable[Entry]) -> None:
        """Says who sent the debits among the entries, and adds the origin of each session.

        Nothing is said of the token from the registration, since that is the usual case.
        """
        (registration,) = self._context.projections.store.stream(self.player, limit=1)
        first_session = registration.command
        by_sender: dict[tuple[str | None, str], list[Entry]] = {}
        for entry in entries:
            if entry.by and entry.amount and entry.amount < 0 and entry.session != first_session:
                by_sender.setdefault((entry.session, entry.by), []).append(entry)
        for (session, sender), debits in by_sender.items():
            total = -sum(debit.amount or 0 for debit in debits)
            self.summary.append(
                f"{total:,} left the wallet of {self.name} in {counted(len(debits), 'payment')}, "
                f"sent by {sender}."
            )
            if debits[0].club:
                self.summary.append(
                    "A club acts for its members with its own token. No session of "
                    f"{self.name} sent that, and the log cannot show whether they asked for it."
                )
            elif session:
                self._explain_session(session, debits[0])

    def _explain_session(self, session: str, first_use: Entry) -> None:
        for origin in self._add_origins(session)[::-1]:
            if origin.actor.startswith(STAFF_PREFIX) or origin.club:
                gap = duration(first_use.key[0] - origin.key[0])
                self.summary.append(
                    f"That access goes back to an act of {origin.by} at "
                    f"{to_the_second(origin.time)}, {gap} earlier. The log cannot show whether "
                    f"the new token reached {self.name} or SOMEBODY ELSE."
                )

    def _add_origins(self, session: str | None) -> list[Entry]:
        """Adds the start of a session, and of each earlier session that led to it."""
        origins: list[Entry] = []
        with self._view() as view:
            account = AccountEntries(view, self.player)
            for _ in range(_MAX_GENERATIONS):
                if not (session and (start := selection.session_start(view, self.player, session))):
                    break
                position, event = start
                found = [start]
                if type(event.data) is SessionStarted and (issuer := event.data.issuer):
                    link = selection.latest_link(view, self.player, issuer, position)
                    found = [link, start] if link else found
                origins = account.of_events(found) + origins
                session = origins[0].session
        return self._add(origins)

    def _add(self, entries: Iterable[Entry]) -> list[Entry]:
        found = sorted(entries, key=lambda entry: entry.key)
        self._entries |= {entry.key: entry for entry in found}
        return found

    def _view(self) -> AbstractContextManager[View]:
        return self._context.projections.view(DISPUTES)
