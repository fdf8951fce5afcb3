"""The schemas of replies about providers, sessions, identities, exports and erasure."""

from api.schemas import audit_replies, dispute_replies, replies, structs, timeline_replies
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
from api.schemas.derived import schema_of
from ceelo_es import limits
from ceelo_es.domain.players import sessions

_ISSUER = "The URL of the identity provider."

Provider = schema(
    "Provider",
    issuer=string("The provider's issuer URL, which is the `iss` of its ID tokens."),
    name=string('The name to show on a "Sign in with" button.'),
)
ProviderList = schema(
    "ProviderList",
    items=list_of(Provider),
    registration=open_enum(
        ("open", "oidc"), "With `oidc`, a new player must sign in with a provider."
    ),
)
SignedIn = schema("SignedIn", replies.Registered, session=string("The id of the new session."))
Session = schema(
    "Session",
    id=string(),
    started=timestamp(),
    method=open_enum(sessions.METHODS, "How the session started."),
    device=string("The label that the session was given, if any.", nullable=True),
    issuer=string(f"{_ISSUER} It is null unless `method` is `provider`.", nullable=True),
    current=boolean("Whether this request was sent with the session's token."),
)
Revocation = schema(
    "Revocation",
    session=string("The id of the session that has ended.", attribute="data.session"),
    revoked=timestamp(attribute="time"),
)
Identity = schema(
    "LinkedIdentity", id=string("The id of the link."), issuer=string(_ISSUER), linked=timestamp()
)
IdentityRemoval = schema(
    "IdentityRemoval",
    identity=string("The id of the link that was removed.", attribute="data.identity"),
    removed=timestamp(attribute="time"),
)
Deletion = schema(
    "Deletion",
    id=string("The player's id."),
    deleted=timestamp(),
    erased=boolean(
        "Whether the player's names and text have been erased. It is false if an open dispute "
        "delays that."
    ),
    erase_by=timestamp(
        "The latest time of the erasure. If it is delayed, this is "
        f"{limits.ERASURE_DELAY_DAYS} days after the deletion."
    ),
)
Redaction = schema(
    "Redaction",
    position=integer("The position of the event whose text was erased."),
    time=timestamp(),
)
PlayerExport = schema(
    "PlayerExport",
    id=string(),
    name=string(),
    former_names=list_of(string(), "All the player's former names, newest first."),
    club=string("The id of the player's club, if they have one.", nullable=True),
    balance=integer("The cash in the wallet."),
    suspended=boolean(),
    ranked=boolean(),
    deleted=timestamp("The time of the deletion, if the account is deleted.", nullable=True),
    exported=timestamp(),
    record=nested(replies.Figures, "The player's totals, including private matches."),
    sessions=list_of(Session, "The active sessions."),
    identities=list_of(Identity),
    blocks=list_of(string(), "The ids of the players whom this one blocks."),
    disputes=list_of(dispute_replies.Dispute, "The disputes of which the player is the claimant."),
    ledger=list_of(audit_replies.WalletRow, "Every movement of the wallet."),
    settlements=list_of(audit_replies.Settlement),
    timeline=list_of(timeline_replies.Entry, "The account's timeline, with its refused moves."),
    events=list_of(
        schema_of(structs.FeedItem),
        "The player's whole feed: the events of their account, matches, tournaments and disputes.",
    ),
)
