"""The evidence on a period: the claimant's dice and, for staff, what passed between players."""

from itertools import combinations

from msgspec.structs import asdict

from api.evidence.words import by_whom, whole_text, with_memo
from api.http.routing import Call
from api.schemas.serializers import Json
from ceelo_es import limits
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.disputes.dispute import ComplaintOpened
from ceelo_es.domain.events import EventData
from ceelo_es.domain.games.phrases import ROLLS
from ceelo_es.domain.players.player import RankingChanged, SuspensionChanged
from ceelo_es.domain.players.quoting import all_quoted, quoted
from ceelo_es.domain.times import to_micros, to_the_second
from projections import dice, events, ledger, pairs
from projections.queries import Filters, Paging
from projections.reports import statements
from projections.reports.names import with_names
from projections.tree import TREE

_MATCHES_IN_THE_TEXT = 10


def of_period(call: Call, claim: ComplaintOpened) -> Json:
    players = [claim.claimant, *claim.accused]
    names = all_quoted(call.services.reader.names(players))
    ends = {"since": claim.since, "until": claim.until}
    period = {end: to_micros(time) for end, time in ends.items() if time}
    claimant = names[claim.claimant]
    found: Json = {
        "dice": _dice(call, claim.claimant, period),
        "suspensions": _changes(call, claim.claimant, SuspensionChanged),
        "rankings": _changes(call, claim.claimant, RankingChanged),
    }
    about = " and ".join(names[player] for player in claim.accused) or "their own account"
    since = to_the_second(claim.since) if claim.since else "the beginning"
    until = to_the_second(claim.until) if claim.until else "now"
    lines = [
        f"The dispute of {claimant} about {about}, from {since} until {until}",
        "",
        *_dice_lines(claimant, found["dice"]),
        *_standing_lines(claimant, found["suspensions"] + found["rankings"]),
    ]
    for_staff: list[str] = []
    # Even a count of another player's throws would tell of their private matches.
    if call.caller.is_staff and claim.about:
        found |= {"about_dice": _dice(call, claim.about, period)}
        for_staff += _dice_lines(names[claim.about], found["about_dice"])
        for one, other in combinations(players[::-1], 2):
            between = _between(call, {**period, "player": one, "with": other})
            for_staff += ["", f"Between {names[one]} and {names[other]}:"]
            for_staff += _between_lines(call, between)
            found |= {part: [*found.get(part, ()), *rows] for part, rows in between.items()}
    return {**found, "text": whole_text(lines, for_staff)}


def _dice(call: Call, player: str, period: Filters) -> Json:
    with call.services.projections.view(dice.DICE) as view:
        return dice.report(view, {**period, "player": player})


def _changes(call: Call, player: str, kind: type[EventData]) -> list[Json]:
    """Whatever the period: an appeal is about the one that stands."""
    latest = Paging(limits.EVIDENCE_ROWS, newest_first=True)
    with call.services.projections.view(TREE) as view:
        found = events.of_stream(view, player, kind, latest)
    return [{**asdict(it.data), "time": it.time, "actor": it.actor} for it in found]


def _between(call: Call, filters: Filters) -> dict[str, list[Json]]:
    followers, reader = call.services.projections, call.services.reader
    with followers.view(ledger.LEDGER) as view:
        flows = statements.flows_between(view, filters)
    with followers.view(pairs.PAIRS) as view:
        tally = [row for _, row in pairs.page(view, filters, Paging(1))]
        leaves = events.leaves_at(view, pairs.endings(view, filters, limits.EVIDENCE_ROWS))
    endings, two = [from_leaf(leaf) for _, leaf in leaves], [filters["player"], filters["with"]]
    return {
        "flows": with_names(reader, flows, "from", "to"),
        "pairs": with_names(reader, tally, "player", "other"),
        "matches": [{"id": it.stream, "ended": it.time, "players": two} for it in endings[::-1]],
    }


def _dice_lines(name: str, report: Json) -> list[str]:
    lines = [f"The dice of {name} in this period. Throws: {report['throws']}. {report['says']}"]
    if report["throws"]:
        lines += [
            f"  {ROLLS.get(it['result'], 'no point')}: {it['count']}, "
            f"where {it['expected']:.1f} is expected"
            for it in report["results"]["counts"]
        ]
    return lines


def _standing_lines(name: str, changes: list[Json]) -> list[str]:
    lines = ["", f"What the desk did about {name}, the latest first:"] if changes else []
    for it in sorted(changes, key=lambda change: change["time"], reverse=True):
        if "suspended" in it:
            done = "Suspended" if it["suspended"] else "The suspension was lifted"
        else:
            done = "Put back on the scoreboards" if it["ranked"] else "Taken off the scoreboards"
        act = f"{done} {by_whom(it['actor'])}"
        lines.append(with_memo(f"  {to_the_second(it['time'])}  {act}", it["memo"]))
    return lines


def _between_lines(call: Call, between: dict[str, list[Json]]) -> list[str]:
    flows = [
        f"A net {it['net']} went from {quoted(it['from_name'])} to {quoted(it['to_name'])}: "
        f"{it['transfers']} by transfer, and {it['contests']} in contests."
        for it in between["flows"]
    ]
    tally = [
        f"Matches finished together: {it['matches']}. {quoted(it['name'])} won "
        f"{it['player_wins']} and {quoted(it['other_name'])} {it['other_wins']}. "
        f"Walked out of by either: {it['left']}. Rounds forfeited: "
        f"{it['player_forfeits']} and {it['other_forfeits']}. The latest:"
        for it in between["pairs"]
    ]
    links = [
        f"  {to_the_second(it['ended'])}  {call.base_url}/matches/{it['id']}/replay"
        for it in between["matches"][:_MATCHES_IN_THE_TEXT]
    ]
    lines = [
        *(flows or ["On balance, no cash passed between them."]),
        *(tally or ["They finished no match together."]),
        *links,
    ]
    return [f"  {line}" for line in lines]
