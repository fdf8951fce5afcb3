"""The evidence on the claimant's own account: where their cash went, their sanctions and dice."""

from ceelo_es.domain.disputes.dispute import ComplaintOpened
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.domain.times import to_the_second
from projections import ledger
from projections.queries import Filters, Record
from projections.reports.evidence import periods, wallet_sums
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.draft import Draft
from projections.reports.evidence.excerpt import Excerpt
from projections.reports.timeline.entry import ACCESS, CASH, SANCTION, Entry

_LOSSES_IN_SUMMARY = 5
# The summary adds up the ledger's kinds under these names.
_CAUSES = {
    "starting cash": (accounts.STARTING_CASH,),
    "matches": (accounts.BUY_IN, accounts.CASH_OUT),
    "side bets": (accounts.SIDE_BET,),
    "tournaments": accounts.POOL_KINDS,
    "transfers": (accounts.TRANSFER,),
    "reversed transfers": (accounts.REVERSAL,),
    "top-ups": (accounts.TOP_UP,),
    "grants and compensation": (accounts.GRANT, accounts.COMPENSATION),
    "reclaimed by the house": (accounts.RECLAIM,),
}


def own_account_evidence(context: EvidenceContext, claim: ComplaintOpened) -> Draft:
    own, within = Excerpt(context, claim.claimant), periods.period_of(claim)
    player = context.reader.load(Player, claim.claimant)
    record = periods.claimants_record(context, claim)
    with context.projections.view(ledger.LEDGER) as view:
        wallet = wallet_sums.totals(view, player.id, within)

    own.add_kind(CASH, within)
    # Matches could crowd these rarer movements out of the latest entries.
    for kind in (accounts.TRANSFER, accounts.REVERSAL, accounts.RECLAIM):
        own.add_cash({**within, "kind": kind})
    losses = _add_largest_losses(context, own, player, within)
    cash = own.entries
    own.add_kind(ACCESS, within)
    own.add_kind(SANCTION, {})

    if player.suspended:
        own.summary.append(_sanction_sentence(own.name, "suspended", record["suspensions"][0]))
    if record["rankings"] and not record["rankings"][0]["ranked"]:
        own.summary.append(_sanction_sentence(own.name, "unranked", record["rankings"][0]))
    own.summary.append(_wallet_sentence(own.name, wallet))
    own.explain_spending(cash)
    own.summary += [
        f"{buy_in:,} is at the table of a match that is not over: {context.replay_url(match)}"
        for match, buy_in in player.buy_ins
        if buy_in
    ]
    own.summary += losses
    return Draft(
        periods.heading(claim, own.name, "their own account"),
        own,
        {**record, "wallet": wallet},
        ending=periods.dice_lines(own.name, record["dice"]),
    )


def _wallet_sentence(name: str, wallet: Record) -> str:
    sums = {
        cause: sum(wallet["by_kind"].get(kind, 0) for kind in kinds)
        for cause, kinds in _CAUSES.items()
    }
    causes = "; ".join(f"{cause} {amount:+,}" for cause, amount in sums.items() if amount)
    change = f"The wallet of {name} went from {wallet['opening']:,} to {wallet['closing']:,}"
    return f"{change} ({causes})." if causes else f"{change}."


def _sanction_sentence(name: str, state: str, change: Record) -> str:
    memo = f", with the memo {quoted(change['memo'])}" if change["memo"] else ""
    return f"{name} has been {state} since {to_the_second(change['time'])}{memo}."


def _add_largest_losses(
    context: EvidenceContext, own: Excerpt, player: Player, within: Filters
) -> list[str]:
    """Adds them from the whole period, however many entries came later. Returns their sentences."""
    in_play = dict(player.buy_ins)
    with context.projections.view(ledger.LEDGER) as view:
        debits = wallet_sums.largest_debits(view, player.id, within, _LOSSES_IN_SUMMARY)
        costs = wallet_sums.costliest_matches(
            view, player.id, within, _LOSSES_IN_SUMMARY + len(in_play)
        )
    losses = [(-(it.amount or 0), _debit_sentence(it)) for it in own.add_ledger_rows(debits)]
    for match in costs.keys() - in_play.keys():
        own.add_cash({"match": match})
        link = context.replay_url(match)
        losses.append((costs[match], f"{own.name} lost {costs[match]:,} in the match {link}"))
    return [sentence for _, sentence in sorted(losses, reverse=True)[:_LOSSES_IN_SUMMARY]]


def _debit_sentence(entry: Entry) -> str:
    memo = f" Memo: {quoted(entry.memo)}." if entry.memo else ""
    return f"At {to_the_second(entry.time)}: {entry.says}{memo}"
