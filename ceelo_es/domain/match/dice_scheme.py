"""The base dice scheme, which derives each throw from seeds.

docs/reference/proof-formats.md specifies it.
"""

import hmac
from collections.abc import Sequence
from itertools import count
from typing import Any, ClassVar

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games import phrases
from ceelo_es.domain.games.game import MoveType
from ceelo_es.domain.games.options import Options
from ceelo_es.domain.games.rolls import THROWS, Dice
from ceelo_es.domain.games.table import MatchEventData, Turn
from ceelo_es.domain.match.commands import Move, Seal
from ceelo_es.domain.match.core import MatchCore
from ceelo_es.errors import Invalid

_NOT_SEALED = "Must be left out: this match is not sealed."


class DiceScheme:
    """Scheme 1 mixes the server's seed for the round with the players' seeds for the match.

    Later schemes subclass it. They may add their own turns and events to any game.
    """

    number: ClassVar[int] = 1
    events: ClassVar[Sequence[type[MatchEventData]]] = ()
    moves: ClassVar[Sequence[MoveType]] = ()
    state_type: ClassVar[Any] = None  # The type of `Match.scheme_state`.

    def supports(self, options: Options) -> bool:
        """Returns whether a match with these options may use this scheme."""
        return not options.sealed

    def first_state(self, created: AnyEvent) -> Any:
        """Returns the initial `scheme_state`, given the MatchCreated event."""
        return None

    def first(self, seed: bytes, match: MatchCore) -> int:
        """Draws the seat that begins the first round."""
        lot = hmac.digest(seed, f"{match.id}|{','.join(match.seeds)}|banker".encode(), "sha256")
        return int.from_bytes(lot) % len(match.seats)

    def throw(self, seed: bytes, match: MatchCore) -> Dice:
        """Returns the match's next throw.

        Bytes over 215 are skipped, because using them would favour some faces.
        """
        prefix = f"{match.id}|{','.join(self.shares(match))}|{match.round}|{match.throws}|"
        for block in count():
            for byte in hmac.digest(seed, f"{prefix}{block}".encode(), "sha256"):
                if byte < len(THROWS):
                    return THROWS[byte]
        raise AssertionError

    def shares(self, match: MatchCore) -> Sequence[str]:
        """Returns each seat's contribution to the round's randomness."""
        return match.seeds

    def opening_turn(self, match: MatchCore) -> Turn | None:
        """Returns a turn that must come after the start and before the first round, if any."""
        return None

    def turn(self, match: MatchCore, game_turn: Turn) -> Turn:
        """Returns the game's turn, or a turn of the scheme's own that must come first."""
        return game_turn

    def seating_events(
        self, match: MatchCore, seat: int, seed: str, seal: Seal | None
    ) -> list[MatchEventData]:
        """Returns the events to record when a guest joins or the host starts. It may refuse."""
        if seal:
            raise Invalid("seal", _NOT_SEALED)
        return []

    def signature_events(self, match: MatchCore, seat: int, move: Move) -> list[MatchEventData]:
        """Returns the events to record with a move that a player sent. It may refuse."""
        if move.signature is not None:
            raise Invalid("signature", _NOT_SEALED)
        return []

    def evolve(self, match: MatchCore, data: MatchEventData) -> Any:
        """Returns the scheme's state after one of its own events."""
        raise LookupError(f"dice scheme {self.number} has no events")

    def narrate(self, match: MatchCore, data: MatchEventData, names: phrases.Names) -> str:
        """Returns the sentence that describes one of the scheme's own events."""
        raise LookupError(f"dice scheme {self.number} has no events")
