"""What a dice scheme is: how each throw follows from seeds. docs/proofs.md has the formats."""

import hmac
from collections.abc import Sequence
from itertools import count
from typing import Any, ClassVar

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games import phrases
from ceelo_es.domain.games.game import Moves
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.rolls import THROWS, Dice
from ceelo_es.domain.games.table import MatchEventData, Turn
from ceelo_es.domain.match.commands import Move, Seal
from ceelo_es.domain.match.core import MatchCore
from ceelo_es.errors import Invalid

_NOT_SEALED = "Must be left out: this match is not sealed."


class DiceScheme:
    """Scheme 1: the server's seed for the round, mixed with the players' seeds for the match.

    A later scheme may have turns and events of its own, in any game.
    """

    number: ClassVar[int] = 1
    events: ClassVar[Sequence[type[MatchEventData]]] = ()
    moves: ClassVar[Moves] = {}
    state_type: ClassVar[Any] = None  # of `Match.scheme_state`

    def supports(self, options: Options) -> bool:
        """Whether a match with these options may use it."""
        return not options.sealed

    def first_state(self, created: AnyEvent) -> Any:
        return None

    def first(self, seed: bytes, match: MatchCore) -> int:
        """The seat that begins the first round."""
        lot = hmac.digest(seed, f"{match.id}|{','.join(match.seeds)}|banker".encode(), "sha256")
        return int.from_bytes(lot) % len(match.seats)

    def throw(self, seed: bytes, match: MatchCore) -> Dice:
        """The match's next throw. A byte over 215 would favour some faces."""
        prefix = f"{match.id}|{','.join(self.shares(match))}|{match.round}|{match.throws}|"
        for block in count():
            for byte in hmac.digest(seed, f"{prefix}{block}".encode(), "sha256"):
                if byte < len(THROWS):
                    return THROWS[byte]
        raise AssertionError

    def shares(self, match: MatchCore) -> Sequence[str]:
        """Each seat's share of the round's randomness."""
        return match.seeds

    def turn(self, match: MatchCore, due: Turn) -> Turn:
        """The game's turn, or one of the scheme's own that must come before it."""
        return due

    def seating_events(
        self, match: MatchCore, seat: int, seed: str, seal: Seal | None
    ) -> list[MatchEventData]:
        """What it records as a guest joins, or the host starts. It may refuse."""
        if seal:
            raise Invalid("seal", _NOT_SEALED)
        return []

    def signature_events(self, match: MatchCore, seat: int, move: Move) -> list[MatchEventData]:
        """What it records of a player's own move. It may refuse."""
        if move.signature is not None:
            raise Invalid("signature", _NOT_SEALED)
        return []

    def evolve(self, match: MatchCore, fact: MatchEventData) -> Any:
        """The scheme's state after one of its own events."""
        raise LookupError(f"dice scheme {self.number} has no events")

    def narrate(self, match: MatchCore, fact: MatchEventData, names: phrases.Names) -> str:
        raise LookupError(f"dice scheme {self.number} has no events")
