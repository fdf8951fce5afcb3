"""Who is asking, and what he may see."""

import hmac
from typing import NamedTuple

from ceelo_es.errors import NotFound
from ceelo_es.events import CLOCK, SYSTEM
from ceelo_es.match.state import Match
from ceelo_es.store.keys import Keys

PLAYER = "player"


class Caller(NamedTuple):
    id: str
    role: str  # PLAYER, a staff role, or "" for nobody
    actor: str
    suspended: bool = False

    @property
    def is_staff(self) -> bool:
        return self.role not in (PLAYER, "")


NOBODY = Caller("", "", "")
THE_CLOCK = Caller(CLOCK, "", CLOCK)
THE_SYSTEM = Caller(SYSTEM, "", SYSTEM)


def visible(match: Match, caller: Caller, invite: str | None, keys: Keys) -> Match:
    """To an outsider, a private match is one that does not exist."""
    if not match.options.private or caller.is_staff or match.seat_of(caller.id) is not None:
        return match
    if invite and hmac.compare_digest(invite.encode(), keys.invite_to(match.id).encode()):
        return match
    raise NotFound("match", match.id)
