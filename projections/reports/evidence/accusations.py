"""The evidence on an accusation: what passed between the players. Only staff see it."""

from itertools import combinations

from ceelo_es import limits
from ceelo_es.domain.catalog import from_leaf
from ceelo_es.domain.disputes.dispute import ComplaintOpened
from ceelo_es.domain.games.phrases import counted, listed
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.players.quoting import all_quoted, quoted
from projections import events, ledger, lobby, pairs
from projections.queries import Filters, Paging, Record
from projections.reports.evidence import periods
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.draft import Draft
from projections.reports.evidence.excerpt import Excerpt
from projections.reports.evidence.match_links import link_line, match_link
from projections.reports.evidence.text import paragraphs
from projections.reports.flows import flows_between
from projections.reports.names import with_names
from projections.reports.timeline.entry import SANCTION

_MAX_LINKS_IN_TEXT = 10
_WAYS = {
    "transfers": "by transfer",
    "contests": "in contests",
    "tournaments": "through tournaments",
    "earlier_reversals": "by reversals of earlier transfers",
}


def accusation_evidence(context: EvidenceContext, claim: ComplaintOpened) -> Draft:
    players, period = [claim.claimant, *claim.accused], periods.period_of(claim)
    names = all_quoted(context.reader.names(players))
    own = Excerpt(context, claim.claimant)
    for player in claim.accused:
        own.add_cash({**period, "kind": accounts.TRANSFER, "with": player})
    about = " and ".join(names[player] for player in claim.accused)
    draft = Draft(
        periods.heading(claim, own.name, about),
        own,
        periods.claimants_record(context, claim),
        ["Only staff can see the evidence on other players."],
    )
    # Even a count of another player's throws would reveal something of their private matches.
    if not context.is_staff:
        return draft

    accused = {player: Excerpt(context, player) for player in claim.accused}
    groups: list[list[str]] = []
    # The claimant comes last, so `one` is always an accused player.
    for one, other in combinations(players[::-1], 2):
        dealings = _dealings(context, {**period, "player": one, "with": other})
        for part, rows in dealings.items():
            draft.fields[part] = [*draft.fields.get(part, ()), *rows]
        sentences = _dealings_sentences(dealings)
        links = map(link_line, dealings["matches"][:_MAX_LINKS_IN_TEXT])
        if dealings["matches"]:
            groups.append([f"The latest matches of {names[one]} and {names[other]}:", *links])
        accused[one].summary += sentences or [
            f"{names[one]} and {names[other]} finished no match together, and on balance no cash "
            "passed between them."
        ]
        if other in accused:
            _add_transfers(accused[one], accused[other], period)
    for field, excerpt in zip(("about_dice", "with_dice"), accused.values(), strict=False):
        draft.fields[field] = periods.dice_report(context, excerpt.player, period)
        groups.append(periods.dice_lines(excerpt.name, draft.fields[field]))
        excerpt.add_kind(SANCTION, {})
    draft.others, draft.staff_lines = list(accused.values())[::-1], paragraphs(*groups)
    return draft


def _add_transfers(one: Excerpt, other: Excerpt, period: Filters) -> None:
    for excerpt, partner in ((one, other), (other, one)):
        filters = {**period, "kind": accounts.TRANSFER, "with": partner.player}
        excerpt.explain_spending(excerpt.add_cash(filters))


def _dealings(context: EvidenceContext, filters: Filters) -> dict[str, list[Record]]:
    """Returns the cash flows and the shared matches of the filters' `player` and `with`."""
    runner, reader = context.projections, context.reader
    with runner.view(ledger.LEDGER) as view:
        flows = flows_between(view, filters)
    with runner.view(pairs.PAIRS) as view:
        tally = [row for _, row in pairs.page(view, filters, Paging(1))]
        leaves = events.leaves_at(view, pairs.endings(view, filters, limits.EVIDENCE_ROWS))
    ids = [from_leaf(leaf).stream for _, leaf in reversed(leaves)]
    with runner.view(lobby.LOBBY) as view:
        matches = lobby.states_of(view, ids)
    players = [filters["player"], filters["with"]]
    return {
        "flows": with_names(reader, flows, "from", "to"),
        "pairs": with_names(reader, tally, "player", "other"),
        "matches": [match_link(context, matches[id], players) for id in ids],
    }


def _dealings_sentences(dealings: dict[str, list[Record]]) -> list[str]:
    sentences = [
        f"A net {it['net']:,} went from {quoted(it['from_name'])} to {quoted(it['to_name'])}: "
        f"{listed([f'{it[way]:,} {words}' for way, words in _WAYS.items() if it[way]])}."
        for it in dealings["flows"]
    ]
    for it in dealings["pairs"]:
        names = {"player": quoted(it["name"]), "other": quoted(it["other_name"])}
        sentences.append(
            f"Matches finished together: {it['matches']:,}. {names['player']} won "
            f"{it['player_wins']:,} and {names['other']} won {it['other_wins']:,}."
        )
        for side, name in names.items():
            if left := it[f"{side}_left"]:
                sentences.append(f"{name} WALKED OUT of {left:,} of them.")
            if forfeits := it[f"{side}_forfeits"]:
                sentences.append(f"{name} forfeited {counted(forfeits, 'round')} in them.")
    return sentences
