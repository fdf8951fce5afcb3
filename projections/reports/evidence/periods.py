"""The evidence on a period: the claimant's dice and, for staff, what passed between players."""

from itertools import combinations

from msgspec.structs import asdict

from ceelo_es import limits
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.disputes.dispute import ComplaintOpened
from ceelo_es.domain.events import EventData
from ceelo_es.domain.games.phrases import ROLLS
from ceelo_es.domain.players.events import RankingChanged, SuspensionChanged
from ceelo_es.domain.players.quoting import all_quoted, quoted
from ceelo_es.domain.times import to_micros, to_the_second
from projections import dice, events, ledger, pairs
from projections.queries import Filters, Paging, Record
from projections.reports import statements
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.text import by_whom, end_with_memo, join_text
from projections.reports.names import with_names
from projections.tree import TREE

_MAX_LINKS_IN_TEXT = 10


def period_evidence(context: EvidenceContext, claim: ComplaintOpened) -> Record:
    players = [claim.claimant, *claim.accused]
    names = all_quoted(context.reader.names(players))
    ends = {"since": claim.since, "until": claim.until}
    period = {end: to_micros(time) for end, time in ends.items() if time}
    claimant = names[claim.claimant]
    evidence: Record = {
        "dice": _dice_report(context, claim.claimant, period),
        "suspensions": _latest_changes(context, claim.claimant, SuspensionChanged),
        "rankings": _latest_changes(context, claim.claimant, RankingChanged),
    }
    about = " and ".join(names[player] for player in claim.accused) or "their own account"
    since = to_the_second(claim.since) if claim.since else "the beginning"
    until = to_the_second(claim.until) if claim.until else "now"
    lines = [
        f"The dispute of {claimant} about {about}, from {since} until {until}",
        "",
        *_dice_lines(claimant, evidence["dice"]),
        *_sanction_lines(claimant, evidence["suspensions"] + evidence["rankings"]),
    ]
    for_staff: list[str] = []
    # Even a count of another player's throws would reveal something of their private matches.
    if context.is_staff and claim.about:
        evidence |= {"about_dice": _dice_report(context, claim.about, period)}
        for_staff += _dice_lines(names[claim.about], evidence["about_dice"])
        for one, other in combinations(players[::-1], 2):
            dealings = _dealings(context, {**period, "player": one, "with": other})
            for_staff += ["", f"Between {names[one]} and {names[other]}:"]
            for_staff += _dealings_lines(context, dealings)
            evidence |= {part: [*evidence.get(part, ()), *rows] for part, rows in dealings.items()}
    return {**evidence, "text": join_text(lines, for_staff)}


def _dice_report(context: EvidenceContext, player: str, period: Filters) -> Record:
    with context.projections.view(dice.DICE) as view:
        return dice.report(view, {**period, "player": player})


def _latest_changes(context: EvidenceContext, player: str, kind: type[EventData]) -> list[Record]:
    """Ignores the period, because an appeal is about whichever decision is still in force."""
    latest = Paging(limits.EVIDENCE_ROWS, newest_first=True)
    with context.projections.view(TREE) as view:
        found = events.of_stream(view, player, kind, latest)
    shown = context.reader.events_for_view(found)
    return [{**asdict(it.data), "time": it.time, "actor": it.actor} for it in shown]


def _dealings(context: EvidenceContext, filters: Filters) -> dict[str, list[Record]]:
    """Returns the cash flows and the shared matches of the filters' `player` and `with`."""
    runner, reader = context.projections, context.reader
    with runner.view(ledger.LEDGER) as view:
        flows = statements.flows_between(view, filters)
    with runner.view(pairs.PAIRS) as view:
        tally = [row for _, row in pairs.page(view, filters, Paging(1))]
        leaves = events.leaves_at(view, pairs.endings(view, filters, limits.EVIDENCE_ROWS))
    endings = [from_leaf(leaf) for _, leaf in reversed(leaves)]
    players = [filters["player"], filters["with"]]
    return {
        "flows": with_names(reader, flows, "from", "to"),
        "pairs": with_names(reader, tally, "player", "other"),
        "matches": [{"id": it.stream, "ended": it.time, "players": players} for it in endings],
    }


def _dice_lines(name: str, report: Record) -> list[str]:
    lines = [f"The dice of {name} in this period. Throws: {report['throws']:,}. {report['says']}"]
    if report["throws"]:
        lines += [
            f"  {ROLLS.get(it['result'], 'no point')}: {it['count']:,}, "
            f"where {it['expected']:,.1f} is expected"
            for it in report["results"]["counts"]
        ]
    return lines


def _sanction_lines(name: str, changes: list[Record]) -> list[str]:
    lines = ["", f"Staff actions on {name}, most recent first:"] if changes else []
    for it in sorted(changes, key=lambda change: change["time"], reverse=True):
        if "suspended" in it:
            done = "Suspended" if it["suspended"] else "The suspension was lifted"
        else:
            done = "Put back on the scoreboards" if it["ranked"] else "Taken off the scoreboards"
        act = f"{done} {by_whom(it['actor'])}"
        lines.append(end_with_memo(f"  {to_the_second(it['time'])}  {act}", it["memo"]))
    return lines


def _dealings_lines(context: EvidenceContext, dealings: dict[str, list[Record]]) -> list[str]:
    flows = [
        f"A net {it['net']:,} went from {quoted(it['from_name'])} to {quoted(it['to_name'])}: "
        f"{it['transfers']:,} by transfer, and {it['contests']:,} in contests."
        for it in dealings["flows"]
    ]
    tally = [
        f"Matches finished together: {it['matches']:,}. {quoted(it['name'])} won "
        f"{it['player_wins']:,} and {quoted(it['other_name'])} won {it['other_wins']:,}. Matches "
        f"that either player left early: {it['left']:,}. Rounds forfeited: "
        f"{it['player_forfeits']:,} by {quoted(it['name'])} and {it['other_forfeits']:,} by "
        f"{quoted(it['other_name'])}. The latest matches:"
        for it in dealings["pairs"]
    ]
    links = [
        f"  {to_the_second(it['ended'])}  {context.replay_url(it['id'])}"
        for it in dealings["matches"][:_MAX_LINKS_IN_TEXT]
    ]
    lines = [
        *(flows or ["On balance, no cash passed between them."]),
        *(tally or ["They finished no match together."]),
        *links,
    ]
    return [f"  {line}" for line in lines]
