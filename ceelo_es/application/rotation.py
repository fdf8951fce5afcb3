"""Replaces one of the secret keys of a live store."""

from typing import NamedTuple

from ceelo_es import limits
from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import THE_SYSTEM
from ceelo_es.application.commands import EndToken, RecordRotation
from ceelo_es.application.processes.process import send
from ceelo_es.application.tokens import ISSUING_EVENTS
from ceelo_es.domain.admin.rotation import DICE, SIGNING, TOKEN
from ceelo_es.domain.admin.staff import Staff, StaffRevoked, StaffTokenEnded
from ceelo_es.domain.catalog import evolve
from ceelo_es.domain.events import Aggregate
from ceelo_es.domain.match.events import MatchCreated
from ceelo_es.domain.players import events as e
from ceelo_es.domain.players.player import Player
from ceelo_es.errors import Unusable
from ceelo_es.store.keys import Keys
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from ceelo_es.tlog.handovers import Handover

_ACCESS_EVENTS = (
    *ISSUING_EVENTS,
    *(e.TokenEnded, e.SessionEnded, e.IdentityLinked, e.IdentityUnlinked, e.PlayerDeleted),
    *(StaffTokenEnded, StaffRevoked),
)


class DerivableTokens(NamedTuple):
    """The holders of working tokens that follow from the token key and the log."""

    players: list[str]
    staff: list[str]  # This includes clubs.


def derivable_tokens(store: Store) -> DerivableTokens:
    holders = _token_holders(store)
    return DerivableTokens(
        players=[it.id for it in holders if isinstance(it, Player) and it.has_derivable_token],
        staff=[
            it.id
            for it in holders
            if isinstance(it, Staff) and it.token_is_derivable and not it.revoked
        ],
    )


def locked_out_players(store: Store) -> list[str]:
    """Returns the players who have no session, and no identity to sign in with."""
    players = (it for it in _token_holders(store) if isinstance(it, Player))
    return [it.id for it in players if not (it.sessions or it.identities or it.deleted)]


def _token_holders(store: Store) -> list[Aggregate]:
    """Folds only the events about access, which is much faster than loading every wallet."""
    holders: dict[str, Aggregate] = {}
    for event in store.of_type(*_ACCESS_EVENTS):
        holders[event.stream] = evolve(holders.get(event.stream), event)
    return list(holders.values())


def count_invites(store: Store) -> int:
    """Every private match has an invite, which lets its holder read the match even afterwards."""
    return sum(event.data.options.private for event in store.of_type(MatchCreated))


def rotate(bus: Bus, kind: str) -> int:
    """Returns how many tokens were ended. If it is interrupted, it can simply be run again.

    The new key is on disk before the event that puts it in force commits. The write lock keeps two
    rotations from writing a file at once.
    """
    location, ended = bus.store.location, 0
    if kind == TOKEN:
        with bus.group() as group:  # No token should end unless the rotation can follow.
            _check_limit(bus.store, group.keys, kind)
            _write_key(location, group.keys, kind)
        ended = _end_derivable_tokens(bus)
    with bus.group() as group:
        old = group.keys
        _check_limit(bus.store, old, kind)
        new = old.with_new(kind)
        _write_key(location, new, kind)
        handover = Handover.sign(old.signer, new.signer).text if kind == SIGNING else None
        group.handle(THE_SYSTEM, RecordRotation(kind, new.ids.of(kind), handover))
    return ended


def _write_key(location: Location, keys: Keys, kind: str) -> None:
    try:
        keys.write(location.keys_folder, [kind])
    except Unusable as error:
        if not location.keys:
            raise
        raise Unusable(
            f"{error.detail} The key was not rotated. If the keys are mounted read-only, run this "
            "command with --keys set to a writable copy of them that you will keep. Then update "
            "the secret from that copy."
        ) from None


def _end_derivable_tokens(bus: Bus) -> int:
    """Repeats until none is left, since a derivable token can obtain another one meanwhile."""
    ended = 0
    while any(found := derivable_tokens(bus.store)):
        commands = [EndToken(holder, e.KEY_ROTATED) for holder in (*found.staff, *found.players)]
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
