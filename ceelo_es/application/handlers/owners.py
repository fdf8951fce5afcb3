"""Decides who may manage a player's account."""

from ceelo_es.application.callers import require_owner
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.players.player import Player


def load_own_account(work: UnitOfWork, id: str) -> Player:
    """Loads a player for a command of their own, of their club or of an operator.

    A club's events get the member as their actor, as they do when it sends `Ceelo-Player`.
    """
    player = work.load(Player, id)
    require_owner(work.caller, player)
    player.check_not_deleted()
    if not work.caller.is_staff:
        work.metadata = work.metadata.with_actor(player.id)
    return player
