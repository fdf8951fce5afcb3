"""The statement that an auditor is about to sign off, and the list of closings."""

from collections.abc import Iterator

from msgspec.structs import asdict

from ceelo_es.application.commands import ClosePeriod, SignedStatement
from ceelo_es.application.reader import Reader
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.events import STAFF_PREFIX, Event
from ceelo_es.domain.ledger.closing import Figure, PeriodClosed, digest_of_figures
from ceelo_es.domain.times import to_micros
from ceelo_es.errors import Refusal
from projections import events
from projections.engine.runner import ProjectionRunner
from projections.engine.view import View
from projections.ledger import LEDGER
from projections.queries import Filters, Page, Paging, Record
from projections.reports import provenance, statements
from projections.tree import notification_at


def statement_to_sign(runner: ProjectionRunner, command: ClosePeriod) -> SignedStatement:
    """Computes the statement at the command's size. Its cost grows with the period."""
    filters = {"since": to_micros(command.since), "until": to_micros(command.until)}
    if command.size is not None:
        filters["size"] = command.size
    with runner.view(LEDGER, command.size) as view:
        view.require_tree()
        root = provenance.size_and_root(view, filters)["root"]
        if command.root not in (None, root):
            raise Refusal(
                "period_changed",
                f"The log's root at size {view.size:,} is {root}, so the statement that you read "
                "is from another history. Read the statement again, and close that one.",
            )
        digest = digest_of_figures(_figures(statements.statement_rows(view, filters)))
        return SignedStatement(view.size, root, digest, notification_at(view.db, view.size - 1))


def _figures(rows: list[Record]) -> Iterator[Figure]:
    for row in rows:
        amounts = {"opening": row["opening"], **row["by_kind"], "closing": row["closing"]}
        yield from ((row["player"], column, amount) for column, amount in amounts.items())


def page(view: View, filters: Filters, paging: Paging) -> Page:
    """Returns the closings whose period overlaps that of the filters.

    Closings are few, so they have no table of their own, and are read from the log.
    """
    view.require_tree()
    found: Page = []
    while leaves := events.leaves(view, {"type": PeriodClosed.__name__}, paging):
        shown = Reader(view.store).events_for_view([from_leaf(leaf) for _, leaf in leaves])
        for (position, _), event in zip(leaves, shown, strict=True):
            if _overlaps(event.data, filters):
                found.append((position, {**to_record(event), "position": position}))
        if len(found) >= paging.limit:
            break
        paging = paging._replace(after=leaves[-1][0])
    return found[: paging.limit]


def _overlaps(closed: PeriodClosed, filters: Filters) -> bool:
    since, until = to_micros(closed.since), to_micros(closed.until)
    return bool(filters.get("since", since) < until and since < filters.get("until", until))


def to_record(event: Event[PeriodClosed]) -> Record:
    name = event.actor.removeprefix(STAFF_PREFIX)
    return {"id": event.command, "time": event.time, "auditor_name": name, **asdict(event.data)}
