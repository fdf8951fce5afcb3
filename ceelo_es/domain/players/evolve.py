"""How each event changes a player. No rule is enforced here."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from ceelo_es.domain.events import AnyEvent, Event, EventData
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.wallet_events import CashCredited, CashDebited
from ceelo_es.domain.players import events as e
from ceelo_es.domain.players import sessions
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.players.sessions import EndedTokens, LinkedIdentity, Session
from ceelo_es.domain.times import utc_date


def _apply_registered(_: None, event: Event[e.PlayerRegistered]) -> Player:
    data = event.data
    return Player(
        event.stream,
        event.version,
        data.name_digest,
        (_new_session(event, sessions.REGISTRATION),),
        club=data.club,
        topped_up_on=utc_date(event.time) if data.returning else "",
    )


def _new_session(event: Event[e.PlayerRegistered | e.SessionStarted], method: str) -> Session:
    data, method = event.data, sessions.PROVIDER if event.data.issuer else method
    token = data.token_digest, data.derivable
    return Session(event.command, event.time, method, *token, data.issuer, event.text())


def _apply_renamed(player: Player, event: Event[e.PlayerRenamed]) -> Player:
    return replace(
        player,
        version=event.version,
        name_digest=event.data.name_digest,
        renamed_on=utc_date(event.time) if event.actor == player.id else player.renamed_on,
    )


def _apply_session_started(player: Player, event: Event[e.SessionStarted]) -> Player:
    session = _new_session(event, sessions.DEVICE)
    return replace(player, version=event.version, sessions=(*player.sessions, session))


def _apply_session_ended(player: Player, event: Event[e.SessionEnded]) -> Player:
    ended = [session for session in player.sessions if session.id == event.data.session]
    return _without_sessions(player, event, ended)


def _apply_token_replaced(player: Player, event: Event[e.TokenReplaced]) -> Player:
    token = event.data.token_digest, event.data.derivable
    session = Session(event.command, event.time, sessions.REPLACEMENT, *token)
    return replace(_without_sessions(player, event, player.sessions), sessions=(session,))


def _apply_token_ended(player: Player, event: Event[e.TokenEnded]) -> Player:
    safe = tuple(session for session in player.sessions if not session.is_derivable)
    return replace(player, version=event.version, sessions=safe, ended_tokens=EndedTokens())


def _without_sessions(player: Player, event: AnyEvent, ended: Iterable[Session]) -> Player:
    digests = tuple(session.token_digest for session in ended)
    return replace(
        player,
        version=event.version,
        sessions=tuple(it for it in player.sessions if it.token_digest not in digests),
        ended_tokens=EndedTokens(event.command, digests),
    )


def _apply_identity_linked(player: Player, event: Event[e.IdentityLinked]) -> Player:
    identity = LinkedIdentity(event.command, event.data.issuer, event.time)
    return replace(player, version=event.version, identities=(*player.identities, identity))


def _apply_identity_unlinked(player: Player, event: Event[e.IdentityUnlinked]) -> Player:
    others = tuple(it for it in player.identities if it.id != event.data.identity)
    return replace(player, version=event.version, identities=others)


def _apply_deleted(player: Player, event: Event[e.PlayerDeleted]) -> Player:
    signed_out = _without_sessions(player, event, player.sessions)
    return replace(signed_out, deleted=event.time, identities=(), ranked=False)


def _apply_erased(player: Player, event: Event[e.PlayerErased]) -> Player:
    return replace(player, version=event.version, is_erased=True)


def _apply_suspension_changed(player: Player, event: Event[e.SuspensionChanged]) -> Player:
    return replace(player, version=event.version, suspended=event.data.suspended)


def _apply_ranking_changed(player: Player, event: Event[e.RankingChanged]) -> Player:
    return replace(player, version=event.version, ranked=event.data.ranked)


def _apply_block_changed(player: Player, event: Event[e.BlockChanged]) -> Player:
    data = event.data
    others = tuple(other for other in player.blocks if other != data.player)
    blocks = (*others, data.player) if data.blocked else others
    return replace(player, version=event.version, blocks=blocks)


def _apply_debited(player: Player, event: Event[CashDebited]) -> Player:
    data, buy_ins = event.data, player.buy_ins
    if data.kind == accounts.BUY_IN and data.match:
        buy_ins = (*buy_ins, (data.match, data.amount))
    balance = player.balance - data.amount
    return replace(player, version=event.version, balance=balance, buy_ins=buy_ins)


def _apply_credited(player: Player, event: Event[CashCredited]) -> Player:
    data, buy_ins = event.data, player.buy_ins
    if data.kind == accounts.CASH_OUT:
        buy_ins = tuple(held for held in buy_ins if held[0] != data.match)
    return replace(
        player,
        version=event.version,
        balance=player.balance + data.amount,
        buy_ins=buy_ins,
        topped_up_on=utc_date(event.time) if data.kind == accounts.TOP_UP else player.topped_up_on,
    )


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Player]] = {
    e.PlayerRegistered: _apply_registered,
    e.PlayerRenamed: _apply_renamed,
    e.TokenReplaced: _apply_token_replaced,
    e.TokenEnded: _apply_token_ended,
    e.SessionStarted: _apply_session_started,
    e.SessionEnded: _apply_session_ended,
    e.IdentityLinked: _apply_identity_linked,
    e.IdentityUnlinked: _apply_identity_unlinked,
    e.PlayerDeleted: _apply_deleted,
    e.PlayerErased: _apply_erased,
    e.SuspensionChanged: _apply_suspension_changed,
    e.RankingChanged: _apply_ranking_changed,
    e.BlockChanged: _apply_block_changed,
    CashDebited: _apply_debited,
    CashCredited: _apply_credited,
}
