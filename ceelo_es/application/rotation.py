"""Replaces one of the secret keys of a live store."""

from typing import NamedTuple

from ceelo_es import limits
from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import EndToken, RecordRotation
from ceelo_es.application.processes.process import send
from ceelo_es.application.tokens import ISSUING_EVENTS
from ceelo_es.domain.admin.rotation import DICE, SIGNING, TOKEN
from ceelo_es.domain.admin.staff import StaffRevoked, StaffTokenEnded
from ceelo_es.domain.match.events import MatchCreated
from ceelo_es.domain.players.player import (
    KEY_ROTATED,
    PlayerRegistered,
    TokenEnded,
    TokenReplaced,
)
from ceelo_es.errors import Unusable
from ceelo_es.store.keys import Keys
from ceelo_es.store.store import Store
from ceelo_es.tlog.handovers import Handover


class DerivableTokens(NamedTuple):
    """The holders of working tokens that follow from the token key and the log."""

    players: list[str]
    staff: list[str]  # This includes clubs.


def derivable_tokens(store: Store) -> DerivableTokens:
    players: dict[str, bool] = {}
    staff: dict[str, bool] = {}
    for event in store.of_type(*ISSUING_EVENTS, TokenEnded, StaffTokenEnded, StaffRevoked):
        is_players = isinstance(event.data, PlayerRegistered | TokenReplaced | TokenEnded)
        is_derivable = isinstance(event.data, ISSUING_EVENTS) and event.data.derivable
        (players if is_players else staff)[event.stream] = is_derivable
    return DerivableTokens(
        players=[id for id, is_derivable in players.items() if is_derivable],
        staff=[id for id, is_derivable in staff.items() if is_derivable],
    )


def locked_out_players(store: Store) -> list[str]:
    """Returns the players whose token has ended, and has not been replaced since."""
    latest = {event.stream: event.data for event in store.of_type(TokenEnded, TokenReplaced)}
    return [id for id, data in latest.items() if isinstance(data, TokenEnded)]


def count_invites(store: Store) -> int:
    """Every private match has an invite, which lets its holder read the match even afterwards."""
    return sum(event.data.options.private for event in store.of_type(MatchCreated))


def rotate(bus: Bus, kind: str) -> int:
    """Returns how many tokens were ended. If it is interrupted, it can simply be run again.

    The new key is on disk before the event that puts it in force commits. The write lock keeps two
    rotations from writing a file at once.
    """
    folder, ended = bus.store.location.data, 0
    if kind == TOKEN:
        with bus.group() as group:  # No token should end unless the rotation can follow.
            _check_limit(bus.store, group.keys, kind)
            group.keys.write(folder, [kind])
        ended = _end_derivable_tokens(bus)
    with bus.group() as group:
        old = group.keys
        _check_limit(bus.store, old, kind)
        new = old.with_new(kind)
        new.write(folder, [kind])
        handover = Handover.sign(old.signer, new.signer).text if kind == SIGNING else None
        group.handle(THE_SYSTEM, RecordRotation(kind, new.ids.of(kind), handover))
    return ended


def _end_derivable_tokens(bus: Bus) -> int:
    """Repeats until none is left, since a derivable token can obtain another one meanwhile."""
    ended = 0
    while any(found := derivable_tokens(bus.store)):
        commands = [EndToken(holder, KEY_ROTATED) for holder in (*found.staff, *found.players)]
        ended += send(bus, THE_SYSTEM, commands).taken
    return ended


def _check_limit(store: Store, keys: Keys, kind: str) -> None:
    done = {
        SIGNING: len(store.handovers(keys.origin)),
        DICE: len(keys.dice) - 1,
        TOKEN: len(keys.token) - 1,
    }
    if done[kind] >= limits.KEY_ROTATIONS:
        raise Unusable(
            f"The {kind} key has been rotated {limits.KEY_ROTATIONS} times, which is the limit. To "
            "replace it again, restore a backup without --resume."
        )
