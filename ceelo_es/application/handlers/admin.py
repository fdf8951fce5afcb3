"""Handlers for the commands on staff, the configuration and restores."""

from base64 import b64encode

from ceelo_es import system
from ceelo_es.application import commands as c
from ceelo_es.application.handlers.players import new_token_digest
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.admin import configuration
from ceelo_es.domain.admin.restoration import StoreRestored
from ceelo_es.domain.admin.staff import Staff, StaffAppointed, StaffRevoked, StaffTokenReplaced
from ceelo_es.errors import Refusal


def appoint(work: UnitOfWork, command: c.Appoint) -> None:
    id = system.random_id()
    work.start_stream(id, StaffAppointed(command.name, command.role, new_token_digest(work, id)))


def revoke(work: UnitOfWork, command: c.Revoke) -> None:
    work.record(_load_active_staff(work, command.staff), StaffRevoked())


def replace_staff_token(work: UnitOfWork, command: c.ReplaceStaffToken) -> None:
    staff = _load_active_staff(work, command.staff)
    work.record(staff, StaffTokenReplaced(new_token_digest(work, staff.id)))


def record_configuration(work: UnitOfWork, _: c.RecordConfiguration) -> None:
    if configuration.current_values(work.find(configuration.STREAM)) != work.house.configured:
        work.append(configuration.STREAM, work.house.configured)


def record_restore(work: UnitOfWork, command: c.RecordRestore) -> None:
    root, new_key = b64encode(command.root).decode(), str(work.keys.signer.verifier)
    restored = StoreRestored(command.old_key, command.size, root, new_key)
    work.start_stream(system.random_id(), restored)


def _load_active_staff(work: UnitOfWork, id: str) -> Staff:
    staff = work.load(Staff, id)
    if staff.revoked:
        raise Refusal("already_revoked", f"That token was revoked at {staff.revoked}.")
    return staff
