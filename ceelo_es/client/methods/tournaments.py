"""Tournaments. A player takes their seat in each of their matches with `join`."""

from collections.abc import Iterator
from typing import Unpack

from ceelo_es.client.methods.base import BaseClient, path_of
from ceelo_es.client.options import TournamentFilters, TournamentOptions
from ceelo_es.client.responses import Tournament, parse_response
from ceelo_es.client.transport import new_secret


class TournamentMethods(BaseClient):
    def host(self, title: str, **options: Unpack[TournamentOptions]) -> Tournament:
        return parse_response(self.post("/v1/tournaments", {"title": title, **options}), Tournament)

    def enter(self, tournament: Tournament | str) -> Tournament:
        response = self.post(_tournament_path(tournament, "/join"), {"seed": new_secret()})
        return parse_response(response, Tournament)

    def draw(self, tournament: Tournament | str) -> Tournament:
        """Starts the tournament. Only its host may do this."""
        response = self.post(_tournament_path(tournament, "/start"), {"seed": new_secret()})
        return parse_response(response, Tournament)

    def withdraw(self, tournament: Tournament | str) -> Tournament:
        return parse_response(self.post(_tournament_path(tournament, "/leave")), Tournament)

    def tournament(self, tournament: Tournament | str) -> Tournament:
        return parse_response(self.get(_tournament_path(tournament)), Tournament)

    def tournaments(self, **filters: Unpack[TournamentFilters]) -> Iterator[Tournament]:
        """Yields the filtered tournaments, newest first: `tournaments(status="open")`."""
        return self._list(Tournament, "/v1/tournaments", **filters)


def _tournament_path(tournament: Tournament | str, suffix: str = "") -> str:
    return path_of("tournaments", tournament, suffix)
