"""Handlers that delete an account, erase a deleted player, and redact one text."""

from functools import partial

from ceelo_es.application import commands as c
from ceelo_es.application.handlers.owners import load_own_account
from ceelo_es.application.handlers.sanctions import leave_matches
from ceelo_es.application.handlers.sessions import release_identity
from ceelo_es.application.handlers.tournaments import withdraw_from_open
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.admin.redaction import TextRedacted
from ceelo_es.domain.admin.staff import CLUB
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.wallet_events import CashMoved
from ceelo_es.domain.players.events import PlayerDeleted, PlayerErased
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Invalid, Refusal


def delete_account(work: UnitOfWork, command: c.DeleteAccount) -> None:
    player, caller = load_own_account(work, command.player), work.caller
    work.record(player, PlayerDeleted(caller.id if caller.role == CLUB else caller.club))
    for identity in player.identities:
        release_identity(work, identity.id, is_barred=player.suspended)
    work.empty_deleted_wallet(player.id)
    withdraw_from_open(work, player.id)
    leave_matches(work, player.id)
    if not command.is_disputed:
        erase_account(work, c.EraseAccount(player.id))


def erase_account(work: UnitOfWork, command: c.EraseAccount) -> None:
    player = work.load(Player, command.player)
    if not player.deleted or player.is_erased:
        raise Refusal("not_due", "This player is not waiting to be erased.")
    work.record(player, PlayerErased())
    work.on_success.append(partial(work.transaction.erase_player, player.id, player.version + 1))


def redact(work: UnitOfWork, command: c.Redact) -> None:
    if command.event is None:
        raise Invalid("position", "Must be the position of an event in the log.")
    store, (stream, version) = work.transaction.store, command.event
    (event,) = store.stream(stream, version - 1, version)
    # The server writes the memo of a compensation, to name its dispute.
    is_compensation = isinstance(event.data, CashMoved) and event.data.kind == accounts.COMPENSATION
    if is_compensation or (text := event.text()) is None:
        raise Invalid(
            "position",
            f"That {event.type} event has no memo, title, reason, note or label to erase.",
        )
    if store.texts.erased_among([text]):
        raise Refusal("already_redacted", "That text has already been erased.")
    redacted = TextRedacted(stream, version, work.store_text(command.memo))
    work.start_stream(text.redaction_id, redacted)
    work.on_success.append(partial(store.texts.redact, text))
