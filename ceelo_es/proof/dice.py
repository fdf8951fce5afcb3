"""Committed dice: a chain of seeds, fixed before any player gives his, revealed round by round."""

import hmac
from functools import lru_cache
from hashlib import sha256
from itertools import count

from ceelo_es.match.state import Match
from ceelo_es.rules.rolls import THROWS, Dice


def throw(seed: bytes, match: Match, number: int) -> Dice:
    """Throw `number` of the match's current round. A byte over 215 would favour some faces."""
    prefix = f"{match.id}|{','.join(match.seeds)}|{match.round}|{number}|"
    for block in count():
        for byte in hmac.digest(seed, f"{prefix}{block}".encode(), "sha256"):
            if byte < len(THROWS):
                return THROWS[byte]
    raise AssertionError


def first_banker(seed: bytes, match: Match) -> int:
    lot = hmac.digest(seed, f"{match.id}|{','.join(match.seeds)}|banker".encode(), "sha256")
    return int.from_bytes(lot) % len(match.seats)


class CommittedDice:
    """The server's dice. Every seed follows from the match's id and the secret key."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def commitment(self, match: str, rounds: int) -> str:
        return _seed(self._key, match, rounds).hex()

    def first_banker(self, match: Match) -> int:
        return first_banker(self._seed_of(match, 1), match)

    def throw(self, match: Match) -> Dice:
        return throw(self._seed_of(match, match.round), match, match.throws)

    def reveal(self, match: Match) -> str:
        return self._seed_of(match, match.round).hex()

    def _seed_of(self, match: Match, round: int) -> bytes:
        return _seed(self._key, match.id, match.options.rounds - round)


@lru_cache(maxsize=1024)
def _seed(key: bytes, match: str, rounds_to_come: int) -> bytes:
    seed = hmac.digest(key, f"dice|{match}".encode(), "sha256")
    for _ in range(rounds_to_come):
        seed = sha256(seed).digest()
    return seed
