"""Given/when/then tests of a sealed match."""

from ceelo_es.domain.games.table import Turn
from ceelo_es.domain.match import commands as c
from ceelo_es.domain.match import events as e
from tests.support import sealing
from tests.support.given import EVERYONE, given, table

CASH = {"ny": {"stake": 10}, "street": {"buy_in": 100}, "pot": {"stake": 10}}


class sealed(given):
    """A table with only its host."""

    def __init__(self, rules, people, **asked):
        super().__init__(table(rules, 1, seats=people, sealed=True, **CASH[rules] | asked))

    def started(self, first=0):
        """Seats everyone and starts, but does not answer the ready check."""
        for guest in EVERYONE[1 : self.match.options.seats]:
            self.when(sealing.join(self.match, guest)).then(...)
        return self.when(sealing.start(self.match), lot=first).then(...)

    def begun(self, first=0):
        """Goes on to the first round."""
        self.started(first)
        while self.match.turn.action == "ready":
            self.when(sealing.move(self.match), lot=first).then(...)
        return self

    def bets(self, *amounts):
        for amount in amounts:
            self.when(sealing.move(self.match, amount)).then(...)
        return self

    def reveals(self, *seats):
        for seat in seats:
            assert self.match.turn == Turn(seat, "reveal")
            move = sealing.move(self.match)
            self.when(move).then(e.LinkRevealed(seat, move.link, move.signature))
        return self

    def is_silent(self, *throws):
        self._late = getattr(self, "_late", 0) + 60
        return self.when(c.Timeout(), *throws, seconds_later=self._late)
