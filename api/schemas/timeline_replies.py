"""The schema of an entry in an account's timeline."""

from api.schemas.builders import integer, open_enum, schema, string, timestamp
from projections.reports.timeline.entry import MOVE_REFUSED, TYPES_BY_KIND

Entry = schema(
    "TimelineEntry",
    position=integer(
        "The position of the entry's event in the log. It is null for a refused move.",
        nullable=True,
    ),
    time=timestamp(),
    player=string("The id of the player whose account it is."),
    name=string(),
    kind=open_enum(TYPES_BY_KIND, "A match appears as `cash`, at its buy-in and its cash-out."),
    type=string(f"The type of the event, or `{MOVE_REFUSED}`."),
    says=string("What happened, in a sentence. Names in it are quoted."),
    actor=string("The event's actor: a player's id, `bot`, `clock`, `system` or `staff:NAME`."),
    actor_name=string(),
    session=string("The id of the session that sent the command, if recorded.", nullable=True),
    club=string("The id of the club that acted for the player, if recorded.", nullable=True),
    club_name=string(nullable=True),
    by=string(
        "Who sent the command, in words: a session, a club, an operator, the clock or the server. "
        "It is null if the log says no more than `actor`.",
        nullable=True,
    ),
    amount=integer("The change of the wallet. A debit is negative.", nullable=True),
    balance=integer("The cash in the wallet after that change.", nullable=True),
    reason=string(
        "The `kind` of the ledger's row, or the error `code` of a refused move.", nullable=True
    ),
    movement=string("The id of the ledger's row, which is also a transfer's id.", nullable=True),
    net=integer("At a cash-out, the gain in that match. A loss is negative.", nullable=True),
    match=string(nullable=True),
    round=integer("The round of a refused move.", nullable=True),
    tournament=string(nullable=True),
    dispute=string(nullable=True),
    memo=string("The event's memo, reason, note or device label.", nullable=True),
)
