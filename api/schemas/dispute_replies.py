"""The schemas of replies about disputes and their evidence."""

from api.schemas import audit_replies, replies, timeline_replies
from api.schemas.builders import (
    boolean,
    integer,
    list_of,
    map_of,
    nested,
    open_enum,
    schema,
    string,
    timestamp,
)
from ceelo_es import limits
from ceelo_es.domain.disputes import dispute

_ACTOR = "The actor is a player's id or `staff:NAME`."
_WHILE_OPEN = "It is null while the dispute is open."
_ROUND_ONLY = "Only a dispute about a round or a match has this field."
_SEALED_ONLY = "Only a dispute about a sealed match or one of its rounds has this field."
_TRANSFER_ONLY = "Only a dispute about a transfer has this field."
_PERIOD_ONLY = "Only a dispute with the subject `player` or `self` has this field."
_STAFF_ONLY = "Only staff get this field, in a dispute with the subject `player`."

Note = schema(
    "DisputeNote",
    kind=open_enum(dispute.NOTE_KINDS),
    by=string(f"The actor who wrote the note. {_ACTOR}"),
    time=timestamp(),
    note=string(),
    internal=boolean("Whether only staff can read the note."),
    decision=string(
        "The decision, `upheld` or `rejected`. Only a ruling has this field.",
        required=False,
        attribute="ruling.decision",
    ),
    compensation=integer(
        "The cash that the ruling paid. Only a ruling has this field.",
        required=False,
        attribute="ruling.compensation",
    ),
)
Dispute = schema(
    "Dispute",
    id=string(attribute="dispute.id"),
    status=open_enum(dispute.STATUSES, attribute="dispute.status"),
    subject=open_enum(
        dispute.SUBJECTS,
        "The kind of thing that is disputed. `self` is the claimant's own account.",
        attribute="dispute.claim.subject",
    ),
    match=string(
        "The id of the match. It is null unless the dispute is about a match or a round.",
        nullable=True,
        attribute="dispute.claim.match",
    ),
    round=integer(
        "The number of the disputed round, if any.", nullable=True, attribute="dispute.claim.round"
    ),
    tournament=string(
        "The id of the disputed tournament, if any.",
        nullable=True,
        attribute="dispute.claim.tournament",
    ),
    transfer=string(
        "The id of the disputed transfer, if any.",
        nullable=True,
        attribute="dispute.claim.transfer",
    ),
    about=string(
        "The id of the accused player, if any.", nullable=True, attribute="dispute.claim.about"
    ),
    about_name=string(nullable=True),
    with_=string(
        "The id of a second accused player, who is said to collude with the first.",
        nullable=True,
        attribute="dispute.claim.partner",
    ),
    with_name=string(nullable=True),
    since=timestamp(
        "The start of the disputed period, if one was given.",
        nullable=True,
        attribute="dispute.claim.since",
    ),
    until=timestamp(
        "The end of the disputed period, if one was given.",
        nullable=True,
        attribute="dispute.claim.until",
    ),
    claimant=string("The id of the player who complains.", attribute="dispute.claim.claimant"),
    claimant_name=string(),
    reason=string("The text of the complaint.", attribute="dispute.claim.reason"),
    opened=timestamp(attribute="dispute.opened"),
    opened_by=string(f"The actor who opened the dispute. {_ACTOR}", attribute="dispute.opened_by"),
    decision=string(
        f"The decision of the ruling, `upheld` or `rejected`. {_WHILE_OPEN}",
        nullable=True,
        attribute="dispute.ruling.decision",
    ),
    note=string(
        f"The reasons for the ruling. {_WHILE_OPEN}", nullable=True, attribute="dispute.ruling.note"
    ),
    compensation=integer(
        f"The cash that the ruling paid. {_WHILE_OPEN}",
        nullable=True,
        attribute="dispute.ruling.compensation",
    ),
    ruled=timestamp(
        f"The time of the ruling. {_WHILE_OPEN}", nullable=True, attribute="dispute.ruled"
    ),
    ruled_by=string(
        f"The operator who ruled, as `staff:NAME`. {_WHILE_OPEN}",
        nullable=True,
        attribute="dispute.ruled_by",
    ),
    paid=integer(
        "The total compensation that all rulings on the dispute have paid.",
        attribute="dispute.paid",
    ),
    assignee=string(
        "The id of the operator who handles the dispute, or null. Only staff get this field.",
        required=False,
        nullable=True,
        attribute="casework.assignee",
    ),
    assignee_name=string(
        "Only staff get this field.",
        required=False,
        nullable=True,
        attribute="casework.assignee_name",
    ),
    notes=list_of(
        Note,
        "The notes, rulings and reopenings of the dispute, oldest first. Only staff get the "
        "internal notes.",
    ),
)

TokenChange = schema(
    "TokenChange",
    player=string("The player's id."),
    time=timestamp(),
    actor=string(f"The actor who made the change. {_ACTOR}"),
    memo=string(nullable=True),
)
Suspension = schema(
    "SuspensionChange",
    suspended=boolean(),
    time=timestamp(),
    actor=string(f"The actor who made the change. {_ACTOR}"),
    memo=string(),
)
Ranking = schema(
    "RankingChange",
    ranked=boolean(),
    time=timestamp(),
    actor=string(f"The actor who made the change. {_ACTOR}"),
    memo=string(),
)
TransferRow = schema("TransferRow", audit_replies.Movement, reverses=audit_replies.REVERSES)
SharedMatch = schema(
    "SharedMatch",
    id=string(),
    ended=timestamp("It is null for a tournament's match that is not over.", nullable=True),
    players=list_of(string(), "The ids of the two players."),
    names=list_of(string(), "Their names, in the same order."),
    winners=list_of(string(), "The ids of those of the two who won."),
    left=list_of(string(), "The ids of those of the two who walked out, or never sat down."),
    replay=string("The address of the match's replay page."),
)
TournamentStep = schema(
    "TournamentStep",
    version=integer("The version of the step's event in the tournament."),
    time=timestamp(),
    says=string(),
)
WalletTotals = schema(
    "WalletTotals",
    opening=integer("The cash in the wallet at the start of the period."),
    by_kind=map_of(integer(), "The net change in the period, for each `kind` of ledger row."),
    closing=integer("The cash in the wallet at the end of the period."),
)
KeyInUse = schema(
    "KeyInUse",
    player=string("The player's id."),
    name=string(),
    key=string("The public key that the player used in this match."),
    sealed=timestamp("The time at which the player sealed their seat with that key."),
    same_key=integer(
        "The number of the player's earlier sealed matches in which they used this key. The "
        f"count covers their latest {limits.EVIDENCE_ROWS} sealed matches from before both this "
        "seal and any of the `token_changes`."
    ),
    other_keys=integer("The number of those earlier matches in which the player used another key."),
    usual=boolean(
        "Whether the player used this key in more of those earlier matches than any other key. It "
        "is null if there are no such matches.",
        nullable=True,
    ),
)
_LATEST = f"The list has at most the latest {limits.EVIDENCE_ROWS}"
Evidence = schema(
    "Evidence",
    text=string(
        "The evidence as plain text. Staff can paste it into a reply to the claimant, but only "
        "the part above any line `FOR STAFF ONLY`. Anything that a person typed is in quotes."
    ),
    summary=list_of(string(), "Sentences that say what stands out. Read them first."),
    staff_summary=list_of(
        string(),
        "More such sentences, about other players. Only staff get this field.",
        required=False,
    ),
    timeline=list_of(
        timeline_replies.Entry,
        "The entries of the claimant's timeline that bear on the complaint, oldest first. Staff "
        f"also get those of the other players in the dispute. {_LATEST} of each kind, for each "
        "player.",
    ),
    timeline_truncated=boolean("Whether that limit left entries out."),
    replay=string(f"The address of the replay page. {_ROUND_ONLY}", required=False),
    steps=list_of(
        replies.Step,
        "The round's events, as in a replay. For a whole match these are the key events: who sat "
        f"down and left, what the clock did, and the ending, up to the latest "
        f"{limits.EVIDENCE_ROWS}. {_ROUND_ONLY}",
        required=False,
    ),
    settlements=list_of(
        audit_replies.Settlement,
        f"The claimant's wins, losses and ties in the match. {_LATEST}. Only a dispute about a "
        "whole match has this field.",
        required=False,
    ),
    history=list_of(
        TournamentStep,
        f"The tournament's events that concern the claimant. {_LATEST}. Only a dispute about a "
        "tournament has this field.",
        required=False,
    ),
    wallet=nested(
        WalletTotals,
        "How the claimant's wallet changed. Only a dispute with the subject `self` has this field.",
        required=False,
    ),
    verified=boolean(
        f"Whether the whole match passed every check, as in a replay. {_ROUND_ONLY}", required=False
    ),
    unchecked_throws=integer(
        f"The number of throws that cannot be checked until their round ends. {_ROUND_ONLY}",
        required=False,
    ),
    findings=list_of(
        replies.Finding, f"The events that failed a check. {_ROUND_ONLY}", required=False
    ),
    token_changes=list_of(
        TokenChange,
        "The replacements of the claimant's token during the match, or in the day before it. "
        "Staff get those of every player in the match. The list has at most the latest "
        f"{limits.EVIDENCE_ROWS} for each player. {_ROUND_ONLY}",
        required=False,
    ),
    seals=list_of(
        replies.SeatSeal,
        f"The key of each seat, and what it signed. {_SEALED_ONLY}",
        required=False,
    ),
    seat_keys=list_of(
        KeyInUse,
        "The key that the claimant used, compared with their earlier matches. Staff get this for "
        f"every player in the match. {_SEALED_ONLY}",
        required=False,
    ),
    transfer=nested(
        TransferRow, f"The ledger row of the transfer. {_TRANSFER_ONLY}", required=False
    ),
    reversal=nested(
        TransferRow,
        f"The ledger row of the transfer's reversal, or null if there is none. {_TRANSFER_ONLY}",
        nullable=True,
        required=False,
    ),
    dice=nested(
        audit_replies.DiceReport,
        f"The fairness test of the claimant's throws in the period. {_PERIOD_ONLY}",
        required=False,
    ),
    suspensions=list_of(
        Suspension,
        f"The times that the claimant was suspended or reinstated, newest first. {_LATEST}. "
        f"{_PERIOD_ONLY}",
        required=False,
    ),
    rankings=list_of(
        Ranking,
        "The times that the claimant was taken off the scoreboard or put back, newest first. "
        f"{_LATEST}. {_PERIOD_ONLY}",
        required=False,
    ),
    about_dice=nested(
        audit_replies.DiceReport,
        f"The fairness test of the throws of the player in `about`. {_STAFF_ONLY}",
        required=False,
    ),
    with_dice=nested(
        audit_replies.DiceReport,
        f"The same for the player in `with`, if there is one. {_STAFF_ONLY}",
        required=False,
    ),
    flows=list_of(
        audit_replies.Flow,
        "The net cash that moved between each pair of players in the dispute, including the "
        f"claimant. {_STAFF_ONLY}",
        required=False,
    ),
    pairs=list_of(
        audit_replies.Pair,
        "The totals of the matches that each pair of players in the dispute finished together. "
        f"{_STAFF_ONLY}",
        required=False,
    ),
    matches=list_of(
        SharedMatch,
        f"The matches that each pair of players in the dispute finished together. {_LATEST} for "
        "each pair. Only staff get those, in a dispute with the subject `player`. A dispute about "
        "a tournament has the claimant's matches in it.",
        required=False,
    ),
)
Case = schema(
    "Case",
    Dispute,
    evidence=nested(
        Evidence,
        "The evidence for the dispute. It is left out if you give `evidence=false`.",
        required=False,
    ),
)
