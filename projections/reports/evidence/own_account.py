"""The evidence on the claimant's own account: where their cash went, their sanctions and dice."""

from collections import Counter

from ceelo_es.domain.disputes.dispute import ComplaintOpened
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.domain.times import to_the_second
from projections import ledger
from projections.engine.view import View
from projections.queries import Filters, Paging, Record, period
from projections.reports.evidence import periods
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.draft import Draft
from projections.reports.evidence.excerpt import Excerpt
from projections.reports.timeline.entry import ACCESS, CASH, SANCTION, Entry
from projections.slots import slot_of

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
        wallet = _wallet_totals(view, player.id, within)

    own.add_kind(CASH, within)
    # Matches could crowd these rarer movements out of the latest entries.
    for kind in (accounts.TRANSFER, accounts.REVERSAL, accounts.RECLAIM):
        own.add_cash({**within, "kind": kind})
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
    own.summary += [_loss_sentence(context, entry) for entry in _largest_losses(cash)]
    return Draft(
        periods.heading(claim, own.name, "their own account"),
        own,
        {**record, "wallet": wallet},
        ending=periods.dice_lines(own.name, record["dice"]),
    )


def _wallet_totals(view: View, player: str, within: Filters) -> Record:
    wallet, (start, end) = accounts.wallet(player), period(view, within)
    by_kind: Counter[str] = Counter()
    for owner, account, sign in (("payer", "source", -1), ("payee", "target", 1)):
        sql = (
            f"SELECT kind || '', CAST(SUM(amount) AS BIGINT) FROM ledger WHERE {owner} = ? "
            f"AND {account} = ? AND slot >= ? AND slot < ? GROUP BY 1"
        )
        for kind, amount in view.db.rows(sql, (player, wallet, slot_of(start), slot_of(end))):
            by_kind[kind] += sign * amount
    up_to_end = {"account": wallet, "until": within.get("until")}
    closing = 0
    for _, last in ledger.page(view, up_to_end, Paging(1, newest_first=True)):
        closing = last["from_balance" if last["from"] == wallet else "to_balance"]
    opening = closing - by_kind.total()
    return {"opening": opening, "by_kind": dict(sorted(by_kind.items())), "closing": closing}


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


def _largest_losses(cash: list[Entry]) -> list[Entry]:
    losses = [entry for entry in cash if _loss(entry) > 0]
    return sorted(losses, key=_loss, reverse=True)[:_LOSSES_IN_SUMMARY]


def _loss(entry: Entry) -> int:
    """A buy-in is no loss. What it cost is known at the cash-out."""
    if entry.reason in (accounts.BUY_IN, accounts.CASH_OUT):
        return -(entry.net or 0)
    return -(entry.amount or 0)


def _loss_sentence(context: EvidenceContext, entry: Entry) -> str:
    time = to_the_second(entry.time)
    if entry.net is not None and entry.match:
        link = context.replay_url(entry.match)
        return f"At {time}: {quoted(entry.name)} loses {-entry.net:,} in the match {link}"
    return f"At {time}: {entry.says}{f' Memo: {quoted(entry.memo)}.' if entry.memo else ''}"
