"""Committed dice, which come from a hash chain of seeds.

The server commits to the chain before the players add their own seeds, and it reveals one link
after each round.
"""

import hmac
from functools import lru_cache
from hashlib import sha256

from ceelo_es.domain.games.rolls import Dice
from ceelo_es.domain.match.state import Match


class CommittedDice:
    """The server's dice. Every seed is derived from the match's id and the secret key."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def commitment(self, match: str, rounds: int) -> str:
        return _seed(self._key, match, rounds).hex()

    def first(self, match: Match) -> int:
        return match.scheme.first(self._seed_of(match, 1), match)

    def throw(self, match: Match) -> Dice:
        return match.scheme.throw(self._seed_of(match, match.round), match)

    def reveal(self, match: Match) -> str:
        return self._seed_of(match, match.round).hex()

    def draw_seed(self, tournament: str) -> bytes:
        return hmac.digest(self._key, f"draw|{tournament}".encode(), "sha256")

    def _seed_of(self, match: Match, round: int) -> bytes:
        return _seed(self._key, match.id, match.options.rounds - round)


@lru_cache(maxsize=1024)
def _seed(key: bytes, match: str, remaining_rounds: int) -> bytes:
    seed = hmac.digest(key, f"dice|{match}".encode(), "sha256")
    for _ in range(remaining_rounds):
        seed = sha256(seed).digest()
    return seed
