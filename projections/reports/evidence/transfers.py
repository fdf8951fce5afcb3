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
    sides, micros = excerpt.add_ledger_rows(rows), to_micros(transfer["time"])
    if transfer["from"] == accounts.wallet(player):
        excerpt.explain_spending(sides[:1])
        excerpt.add_kind(ACCESS, {"since": micros - DAY, "until": micros + DAY})
        # Staff may have made up for the transfer without naming it.
        for kind in (accounts.COMPENSATION, accounts.GRANT):
            excerpt.add_cash({"kind": kind, "since": micros})
    dispute = context.reader.source.find(dispute_id(transfer["id"], player))
    if isinstance(dispute, Dispute) and dispute.paid:
        excerpt.summary.append(
            f"{excerpt.name} WAS COMPENSATED for this transfer, with {dispute.paid:,}."
        )
    return excerpt
