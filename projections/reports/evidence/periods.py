"""What the two kinds of dispute about a period share: the period, and the claimant's record."""

from ceelo_es import limits
from ceelo_es.domain.disputes.dispute import ComplaintOpened
from ceelo_es.domain.events import EventData
from ceelo_es.domain.players.events import RankingChanged, SuspensionChanged
from ceelo_es.domain.times import to_micros, to_the_second
from projections import dice
from projections.queries import Filters, Record
from projections.reports import sanctions
from projections.reports.evidence.context import EvidenceContext


def period_of(claim: ComplaintOpened) -> Filters:
    ends = {"since": claim.since, "until": claim.until}
    return {end: to_micros(time) for end, time in ends.items() if time}


def heading(claim: ComplaintOpened, claimant: str, about: str) -> str:
    since = to_the_second(claim.since) if claim.since else "the beginning"
    until = to_the_second(claim.until) if claim.until else "now"
    return f"The dispute of {claimant} about {about}, from {since} until {until}"


def claimants_record(context: EvidenceContext, claim: ComplaintOpened) -> Record:
    return {
        "dice": dice_report(context, claim.claimant, period_of(claim)),
        "suspensions": _latest_changes(context, claim.claimant, SuspensionChanged),
        "rankings": _latest_changes(context, claim.claimant, RankingChanged),
    }


def dice_report(context: EvidenceContext, player: str, period: Filters) -> Record:
    with context.projections.view(dice.DICE) as view:
        return dice.report(view, {**period, "player": player})


def dice_lines(name: str, report: Record) -> list[str]:
    """Gives only the verdict, and nothing for a player who threw no dice."""
    line = f"The dice of {name} in this period. Throws: {report['throws']:,}. {report['says']}"
    return [line] if report["throws"] else []


def _latest_changes(context: EvidenceContext, player: str, kind: type[EventData]) -> list[Record]:
    """Ignores the period, because an appeal is about whichever decision is still in force."""
    return sanctions.latest_changes(
        context.projections, context.reader, player, kind, limits.EVIDENCE_ROWS
    )
