"""The application's commands, as plain data. `handlers/registry.py` maps each to its handler."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct

from ceelo_es.application.callers import ACCOUNT_OWNERS, ANYONE, AUDITORS, OPERATORS, PLAYERS
from ceelo_es.application.identity import Identity
from ceelo_es.domain.events import CLOCK, SYSTEM
from ceelo_es.domain.match.commands import PlayersCommand, Seal
from ceelo_es.domain.players.nicknames import Nickname


class Command(Struct, frozen=True):
    """The base class of the commands that the bus accepts."""

    # The roles that may send the command. If it is empty, anyone may.
    roles: ClassVar[Sequence[str]]
    while_suspended: ClassVar[bool] = False  # Whether a suspended player may send it.

    def streams(self) -> Sequence[str]:
        """Names the streams that the handler will load, so that a group can read them together.

        The caller and the people in these streams are read too. Any other costs a round trip.
        """
        return ()


class Debit(NamedTuple):
    """The location of a transfer on its payer's stream.

    Only a projection can find the location from the transfer's id. The handler treats it as a hint,
    and checks the event itself.
    """

    payer: str
    version: int


# Players and their cash.


class Register(Command, frozen=True):
    roles = ANYONE
    name: Nickname
    # The registration counts against this address's rate limit, unless a club sends it.
    address: str = ""
    code: str = ""  # The server's join code, if it has one.


class Rename(Command, frozen=True):
    roles = ACCOUNT_OWNERS
    player: str
    name: Nickname
    forget: bool = False


class SetSuspension(Command, frozen=True):
    roles = OPERATORS
    player: str
    suspended: bool
    memo: str


class SetRanking(Command, frozen=True):
    roles = OPERATORS
    player: str
    ranked: bool
    memo: str


class SetBlock(Command, frozen=True):
    roles = PLAYERS
    while_suspended = True
    player: str
    blocked: bool


class Transfer(Command, frozen=True):
    roles = PLAYERS
    to: str
    amount: int
    memo: str | None = None

    def streams(self) -> Sequence[str]:
        return (self.to,)


class Reverse(Command, frozen=True):
    """Returns the cash of a transfer to its payer."""

    roles = OPERATORS
    transfer: str
    memo: str
    even_if_compensated: bool = False
    debit: Debit | None = None


class TopUp(Command, frozen=True):
    roles = PLAYERS


class Grant(Command, frozen=True):
    """Pays a player from the house."""

    roles = OPERATORS
    to: str
    amount: int
    memo: str


class Reclaim(Command, frozen=True):
    """Takes cash from a player's wallet back to the house."""

    roles = OPERATORS
    player: str
    amount: int
    memo: str


# Sessions and identities. A suspended player can still start or end a session, and unlink.


class SignIn(Command, frozen=True):
    """Starts a session for the player of a verified identity, or registers one for it."""

    roles = ANYONE
    identity: Identity
    registration: Register | None = None  # This is used only if the identity has no player.
    device: str | None = None


class StartSession(Command, frozen=True):
    roles = PLAYERS
    while_suspended = True
    device: str | None = None


class EndSession(Command, frozen=True):
    roles = PLAYERS
    while_suspended = True
    session: str


class ReplaceToken(Command, frozen=True):
    """Ends all of a player's sessions, and starts a new one."""

    roles = (*PLAYERS, *OPERATORS)
    player: str
    memo: str | None = None
    unlink: bool = False  # Whether to unlink all their identities too.


class LinkIdentity(Command, frozen=True):
    roles = PLAYERS
    identity: Identity


class UnlinkIdentity(Command, frozen=True):
    roles = PLAYERS
    while_suspended = True
    identity: str


# Deletion and erasure.


class DeleteAccount(Command, frozen=True):
    roles = ACCOUNT_OWNERS
    while_suspended = True
    player: str
    # Only a projection knows this. If it is true, the eraser erases the player when that is due.
    is_disputed: bool = True


class EraseAccount(Command, frozen=True):
    roles = (SYSTEM,)
    player: str


class Redact(Command, frozen=True):
    """Erases the text of the event at a position in the log."""

    roles = OPERATORS
    position: int
    memo: str
    # The event's stream and version, which only a projection can find from its position.
    event: tuple[str, int] | None = None


# Auditing.


class SignedStatement(NamedTuple):
    """What a closing records of a statement. It is computed outside the write lock."""

    size: int
    root: str
    digest: str
    last_notification: int  # This is the store's id of the last event that the statement covers.


class ClosePeriod(Command, frozen=True):
    """Signs off a period's statement. `size` and `root` are those that the auditor saw."""

    roles = AUDITORS
    since: str
    until: str
    note: str | None = None
    size: int | None = None
    root: str | None = None
    statement: SignedStatement | None = None


# Matches.


class CreateMatch(Command, frozen=True):
    roles = PLAYERS
    rules: str
    options: Mapping[str, Any]
    seed: str = ""


class QuickMatch(CreateMatch, frozen=True):
    """Joins a waiting table that has these options, or opens one."""


class OnMatch(Command, frozen=True, kw_only=True):
    """The base class of a player's commands on an existing match."""

    roles = PLAYERS
    match: str
    invite: str | None = None
    # If this is set, the command is refused unless the match is at one of these versions.
    versions: frozenset[int] | None = None

    def streams(self) -> Sequence[str]:
        return (self.match,)


class Play(OnMatch, frozen=True):
    command: PlayersCommand


class RollToResult(OnMatch, frozen=True):
    """Rolls repeatedly until a throw ends the player's turn."""

    round: int | None = None


class Rematch(OnMatch, frozen=True):
    seed: str = ""
    seal: Seal | None = None
    auto_start: bool = False  # This counts only if the command opens the rematch.


class DeclineMatch(OnMatch, frozen=True):
    while_suspended = True


class CancelMatch(Command, frozen=True):
    roles = OPERATORS
    match: str
    memo: str


class ActOnDeadline(Command, frozen=True):
    roles = (CLOCK,)
    match: str

    def streams(self) -> Sequence[str]:
        return (self.match,)


# Tournaments.


class CreateTournament(Command, frozen=True):
    roles = PLAYERS
    title: str
    options: Mapping[str, Any]


class EnterTournament(Command, frozen=True):
    roles = PLAYERS
    tournament: str
    seed: str = ""


class StartTournament(Command, frozen=True):
    roles = PLAYERS
    tournament: str
    seed: str = ""


class LeaveTournament(Command, frozen=True):
    roles = PLAYERS
    # Under revision 1 of the rules, a suspension does not withdraw the entrant.
    while_suspended = True
    tournament: str


class DeclineTournament(Command, frozen=True):
    roles = PLAYERS
    while_suspended = True
    tournament: str


class CancelTournament(Command, frozen=True):
    roles = OPERATORS
    tournament: str
    memo: str


class AdvanceTournament(Command, frozen=True):
    roles = (SYSTEM,)
    tournament: str


# Disputes.


class OpenDispute(Command, frozen=True, kw_only=True):
    roles = (*PLAYERS, *OPERATORS)
    while_suspended = True
    reason: str
    claimant: str | None = None


class DisputeMatch(OpenDispute, frozen=True):
    """Opens a dispute about one round or, if none is named, the whole match."""

    match: str
    round: int | None = None


class DisputeTournament(OpenDispute, frozen=True):
    tournament: str


class DisputeTransfer(OpenDispute, frozen=True):
    transfer: str
    debit: Debit | None = None


class DisputePeriod(OpenDispute, frozen=True):
    """Opens a dispute about other players or, if none is named, the claimant's own account."""

    about: str | None = None
    partner: str | None = None
    since: str | None = None
    until: str | None = None


class AddNote(Command, frozen=True):
    roles = (*PLAYERS, *OPERATORS)
    while_suspended = True
    dispute: str
    note: str
    internal: bool = False


class Assign(Command, frozen=True):
    roles = OPERATORS
    dispute: str
    assignee: str | None


class Reopen(Command, frozen=True):
    roles = OPERATORS
    dispute: str
    note: str


class Rule(Command, frozen=True):
    """Records an operator's ruling on a dispute."""

    roles = OPERATORS
    dispute: str
    decision: str
    note: str
    compensation: int = 0
    even_if_repaid: bool = False
    debit: Debit | None = None  # This is needed only to compensate for a transfer.


# Staff, keys and configuration.


class Appoint(Command, frozen=True):
    """Creates a token for a member of staff or a club."""

    roles = (SYSTEM,)
    name: str
    role: str
    # Finding a name means scanning the log, so the sender does that outside the write lock. These
    # are the ids that it found with this name, up to the notification id `scanned_to`.
    namesakes: tuple[str, ...] = ()
    scanned_to: int = 0


class Revoke(Command, frozen=True):
    roles = (SYSTEM,)
    staff: str


class ReplaceStaffToken(Command, frozen=True):
    roles = (SYSTEM,)
    staff: str


class EndToken(Command, frozen=True):
    """Ends the token of a member of staff or a club, or a player's derivable tokens."""

    roles = (SYSTEM,)
    holder: str
    reason: str


class RecordRotation(Command, frozen=True):
    """Puts a new key in force. It must be the last command of its commit."""

    roles = (SYSTEM,)
    kind: str
    new_id: str
    handover: str | None = None


class RecordConfiguration(Command, frozen=True):
    roles = (SYSTEM,)


# Restoring from a backup after data was lost.


class RecordRestore(Command, frozen=True):
    roles = (SYSTEM,)
    old_key: str
    size: int
    root: bytes


class AbandonMatch(Command, frozen=True):
    roles = (SYSTEM,)
    match: str


class AbandonTournament(Command, frozen=True):
    roles = (SYSTEM,)
    tournament: str
