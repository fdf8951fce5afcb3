"""Handlers for the commands on a player's sessions and linked identities."""

from functools import partial

from ceelo_es import limits
from ceelo_es.application import commands as c
from ceelo_es.application.handlers.registration import create_player
from ceelo_es.application.identity import Identity
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.players import events as e
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.times import to_micros
from ceelo_es.errors import Forbidden, Invalid, NotFound, Refusal
from ceelo_es.store.identities import KnownIdentity


def sign_in(work: UnitOfWork, command: c.SignIn) -> None:
    known = _find_identity(work, command.identity)
    if known is None or known.player is None:
        _sign_up(work, command, released=known)
        return
    work.metadata = work.metadata.with_actor(known.player)
    _start_session(work, known.player, command.device, command.identity.issuer)
    # A refusal would lock out a player who has lost all their devices.
    player = work.load(Player, known.player)
    if len(player.sessions) > limits.SESSIONS:
        work.record(player, e.SessionEnded(player.most_expendable_session().id, e.TOO_MANY))


def start_session(work: UnitOfWork, command: c.StartSession) -> None:
    if len(work.load(Player, work.caller.id).sessions) >= limits.SESSIONS:
        raise Refusal(
            "limit_reached", f"A player can have at most {limits.SESSIONS} sessions. End one first."
        )
    _start_session(work, work.caller.id, command.device)


def end_session(work: UnitOfWork, command: c.EndSession) -> None:
    player = work.load(Player, work.caller.id)
    if not any(session.id == command.session for session in player.sessions):
        raise NotFound("active session", command.session)
    work.record(player, e.SessionEnded(command.session, e.REVOKED))


def replace_token(work: UnitOfWork, command: c.ReplaceToken) -> None:
    if not work.caller.is_staff and work.caller.id != command.player:
        raise Forbidden("not_yours", "Only that player and an operator can replace their token.")
    player = work.load_active(command.player)
    token, memo = work.issue_token(player.id), command.memo and work.store_text(command.memo)
    acting = work.acting_for(player.id)
    work.record(player, e.TokenReplaced(token.digest, memo, token.is_derivable, acting))
    for identity in player.identities if command.unlink else ():
        _unlink(work, player.id, identity.id)


def link_identity(work: UnitOfWork, command: c.LinkIdentity) -> None:
    player, known = work.load(Player, work.caller.id), _find_identity(work, command.identity)
    if known and known.player:
        whose = "your account" if known.player == player.id else "another player"
        raise Refusal("identity_taken", f"That identity is already linked to {whose}.")
    if len(player.identities) >= limits.IDENTITIES:
        raise Refusal("limit_reached", f"A player can link at most {limits.IDENTITIES} identities.")
    _link(work, player.id, command.identity)


def unlink_identity(work: UnitOfWork, command: c.UnlinkIdentity) -> None:
    player = work.load(Player, work.caller.id)
    if not any(identity.id == command.identity for identity in player.identities):
        raise NotFound("linked identity", command.identity)
    _unlink(work, player.id, command.identity)


def release_identity(work: UnitOfWork, link: str, is_barred: bool) -> None:
    release, now = work.transaction.store.identities.release, to_micros(work.metadata.time)
    work.on_success.append(partial(release, link, now, is_barred))


def _sign_up(work: UnitOfWork, command: c.SignIn, released: KnownIdentity | None) -> None:
    if released and released.is_barred:
        raise Forbidden(
            "identity_barred",
            "This identity was unlinked from a player, or deleted with a suspended one. It cannot "
            f"register a new player for {limits.RETURN_DAYS} days, but can be linked to an "
            "existing one.",
        )
    if command.registration is None:
        raise Invalid("name", "Must be given, since this identity is new here.", "name_required")
    issuer, is_returning = command.identity.issuer, released is not None
    id = create_player(work, command.registration, issuer, command.device, is_returning)
    _link(work, id, command.identity)


def _start_session(
    work: UnitOfWork, id: str, device: str | None, issuer: str | None = None
) -> None:
    token, label = work.issue_token(id), device and work.store_text(device)
    work.record(work.load(Player, id), e.SessionStarted(*token, issuer, label, work.acting_for(id)))


def _link(work: UnitOfWork, id: str, identity: Identity) -> None:
    work.record(work.load(Player, id), e.IdentityLinked(identity.issuer, work.acting_for(id)))
    link = work.transaction.store.identities.link
    work.on_success.append(partial(link, identity.fingerprint, id, work.metadata.command))


def _unlink(work: UnitOfWork, id: str, link: str) -> None:
    work.record(work.load(Player, id), e.IdentityUnlinked(link))
    # The player lives on, so without the bar one identity could register any number of them.
    release_identity(work, link, is_barred=True)


def _find_identity(work: UnitOfWork, identity: Identity) -> KnownIdentity | None:
    identities = work.transaction.store.identities
    return identities.find(identity.fingerprint, to_micros(work.metadata.time))
