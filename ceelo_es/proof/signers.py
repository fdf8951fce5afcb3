"""Summarizes which keys signed what in sealed matches. The rules check the signatures."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.match import sealed
from ceelo_es.domain.match.state import Match


class Signer(Struct, frozen=True):
    """A seat's key, which stays the same for the whole match, and what that key signed."""

    seat: int
    player: str
    key: str
    signed_bets: int
    reveals: int
    forfeits: int

    def sentence(self, name: str) -> str:
        return (
            f"seat {self.seat}, {name}: the key {self.key} signed for taking the seat, "
            f"{counted(self.signed_bets, 'bet')} and {counted(self.reveals, 'reveal')}; "
            f"{counted(self.forfeits, 'round')} forfeited"
        )


def of(match: Match) -> list[Signer]:
    """Returns the signer of each sealed seat. A plain match has none."""
    sittings = sealed.sittings_of(match) if sealed.is_sealed(match) else []
    return [
        Signer(
            number, seat.player, sitting.key, sitting.signed_bets, sitting.reveals, seat.forfeits
        )
        for number, (seat, sitting) in enumerate(zip(match.seats, sittings, strict=False))
        if sitting
    ]


class Signatures(Struct):
    """Counts the signatures in all the sealed matches of a log."""

    _events: dict[str, int] = {}  # The counts are keyed by event type.

    def count(self, events: Iterable[AnyEvent]) -> None:
        for event in events:
            self._events[event.type] = self._events.get(event.type, 0) + 1

    def lines(self) -> list[str]:
        seen = Counter(self._events)
        if not seen:
            return []
        return [
            f"{counted(seen['MatchCreated'], 'match is', 'matches are')} sealed: "
            f"{counted(seen['SeatSealed'], 'seating')}, {counted(seen['BetSigned'], 'bet')} and "
            f"{counted(seen['LinkRevealed'], 'revealed link')} (players' shares of the dice) are "
            "signed by the key recorded for each seat; "
            f"{counted(seen['SeatForfeited'], 'forfeit')}"
        ]
