"""The evidence on a transfer: who sent it, and whether it has been repaid."""

from ceelo_es.domain.disputes.dispute import Dispute, dispute_id
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.reversal import reversal_id
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.domain.times import DAY, to_micros, to_the_second
from ceelo_es.errors import Damaged
from projections import ledger
from projections.queries import Record
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.draft import Draft
from projections.reports.evidence.excerpt import Excerpt
from projections.reports.names import with_names
from projections.reports.timeline.entry import ACCESS


def transfer_evidence(context: EvidenceContext, claimant: str, id: str) -> Draft:
    """The rows include another player's balance, which the response schema leaves out."""
    with context.projections.view(ledger.LEDGER) as view:
        transfer, reversal = (ledger.between_wallets(view, it) for it in (id, reversal_id(id)))
    if transfer is None:
        raise Damaged("A disputed transfer is not in the ledger. Run `ceelo audit`.")
    rows = with_names(context.reader, [transfer, *filter(None, [reversal])], "from", "to", "actor")
    own = _excerpt(context, claimant, rows)
    own.summary.insert(
        0,
        f"{quoted(transfer['from_name'])} paid {quoted(transfer['to_name'])} "
        f"{transfer['amount']:,} at {to_the_second(transfer['time'])}.",
    )
    own.summary.append(
        f"The transfer WAS REVERSED at {to_the_second(reversal['time'])}."
        if reversal
        else "The transfer has not been reversed.",
    )
    parties = {accounts.owner_of(transfer[end]) for end in ("from", "to")}
    others = [_excerpt(context, it, rows) for it in parties - {claimant} if context.is_staff]
    fields = {"transfer": transfer, "reversal": reversal}
    return Draft(f"Transfer {id}", own, fields, others=others)


def _excerpt(context: EvidenceContext, player: str, rows: list[Record]) -> Excerpt:
    excerpt, transfer = Excerpt(context, player), rows[0]
    dispute = context.reader.source.find(dispute_id(transfer["id"], player))
    paid = dispute.paid if isinstance(dispute, Dispute) else 0
    sides, micros = excerpt.add_ledger_rows(rows), to_micros(transfer["time"])
    if transfer["from"] == accounts.wallet(player):
        excerpt.explain_spending(sides[:1])
        excerpt.add_kind(ACCESS, {"since": micros - DAY, "until": micros + DAY})
        _add_possible_repayments(excerpt, transfer, paid)
    if paid:
        excerpt.summary.append(f"{excerpt.name} WAS COMPENSATED for this transfer, with {paid:,}.")
    return excerpt


def _add_possible_repayments(payer: Excerpt, transfer: Record, compensated: int) -> None:
    """Staff or the payee may have made up for the transfer without naming it."""
    since, payee = to_micros(transfer["time"]), accounts.owner_of(transfer["to"])

    def received(**filters: str) -> int:
        entries = payer.add_cash({**filters, "since": since})
        return sum(max(entry.amount or 0, 0) for entry in entries)

    from_the_house = received(kind=accounts.GRANT) + received(kind=accounts.COMPENSATION)
    amounts = {
        "in other grants and compensation": from_the_house - compensated,
        f"from {quoted(transfer['to_name'])}": received(kind=accounts.TRANSFER, **{"with": payee}),
    }
    payer.summary += [
        f"Since the transfer, {payer.name} has had {amount:,} {source}. CHECK whether that was a "
        "repayment."
        for source, amount in amounts.items()
        if amount > 0
    ]
