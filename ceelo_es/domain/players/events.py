"""The events on a player's stream, apart from those that move cash."""

from ceelo_es.domain.acting import Acting
from ceelo_es.domain.events import EventData

# The reasons for which a token or a session ends.
KEY_ROTATED = "key_rotated"
REVOKED = "revoked"
TOO_MANY = "too_many"


class PlayerRegistered(EventData, frozen=True, omit_defaults=True):
    """A player registers, and their first session starts.

    `name_digest` and `token_digest` are hashes, so the log has neither the name nor the token.
    `club` is present for a member of a club. Membership is permanent. `derivable` is present, and
    false, if the token cannot be computed from the server's token key and the log. `issuer` and
    `device` are as in `SessionStarted`. `returning` is present if the player's identity recently
    belonged to a deleted account. They then get no starting cash, and no top-up on this day.
    """

    text_field = "device"

    name_digest: str
    token_digest: str
    club: str | None = None
    derivable: bool = True
    issuer: str | None = None
    device: str | None = None
    returning: bool = False


class PlayerRenamed(EventData, frozen=True):
    """A player gets a new name, whose hash is `name_digest`. `forget` erases the former names."""

    name_digest: str
    forget: bool


class TokenReplaced(EventData, frozen=True, omit_defaults=True):
    """All of a player's sessions end, and a new one starts. `token_digest` is its token's hash.

    `derivable` is as in `PlayerRegistered`, and `acting` is as in `CashDebited`.
    """

    text_field = "memo"

    token_digest: str
    memo: str | None = None
    derivable: bool = True
    acting: Acting | None = None


class TokenEnded(EventData, frozen=True):
    """Each session of the player whose token is `derivable` ends. `reason` is `key_rotated`."""

    reason: str


class SessionStarted(EventData, frozen=True, omit_defaults=True):
    """A player gets one more token, whose hash is `token_digest`. Their other tokens stay valid.

    A session's id is the `command` of the event that starts it. `issuer` is present if the player
    signed in with that identity provider. `device` is the session's label, if it has one.
    `derivable` is as in `PlayerRegistered`, but is always present. `acting` is as in `CashDebited`.
    """

    text_field = "device"

    token_digest: str
    derivable: bool
    issuer: str | None = None
    device: str | None = None
    acting: Acting | None = None


class SessionEnded(EventData, frozen=True):
    """The token of one `session` stops working.

    `reason` is `revoked`, or `too_many` if the session made room for a new sign-in.
    """

    session: str
    reason: str


class IdentityLinked(EventData, frozen=True, omit_defaults=True):
    """The player can now sign in with an account at the identity provider `issuer`.

    The link's id is the event's `command`. The log has nothing that identifies that account.
    `acting` is as in `CashDebited`.
    """

    issuer: str
    acting: Acting | None = None


class IdentityUnlinked(EventData, frozen=True):
    """The player or an operator removes the link whose id is `identity`."""

    identity: str


class SuspensionChanged(EventData, frozen=True):
    """An operator suspends the player, or lifts the suspension if `suspended` is false."""

    text_field = "memo"

    suspended: bool
    memo: str


class RankingChanged(EventData, frozen=True):
    """An operator takes the player off the scoreboard, or puts them back if `ranked` is true."""

    text_field = "memo"

    ranked: bool
    memo: str


class BlockChanged(EventData, frozen=True):
    """The stream's player blocks another player, or stops doing so if `blocked` is false."""

    player: str
    blocked: bool


class PlayerDeleted(EventData, frozen=True):
    """The player's account is deleted, which ends their sessions and unlinks their identities.

    `club` is the id of the player's club if that deleted them, and otherwise null. From here on,
    `system` reclaims all cash that is in their wallet or reaches it.
    """

    club: str | None


class PlayerErased(EventData, frozen=True):
    """The names of a deleted player, and all the text that they wrote, are erased."""
