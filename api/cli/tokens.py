"""`ceelo token`, which creates, lists, replaces and revokes the tokens of staff and clubs."""

from contextlib import closing

import click

from api.cli.options import on_store
from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import Appoint, ReplaceStaffToken, Revoke
from ceelo_es.application.handlers.admin import find_namesakes
from ceelo_es.application.rotation import locked_out_players
from ceelo_es.cli.options import option
from ceelo_es.domain.admin.staff import AUDITOR, CLUB, OPERATOR, Staff, StaffAppointed
from ceelo_es.domain.players.nicknames import nickname
from ceelo_es.errors import Unusable
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store


@click.group()
def token() -> None:
    """Manage the tokens of auditors, operators and clubs.

    These commands work directly on a store that `ceelo serve` has created, and are safe to run
    while the server is running. A player's token comes from registration, and is not managed here.
    """


def _add_role_command(role: str, summary: str, purpose: str) -> None:
    output = "The command prints the token only once, so store it."

    @token.command(role, help=f"{summary}\n\n{purpose}\n\n{output}")
    @on_store
    @option(
        "--name",
        required=True,
        metavar="NAME",
        help="Record this name as the token's holder. The name is stored in the log, and can "
        "never be changed or erased.",
    )
    def appoint(location: Location, name: str) -> None:
        shown = nickname(name).shown
        bus = Bus.open_existing(location)
        with closing(bus.store):
            head = bus.store.head()
            namesakes = find_namesakes(bus.store, shown) if role == OPERATOR else ()
            command = Appoint(shown, role, namesakes, head)
            click.echo(bus.handle(THE_SYSTEM, command).token)


_add_role_command(
    AUDITOR,
    "Create a token for an auditor.",
    "An auditor can read everything, including private matches, disputes and the audit reports. "
    "An auditor can sign off a period, and can change nothing else.",
)
_add_role_command(
    OPERATOR,
    "Create a token for an operator.",
    "An operator can read everything that an auditor can. An operator can also rule on disputes, "
    "correct the cash of players, rename, suspend or unrank players, and replace their tokens. "
    "No two active operators can have the same name.",
)
_add_role_command(
    CLUB,
    "Create a token for a club.",
    "A club is a program, such as a chat bot, that registers players as its members and acts for "
    "them. It can spend the cash of its members. It has no wallet of its own and no staff rights.",
)


@token.command("list")
@on_store
@option(
    "--players",
    is_flag=True,
    help="List the players who have no way to sign in instead. Each line has an id and a name.",
)
def list_tokens(location: Location, players: bool) -> None:
    """List the tokens of staff and clubs.

    Each line shows a token's id, role, creation date, status and holder's name. The id is the part
    of the token before the dot. The secret part is never shown.

    A token is `ended` after a restore or a key rotation, until `ceelo token replace` is run for it.
    """
    with closing(Store.existing(location)) as store:
        if players:
            for id, name in store.names_of(locked_out_players(store)).items():
                click.echo(f"{id}  {name}")
        else:
            for staff in _all_staff(store):
                click.echo(_describe(staff))


def _describe(staff: Staff) -> str:
    status = "active" if staff.token_digest else "ended"
    status = f"revoked {staff.revoked[:10]}" if staff.revoked else status
    return f"{staff.id}  {staff.role:<8}  {staff.appointed[:10]}  {status:<18}  {staff.name}"


@token.command()
@click.argument("id_or_name", metavar="ID_OR_NAME")
@on_store
def revoke(location: Location, id_or_name: str) -> None:
    """Revoke a token.

    ID_OR_NAME is an id from `ceelo token list`, or a holder's name. A name revokes all the tokens
    that have that name. The tokens stop working at once.

    The members of a revoked club can still play with their own tokens.
    """
    bus = Bus.open_existing(location)
    with closing(bus.store):
        chosen = _find_active(bus.store, id_or_name)
        with bus.group() as group:
            for staff in chosen:
                group.handle(THE_SYSTEM, Revoke(staff.id))
    for staff in chosen:
        click.echo(f"Revoked {staff.id}, the {staff.role} token of {staff.name}.")


@token.command()
@click.argument("id_or_name", metavar="ID_OR_NAME")
@on_store
def replace(location: Location, id_or_name: str) -> None:
    """Replace a token that was lost, has leaked or has ended.

    ID_OR_NAME is an id from `ceelo token list`, or a holder's name if only one active token has
    that name. The command prints the new token, and the old one stops working at once.

    The id and the role stay the same, so a club keeps its members.
    """
    bus = Bus.open_existing(location)
    with closing(bus.store):
        staff, *namesakes = _find_active(bus.store, id_or_name)
        if namesakes:
            raise Unusable("Several tokens have that name. Give an id from `ceelo token list`.")
        click.echo(bus.handle(THE_SYSTEM, ReplaceStaffToken(staff.id)).token)


def _find_active(store: Store, id_or_name: str) -> list[Staff]:
    if chosen := active_with(store, id_or_name):
        return chosen
    raise Unusable("No active token has that id or name. See `ceelo token list`.")


def active_with(store: Store, id_or_name: str) -> list[Staff]:
    """Returns the unrevoked tokens that have this id or name. A whole token stands for its id."""
    id, name = id_or_name.partition(".")[0].lower(), id_or_name.casefold()
    active = [staff for staff in _all_staff(store) if not staff.revoked]
    return [staff for staff in active if staff.id == id or staff.name.casefold() == name]


def _all_staff(store: Store) -> list[Staff]:
    return [store.load(Staff, event.stream) for event in store.of_type(StaffAppointed)]
