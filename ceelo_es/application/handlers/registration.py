"""Handlers that create a player, and that change their name."""

import hmac

from ceelo_es import system
from ceelo_es.application import commands as c
from ceelo_es.application.handlers.owners import load_own_account
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.admin.staff import CLUB
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.ledger.movements import Movement
from ceelo_es.domain.players.events import PlayerRegistered, PlayerRenamed
from ceelo_es.domain.players.nicknames import Nickname
from ceelo_es.domain.players.quoting import impersonates_system
from ceelo_es.errors import Forbidden, Invalid
from ceelo_es.store.keys import digest_of
from ceelo_es.store.names import new_salt, salted_digest


def register(work: UnitOfWork, command: c.Register) -> None:
    if work.house.requires_identity and work.caller.role != CLUB:
        raise Forbidden(
            "registration_closed",
            "This server registers players only through an identity provider. Sign in with one.",
        )
    create_player(work, command)


def create_player(
    work: UnitOfWork,
    command: c.Register,
    issuer: str | None = None,
    device: str | None = None,
    is_returning: bool = False,
) -> str:
    """Returns the new player's id. The other arguments are for a sign-in with a provider."""
    id, house = system.random_id(), work.house
    club = work.caller.id if work.caller.role == CLUB else None
    if house.join_code and not club:
        _check_join_code(command.code, house.join_code)
    work.metadata = work.metadata.with_actor(id)
    digest = _assign_name(work, id, 1, command.name, forget=False)
    token, label = work.issue_token(id), device and work.store_text(device)
    work.start_stream(
        id,
        PlayerRegistered(
            digest, token.digest, club, token.is_derivable, issuer, label, is_returning
        ),
    )
    if house.starting_cash and not is_returning:
        ends = accounts.HOUSE, accounts.wallet(id)
        work.move(Movement(system.random_id(), *ends, house.starting_cash, accounts.STARTING_CASH))
    if house.registrations:
        # This comes last, so that a refused registration does not count against the limit.
        house.registrations.spend(club or command.address)
    return id


def rename(work: UnitOfWork, command: c.Rename) -> None:
    player = load_own_account(work, command.player)
    if not work.caller.is_staff:
        if command.forget:  # A former name may be the evidence in a dispute.
            raise Forbidden("wrong_role", "Only an operator can erase former names with `forget`.")
        player.check_own_renaming(work.metadata.time)
    digest = _assign_name(work, player.id, player.version + 1, command.name, command.forget)
    work.record(player, PlayerRenamed(digest, command.forget))


def _check_join_code(given: str, expected: str) -> None:
    if not hmac.compare_digest(digest_of(given.strip()), digest_of(expected)):
        problem = (
            "That is not this server's join code." if given else "This server requires a join code."
        )
        raise Forbidden("join_code_required", f"{problem} Ask the server's operator for the code.")


def _assign_name(work: UnitOfWork, id: str, version: int, name: Nickname, forget: bool) -> str:
    """Checks a name, saves it if the command succeeds, and returns its salted digest."""
    transaction, salt = work.transaction, new_salt()
    # A player may be given their current name again, even if the current rules would refuse it.
    if version == 1 or transaction.names_of([id]).get(id) != name.shown:
        if impersonates_system(name.shown):
            raise Invalid(
                "name",
                "Must not look like the house, the clock, a bot, staff or a deleted player.",
            )
        transaction.store.names.check_free(name, id)
    work.on_success.append(lambda: transaction.give_name(id, version, name, salt, forget))
    return salted_digest(salt, name.shown)
