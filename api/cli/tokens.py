"""`ceelo token`, which creates, lists, replaces and revokes the tokens of staff and clubs."""

from contextlib import closing

import click

from api.cli.options import on_store
from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import Appoint, ReplaceStaffToken, Revoke
from ceelo_es.cli.options import option
from ceelo_es.domain.admin.staff import AUDITOR, CLUB, OPERATOR, Staff, StaffAppointed
from ceelo_es.domain.players.nicknames import nickname
from ceelo_es.errors import Unusable
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from projections.registry import check_room


@click.group()
def token() -> None:
    """Make, list, replace and revoke the tokens of staff and clubs. Works while serving."""


def _add_role_command(role: str, purpose: str) -> None:
    @token.command(role, help=f"Print a new token that {purpose}.")
    @on_store
    @option("--name", required=True, help="Who holds it. It stays in the log for good.")
    def appoint(location: Location, name: str) -> None:
        command = Appoint(nickname(name).shown, role)
        check_room(location)
        bus = Bus.open(location)
        with closing(bus.store):
            (appointed,) = bus.handle(THE_SYSTEM, command).events
        click.echo(bus.keys.token_for(appointed.stream, appointed.command))


_add_role_command(AUDITOR, "reads everything and moves nothing")
_add_role_command(OPERATOR, "also has the support desk")
_add_role_command(CLUB, "registers members and acts for them, as a chat bot does")


@token.command("list")
@on_store
def list_tokens(location: Location) -> None:
    """List every token by its id, which is the token's first part."""
    with closing(Store.existing(location)) as store:
        for staff in _all_staff(store):
            status = f"revoked {staff.revoked[:10]}" if staff.revoked else "active"
            click.echo(
                f"{staff.id}  {staff.role:<8}  {staff.appointed[:10]}  {status:<18}  {staff.name}"
            )


@token.command()
@click.argument("id_or_name", metavar="ID_OR_NAME")
@on_store
def revoke(location: Location, id_or_name: str) -> None:
    """Revoke one token by its id, or all that a name holds. It takes effect at once."""
    with closing(Store.existing(location)) as store:
        bus, chosen = Bus(store, store.own_keys()), _find_active(store, id_or_name)
        with bus.group() as group:
            for staff in chosen:
                group.handle(THE_SYSTEM, Revoke(staff.id))
    for staff in chosen:
        click.echo(f"Revoked {staff.id}, the {staff.role} token of {staff.name}.")


@token.command()
@click.argument("id_or_name", metavar="ID_OR_NAME")
@on_store
def replace(location: Location, id_or_name: str) -> None:
    """Print a new token in place of one that is lost or has leaked. A club keeps its members."""
    with closing(Store.existing(location)) as store:
        bus, (staff, *namesakes) = Bus(store, store.own_keys()), _find_active(store, id_or_name)
        if namesakes:
            raise Unusable("Several tokens have that name. Give the id from `ceelo token list`.")
        (replaced,) = bus.handle(THE_SYSTEM, ReplaceStaffToken(staff.id)).events
    click.echo(bus.keys.token_for(replaced.stream, replaced.command))


def _find_active(store: Store, id_or_name: str) -> list[Staff]:
    """Returns the active tokens that have this id or name. A whole token stands for its id."""
    id, active = (
        id_or_name.partition(".")[0].lower(),
        [staff for staff in _all_staff(store) if not staff.revoked],
    )
    chosen = [
        staff
        for staff in active
        if staff.id == id or staff.name.casefold() == id_or_name.casefold()
    ]
    if not chosen:
        raise Unusable("No active token has that id or name. See `ceelo token list`.")
    return chosen


def _all_staff(store: Store) -> list[Staff]:
    return [store.load(Staff, event.stream) for event in store.of_type(StaffAppointed)]
