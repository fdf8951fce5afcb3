"""The evidence on a transfer: its ledger row, and the row of its reversal if there is one."""

from ceelo_es.domain.ledger.reversal import reversal_id
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.domain.times import to_the_second
from ceelo_es.errors import Damaged
from projections import ledger
from projections.queries import Record
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.text import by_whom, end_with_memo, join_text
from projections.reports.names import with_names


def transfer_evidence(context: EvidenceContext, id: str) -> Record:
    """The rows include another player's balance, which the response schema leaves out."""
    with context.projections.view(ledger.LEDGER) as view:
        transfer, reversal = (ledger.between_wallets(view, it) for it in (id, reversal_id(id)))
    if transfer is None:
        raise Damaged("A disputed transfer is not in the ledger. Run `ceelo audit`.")
    with_names(context.reader, [transfer, *filter(None, [reversal])], "from", "to", "actor")
    payer, payee = quoted(transfer["from_name"]), quoted(transfer["to_name"])
    amount = transfer["amount"]
    lines = [f"Transfer {id}", "", _line(transfer, f"{payer} pays {payee} {amount:,}")]
    if reversal:
        moved = f"{amount:,} is moved back from {payee} to {payer} {by_whom(reversal['actor'])}"
        lines.append(_line(reversal, moved))
    else:
        lines += ["", "The transfer has not been reversed."]
    return {"transfer": transfer, "reversal": reversal, "text": join_text(lines)}


def _line(row: Record, sentence: str) -> str:
    return end_with_memo(f"  {to_the_second(row['time'])}  {sentence}", row["memo"])
