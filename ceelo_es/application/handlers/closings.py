"""The handler that closes a period."""

from ceelo_es import limits
from ceelo_es.application import commands as c
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.ledger.closing import Closings, PeriodClosed, closings_id
from ceelo_es.domain.times import to_the_second
from ceelo_es.errors import Refusal


def close_period(work: UnitOfWork, command: c.ClosePeriod) -> None:
    statement, auditor = command.statement, work.caller.id
    assert statement
    _check_not_closed(work, command)
    # The log's time never goes back, so no event after this one can fall in the period.
    if work.metadata.time < command.until:
        raise Refusal(
            "period_not_ended",
            f"The period ends at {to_the_second(command.until)}, and it is only "
            f"{to_the_second(work.metadata.time)}.",
        )
    next_time = work.transaction.time_of_event_after(statement.last_notification)
    if next_time and next_time < command.until:
        raise Refusal(
            "period_changed",
            f"The period has events after the first {statement.size:,}, from which the statement "
            "was computed. Read the statement again, and close that one.",
        )
    closed = PeriodClosed(
        auditor,
        command.since,
        command.until,
        statement.size,
        statement.root,
        statement.digest,
        work.store_text(command.note) if command.note else None,
    )
    work.append(closings_id(auditor), closed)


def _check_not_closed(work: UnitOfWork, command: c.ClosePeriod) -> None:
    """Also limits the closings, because every later verification of the log recomputes each."""
    closings = work.find(closings_id(work.caller.id))
    ids = closings.ids if isinstance(closings, Closings) else {}
    if id := ids.get((command.since, command.until)):
        raise Refusal("already_closed", "You have already closed this period.", closing=id)
    if len(ids) >= (maximum := limits.CLOSINGS_PER_AUDITOR):
        raise Refusal("limit_reached", f"One auditor can close at most {maximum:,} periods.")
