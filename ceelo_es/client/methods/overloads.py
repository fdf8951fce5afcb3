"""The methods whose options depend on the game.

`make reference` generates this file with docs/generator/client_types.py.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Literal, Unpack, overload

from ceelo_es.client import options as types
from ceelo_es.client.responses import Match
from ceelo_es.domain.games.listing import Game


class GameOverloads(ABC):
    """`rules` is a game's name, or a `Game` from `games()`, whose options may be anything."""

    @overload
    def create(self, rules: Literal["ny"], **options: Unpack[types.NyOptions]) -> Match: ...
    @overload
    def create(self, rules: Literal["street"], **options: Unpack[types.StreetOptions]) -> Match: ...
    @overload
    def create(self, rules: Literal["pot"], **options: Unpack[types.PotOptions]) -> Match: ...
    @overload
    def create(self, rules: Game, **options: Any) -> Match: ...

    def create(self, rules: str | Game, **options: Any) -> Match:
        """Creates a match, with you as its host."""
        return self._open_match("/v1/matches", rules, options)

    @overload
    def quick_match(
        self, rules: Literal["ny"], **options: Unpack[types.QuickNyOptions]
    ) -> Match: ...
    @overload
    def quick_match(
        self, rules: Literal["street"], **options: Unpack[types.QuickStreetOptions]
    ) -> Match: ...
    @overload
    def quick_match(
        self, rules: Literal["pot"], **options: Unpack[types.QuickPotOptions]
    ) -> Match: ...
    @overload
    def quick_match(self, rules: Game, **options: Any) -> Match: ...

    def quick_match(self, rules: str | Game, **options: Any) -> Match:
        """Seats you with anyone who asks for the same game and options."""
        return self._open_match("/v1/quick-match", rules, options)

    @abstractmethod
    def _open_match(self, path: str, rules: str | Game, options: Mapping[str, Any]) -> Match: ...
