"""The ways into a player's account: their sessions, and their linked identities."""

from msgspec import Struct

from ceelo_es.domain.texts import LoggedText

# How a session started.
REGISTRATION = "registration"
REPLACEMENT = "replacement"
DEVICE = "device"
PROVIDER = "provider"
METHODS = (REGISTRATION, REPLACEMENT, DEVICE, PROVIDER)


class Session(Struct, frozen=True, gc=False):
    """One token of a player."""

    id: str
    started: str
    method: str
    token_digest: str
    is_derivable: bool
    issuer: str | None = None
    device: LoggedText | None = None


class EndedTokens(Struct, frozen=True, gc=False):
    """The tokens that one command ended. The one that sent the command may still repeat it."""

    command: str = ""
    digests: tuple[str, ...] = ()


class LinkedIdentity(Struct, frozen=True, gc=False):
    id: str
    issuer: str
    linked: str
