"""Derives a player's signing key and hash chains from their secret, exactly as the web pages do."""

import hmac

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ceelo_es.domain.match import sealed, seals
from ceelo_es.domain.match.commands import Seal
from ceelo_es.domain.match.state import Match


class Secret:
    def __init__(self, secret: str, player: str) -> None:
        self._secret, self._player = bytes.fromhex(secret), player
        self._private = Ed25519PrivateKey.from_private_bytes(self._derive(f"key|{player}"))
        self.key = self._private.public_key().public_bytes_raw().hex()

    def link(self, match: Match, seed: str, round: int) -> str:
        """Returns the link to reveal in a round. The link of round 0 is the seat's commitment.

        The chain depends on the match's digest, so its links are useless under any other terms.
        """
        rounds = match.options.rounds
        last = self._derive(f"chain|{match.id}|{rounds}|{seed}|{sealed.digest_of(match)}")
        return seals.rounds_back(last.hex(), rounds - round)

    def seal(self, match: Match, seed: str) -> Seal:
        chain, buy_in = self.link(match, seed, 0), match.options.buy_in
        terms = seals.terms_of_sitting(self._player, seed, buy_in, chain, sealed.digest_of(match))
        return Seal(self.key, chain, self.sign(match.id, 0, seals.SIT, terms))

    def sign(self, match: str, round: int, action: str, terms: str) -> str:
        return self._private.sign(seals.statement(match, round, action, terms).encode()).hex()

    def _derive(self, purpose: str) -> bytes:
        return hmac.digest(self._secret, purpose.encode(), "sha256")
