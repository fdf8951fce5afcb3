"""The replies about disputes, and their evidence."""

from api.schemas import replies
from api.schemas.shapes import flag, many, one, shape, text, time, whole, word
from ceelo_es import limits
from ceelo_es.domain.disputes import dispute

Note = shape(
    "DisputeNote",
    kind=word(dispute.NOTE_KINDS),
    by=text("An actor."),
    time=time(),
    note=text(),
    decision=text("On a ruling, as is the next.", always=False, at="ruling.decision"),
    compensation=whole(always=False, at="ruling.compensation"),
)
Dispute = shape(
    "Dispute",
    id=text(at="dispute.id"),
    status=word(dispute.STATUSES, at="dispute.status"),
    subject=word(dispute.SUBJECTS, at="dispute.claim.subject"),
    match=text("Null unless it is about a round.", null=True, at="dispute.claim.match"),
    round=whole(null=True, at="dispute.claim.round"),
    transfer=text(null=True, at="dispute.claim.transfer"),
    about=text("The player whom it is about.", null=True, at="dispute.claim.about"),
    about_name=text(null=True),
    with_=text("With whom they are said to act.", null=True, at="dispute.claim.partner"),
    with_name=text(null=True),
    since=time(null=True, at="dispute.claim.since"),
    until=time(null=True, at="dispute.claim.until"),
    claimant=text(at="dispute.claim.claimant"),
    claimant_name=text(),
    reason=text(at="dispute.claim.reason"),
    opened=time(at="dispute.opened"),
    opened_by=text(at="dispute.opened_by"),
    decision=text(null=True, at="dispute.ruling.decision"),
    note=text(null=True, at="dispute.ruling.note"),
    compensation=whole(null=True, at="dispute.ruling.compensation"),
    ruled=time(null=True, at="dispute.ruled"),
    ruled_by=text(null=True, at="dispute.ruled_by"),
    paid=whole("The compensation of all its rulings.", at="dispute.paid"),
    notes=many(Note, "With the rulings and reopenings, oldest first."),
)

TokenChange = shape("TokenChange", player=text(), time=time(), actor=text(), memo=text(null=True))
Suspension = shape("SuspensionChange", suspended=flag(), time=time(), actor=text(), memo=text())
Ranking = shape("RankingChange", ranked=flag(), time=time(), actor=text(), memo=text())
TransferRow = shape("TransferRow", replies.Movement, reverses=replies.REVERSES)
SharedMatch = shape("SharedMatch", id=text(), ended=time(), players=many(text(), "The two."))
KeyInUse = shape(
    "KeyInUse",
    player=text(),
    key=text("With which they sat down in this match, at the time `sealed`."),
    sealed=time(),
    same_key=whole(
        f"Of their latest {limits.EVIDENCE_ROWS} sealed matches before that, and before any of "
        "token_changes: those with this key."
    ),
    other_keys=whole("Those with another."),
    usual=flag("No other key has as many of those matches. Null if there are none.", null=True),
)
_LATEST = f"The latest {limits.EVIDENCE_ROWS}"
Evidence = shape(
    "Evidence",
    text=text("The same in words. Up to any line FOR STAFF ONLY, it can be pasted into a reply."),
    steps=many(replies.Step, "Of a round, as are the next four.", always=False),
    verified=flag("As in a replay.", always=False),
    unchecked_throws=whole(always=False),
    findings=many(replies.Finding, always=False),
    token_changes=many(
        TokenChange,
        "In the day before the match, or during it: the claimant's and, for staff, those of "
        f"every seated player. The first {limits.EVIDENCE_ROWS} of each.",
        always=False,
    ),
    seals=many(replies.SeatSeal, "Of a sealed round, as is the next.", always=False),
    seat_keys=many(KeyInUse, "The claimant's and, for staff, every seated player's.", always=False),
    transfer=one(TransferRow, "Of a transfer, as is the next.", always=False),
    reversal=one(TransferRow, null=True, always=False),
    dice=one(replies.DiceReport, "Of the rest: the claimant's throws in the period.", always=False),
    suspensions=many(Suspension, f"{_LATEST} of the claimant's, newest first.", always=False),
    rankings=many(Ranking, "Likewise.", always=False),
    about_dice=one(replies.DiceReport, "For staff, as are the next three.", always=False),
    flows=many(replies.Flow, "Between each two players whom it names.", always=False),
    pairs=many(replies.Pair, always=False),
    matches=many(SharedMatch, f"{_LATEST} that each two finished together.", always=False),
)
Case = shape("Case", Dispute, evidence=one(Evidence, "Unless `evidence=false`.", always=False))
