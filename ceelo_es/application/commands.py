"""All that can be asked of the service, as plain data. `handlers.py` says what each one does."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct

from ceelo_es.application.callers import ANYONE, OPERATORS, PLAYERS
from ceelo_es.domain.events import CLOCK, SYSTEM
from ceelo_es.domain.match.commands import PlayersCommand, Seal
from ceelo_es.domain.players.nicknames import Nickname


class Command(Struct, frozen=True):
    roles: ClassVar[Sequence[str]]  # who may send it
    while_suspended: ClassVar[bool] = False


class Debit(NamedTuple):
    """Where a transfer is on its payer's stream.

    Only a projection can tell that from its id. The handler reads the event, and trusts no more.
    """

    payer: str
    version: int


# Players and their cash.


class Register(Command, frozen=True):
    roles = ANYONE
    name: Nickname
    address: str = ""  # whose allowance of registrations it spends, unless a club sends it
    code: str = ""


class Rename(Command, frozen=True):
    roles = OPERATORS
    player: str
    name: Nickname
    forget: bool = False


class ReplaceToken(Command, frozen=True):
    roles = (*PLAYERS, *OPERATORS)
    player: str
    memo: str | None = None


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


class Transfer(Command, frozen=True):
    roles = PLAYERS
    to: str
    amount: int
    memo: str | None = None


class Reverse(Command, frozen=True):
    roles = OPERATORS
    transfer: str
    memo: str
    debit: Debit | None = None


class TopUp(Command, frozen=True):
    roles = PLAYERS


class Grant(Command, frozen=True):
    roles = OPERATORS
    to: str
    amount: int
    memo: str


class Reclaim(Command, frozen=True):
    roles = OPERATORS
    player: str
    amount: int
    memo: str


# Matches.


class CreateMatch(Command, frozen=True):
    roles = PLAYERS
    rules: str
    options: Mapping[str, Any]
    seed: str = ""


class QuickMatch(CreateMatch, frozen=True):
    pass


class OnMatch(Command, frozen=True, kw_only=True):
    roles = PLAYERS
    match: str
    invite: str | None = None
    versions: frozenset[int] | None = None  # act only if the match is still at one of these


class Play(OnMatch, frozen=True):
    command: PlayersCommand


class RollToResult(OnMatch, frozen=True):
    round: int | None = None


class Rematch(OnMatch, frozen=True):
    seed: str = ""
    seal: Seal | None = None


class ActOnDeadline(Command, frozen=True):
    roles = (CLOCK,)
    match: str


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
    tournament: str


class AdvanceTournament(Command, frozen=True):
    roles = (SYSTEM,)
    tournament: str


# The desk.


class OpenDispute(Command, frozen=True, kw_only=True):
    roles = (*PLAYERS, *OPERATORS)
    while_suspended = True
    reason: str
    claimant: str | None = None


class DisputeRound(OpenDispute, frozen=True):
    match: str
    round: int


class DisputeTransfer(OpenDispute, frozen=True):
    transfer: str
    debit: Debit | None = None


class DisputePeriod(OpenDispute, frozen=True):
    """About other players or, with none, about the claimant."""

    about: str | None = None
    partner: str | None = None
    since: str | None = None
    until: str | None = None


class AddNote(Command, frozen=True):
    roles = (*PLAYERS, *OPERATORS)
    while_suspended = True
    dispute: str
    note: str


class Reopen(Command, frozen=True):
    roles = OPERATORS
    dispute: str
    note: str


class Rule(Command, frozen=True):
    roles = OPERATORS
    dispute: str
    decision: str
    note: str
    compensation: int = 0


class Appoint(Command, frozen=True):
    roles = (SYSTEM,)
    name: str
    role: str


class Revoke(Command, frozen=True):
    roles = (SYSTEM,)
    staff: str


class ReplaceStaffToken(Command, frozen=True):
    roles = (SYSTEM,)
    staff: str


class RecordConfiguration(Command, frozen=True):
    roles = (SYSTEM,)


# A restore after a loss.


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
