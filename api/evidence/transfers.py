"""The evidence on a transfer: its row of the ledger, and any reversal's."""

from api.evidence.words import by_whom, whole_text, with_memo
from api.http.routing import Call
from api.schemas.serializers import Json
from ceelo_es.domain.ledger.reversal import reversal_id
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.domain.times import to_the_second
from ceelo_es.errors import Damaged
from projections import ledger
from projections.reports.names import with_names


def of_transfer(call: Call, id: str) -> Json:
    """The schema leaves the rows' balances out: one of them is another player's wallet."""
    with call.services.projections.view(ledger.LEDGER) as view:
        paid, back = (ledger.between_wallets(view, it) for it in (id, reversal_id(id)))
    if paid is None:
        raise Damaged("A disputed transfer is not in the ledger. Run `ceelo audit`.")
    with_names(call.services.reader, [paid, *filter(None, [back])], "from", "to", "actor")
    payer, payee, amount = quoted(paid["from_name"]), quoted(paid["to_name"]), paid["amount"]
    lines = [f"Transfer {id}", "", _line(paid, f"{payer} pays {payee} {amount}")]
    if back:
        moved = f"{amount} is moved back from {payee} to {payer} {by_whom(back['actor'])}"
        lines.append(_line(back, moved))
    else:
        lines += ["", "It has not been reversed."]
    return {"transfer": paid, "reversal": back, "text": whole_text(lines)}


def _line(row: Json, sentence: str) -> str:
    return with_memo(f"  {to_the_second(row['time'])}  {sentence}", row["memo"])
