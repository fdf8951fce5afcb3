"""Handlers for the commands on staff, the configuration, keys and restores."""

from base64 import b64encode
from functools import partial

from ceelo_es import system
from ceelo_es.application import commands as c
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.admin import rotation
from ceelo_es.domain.admin.restoration import StoreRestored
from ceelo_es.domain.admin.staff import (
    OPERATOR,
    Staff,
    StaffAppointed,
    StaffRevoked,
    StaffTokenEnded,
    StaffTokenReplaced,
)
from ceelo_es.domain.players import name_keys
from ceelo_es.domain.players.events import KEY_ROTATED, TokenEnded
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.players.quoting import quoted
from ceelo_es.errors import Refusal
from ceelo_es.store.keys import META_KEY_OF
from ceelo_es.store.store import Store


def appoint(work: UnitOfWork, command: c.Appoint) -> None:
    if command.role == OPERATOR:
        _check_name_is_free(work, command)
    id = system.random_id()
    work.start_stream(id, StaffAppointed(command.name, command.role, *work.issue_token(id)))


def find_namesakes(store: Store, name: str, after: int = 0) -> tuple[str, ...]:
    """Returns the ids of the operators with this name, or one that looks like it."""
    return tuple(
        event.stream
        for event in store.of_type(StaffAppointed, after=after)
        if event.data.role == OPERATOR and name_keys.look_the_same(event.data.name, name)
    )


def _check_name_is_free(work: UnitOfWork, command: c.Appoint) -> None:
    """An event has only the name of its operator, so two active ones cannot share a name."""
    newer = find_namesakes(work.transaction.store, command.name, command.scanned_to)
    for id in (*command.namesakes, *newer):
        if not (other := work.load(Staff, id)).revoked:
            raise Refusal(
                "name_taken",
                f"The operator {quoted(other.name)} has that name, or one that looks like it. "
                f"Choose another name. If their token is lost, run `ceelo token replace {id}`.",
            )


def revoke(work: UnitOfWork, command: c.Revoke) -> None:
    work.record(_load_active_staff(work, command.staff), StaffRevoked())


def replace_staff_token(work: UnitOfWork, command: c.ReplaceStaffToken) -> None:
    staff = _load_active_staff(work, command.staff)
    work.record(staff, StaffTokenReplaced(*work.issue_token(staff.id)))


def end_token(work: UnitOfWork, command: c.EndToken) -> None:
    holder = work.find(command.holder)
    if isinstance(holder, Player) and holder.has_derivable_token:
        work.record(holder, TokenEnded(command.reason))
    elif isinstance(holder, Staff) and _must_end(holder, command.reason):
        work.record(holder, StaffTokenEnded(command.reason))
    else:
        raise Refusal("already_revoked", "That token has already been revoked or replaced.")


def _must_end(staff: Staff, reason: str) -> bool:
    is_safe = reason == KEY_ROTATED and not staff.token_is_derivable
    return bool(staff.token_digest) and not (staff.revoked or is_safe)


def record_rotation(work: UnitOfWork, command: c.RecordRotation) -> None:
    kind, new_id, db = command.kind, command.new_id, work.transaction.store.db
    rotated = rotation.KeyRotated(kind, work.keys.ids.of(kind), new_id, command.handover)
    work.append(rotation.STREAM, rotated)
    work.on_success.append(partial(db.set_meta, META_KEY_OF[kind], new_id))


def record_configuration(work: UnitOfWork, _: c.RecordConfiguration) -> None:
    for stream, settings in work.house.unrecorded(work.find, work.keys).items():
        work.append(stream, settings)


def record_restore(work: UnitOfWork, command: c.RecordRestore) -> None:
    root, new_key = b64encode(command.root).decode(), str(work.keys.signer.verifier)
    restored = StoreRestored(command.old_key, command.size, root, new_key)
    work.start_stream(system.random_id(), restored)


def _load_active_staff(work: UnitOfWork, id: str) -> Staff:
    staff = work.load(Staff, id)
    if staff.revoked:
        raise Refusal("already_revoked", f"That token was revoked at {staff.revoked}.")
    return staff
