"""The schemas of replies about disputes and their evidence."""

from api.schemas import replies
from api.schemas.builders import (
    boolean,
    integer,
    list_of,
    nested,
    open_enum,
    schema,
    string,
    timestamp,
)
from ceelo_es import limits
from ceelo_es.domain.disputes import dispute

Note = schema(
    "DisputeNote",
    kind=open_enum(dispute.NOTE_KINDS),
    by=string("An actor."),
    time=timestamp(),
    note=string(),
    decision=string("On a ruling, as is the next.", required=False, attribute="ruling.decision"),
    compensation=integer(required=False, attribute="ruling.compensation"),
)
Dispute = schema(
    "Dispute",
    id=string(attribute="dispute.id"),
    status=open_enum(dispute.STATUSES, attribute="dispute.status"),
    subject=open_enum(dispute.SUBJECTS, attribute="dispute.claim.subject"),
    match=string(
        "Null unless it is about a round.", nullable=True, attribute="dispute.claim.match"
    ),
    round=integer(nullable=True, attribute="dispute.claim.round"),
    transfer=string(nullable=True, attribute="dispute.claim.transfer"),
    about=string("The player whom it is about.", nullable=True, attribute="dispute.claim.about"),
    about_name=string(nullable=True),
    with_=string(
        "With whom they are said to act.", nullable=True, attribute="dispute.claim.partner"
    ),
    with_name=string(nullable=True),
    since=timestamp(nullable=True, attribute="dispute.claim.since"),
    until=timestamp(nullable=True, attribute="dispute.claim.until"),
    claimant=string(attribute="dispute.claim.claimant"),
    claimant_name=string(),
    reason=string(attribute="dispute.claim.reason"),
    opened=timestamp(attribute="dispute.opened"),
    opened_by=string(attribute="dispute.opened_by"),
    decision=string(nullable=True, attribute="dispute.ruling.decision"),
    note=string(nullable=True, attribute="dispute.ruling.note"),
    compensation=integer(nullable=True, attribute="dispute.ruling.compensation"),
    ruled=timestamp(nullable=True, attribute="dispute.ruled"),
    ruled_by=string(nullable=True, attribute="dispute.ruled_by"),
    paid=integer("The compensation of all its rulings.", attribute="dispute.paid"),
    notes=list_of(Note, "With the rulings and reopenings, oldest first."),
)

TokenChange = schema(
    "TokenChange", player=string(), time=timestamp(), actor=string(), memo=string(nullable=True)
)
Suspension = schema(
    "SuspensionChange", suspended=boolean(), time=timestamp(), actor=string(), memo=string()
)
Ranking = schema("RankingChange", ranked=boolean(), time=timestamp(), actor=string(), memo=string())
TransferRow = schema("TransferRow", replies.Movement, reverses=replies.REVERSES)
SharedMatch = schema(
    "SharedMatch", id=string(), ended=timestamp(), players=list_of(string(), "The two.")
)
KeyInUse = schema(
    "KeyInUse",
    player=string(),
    key=string("With which they sat down in this match, at the time `sealed`."),
    sealed=timestamp(),
    same_key=integer(
        f"Of their latest {limits.EVIDENCE_ROWS} sealed matches before that, and before any of "
        "token_changes: those with this key."
    ),
    other_keys=integer("Those with another."),
    usual=boolean(
        "No other key has as many of those matches. Null if there are none.", nullable=True
    ),
)
_LATEST = f"The latest {limits.EVIDENCE_ROWS}"
Evidence = schema(
    "Evidence",
    text=string("The same in words. Up to any line FOR STAFF ONLY, it can be pasted into a reply."),
    steps=list_of(replies.Step, "Of a round, as are the next four.", required=False),
    verified=boolean("As in a replay.", required=False),
    unchecked_throws=integer(required=False),
    findings=list_of(replies.Finding, required=False),
    token_changes=list_of(
        TokenChange,
        "In the day before the match, or during it: the claimant's and, for staff, those of "
        f"every seated player. The first {limits.EVIDENCE_ROWS} of each.",
        required=False,
    ),
    seals=list_of(replies.SeatSeal, "Of a sealed round, as is the next.", required=False),
    seat_keys=list_of(
        KeyInUse, "The claimant's and, for staff, every seated player's.", required=False
    ),
    transfer=nested(TransferRow, "Of a transfer, as is the next.", required=False),
    reversal=nested(TransferRow, nullable=True, required=False),
    dice=nested(
        replies.DiceReport, "Of the rest: the claimant's throws in the period.", required=False
    ),
    suspensions=list_of(Suspension, f"{_LATEST} of the claimant's, newest first.", required=False),
    rankings=list_of(Ranking, "Likewise.", required=False),
    about_dice=nested(replies.DiceReport, "For staff, as are the next three.", required=False),
    flows=list_of(replies.Flow, "Between each two players whom it names.", required=False),
    pairs=list_of(replies.Pair, required=False),
    matches=list_of(SharedMatch, f"{_LATEST} that each two finished together.", required=False),
)
Case = schema(
    "Case", Dispute, evidence=nested(Evidence, "Unless `evidence=false`.", required=False)
)
