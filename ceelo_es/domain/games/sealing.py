"""The interface through which a game supports sealed matches."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic

from ceelo_es.domain.games.table import BetReturned, MatchEventData, OptionsT, RoundT, Table


class Sealing(ABC, Generic[OptionsT, RoundT]):
    """Says which seats reveal in a sealed match, and what happens when one does not."""

    @abstractmethod
    def to_reveal(self, table: Table[OptionsT, RoundT]) -> Sequence[int]:
        """Returns the seats that have something at stake, in the order in which they reveal."""

    def forfeited(self, table: Table[OptionsT, RoundT], seat: int) -> RoundT:
        """Returns the state of the round after the seat forfeits."""
        return table.play

    @abstractmethod
    def after_forfeit(self, table: Table[OptionsT, RoundT], seat: int) -> Sequence[MatchEventData]:
        """Returns the events caused by a forfeit. `table` includes the forfeit."""

    def after_excuse(self, table: Table[OptionsT, RoundT], seat: int) -> Sequence[MatchEventData]:
        """Returns the events that give an excused seat its bet back."""
        return [BetReturned(seat, table.seats[seat].bet)]
