"""Reading matches, and verifying a finished one."""

from collections.abc import Iterator
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Unpack

from ceelo_es.client.methods.base import BaseClient, match_path
from ceelo_es.client.options import MatchFilters
from ceelo_es.client.responses import Match, parse_response
from ceelo_es.domain.games.listing import Game
from ceelo_es.errors import Damaged, TooNew
from ceelo_es.proof.formats import FORMAT, Bundle
from ceelo_es.proof.verify import verify_bundle
from ceelo_es.tlog.policy_file import resolve_policy


class MatchMethods(BaseClient):
    def games(self) -> dict[str, Game]:
        """Returns the server's games by name, with their moves, options and presets."""
        return {game.name: game for game in self._list(Game, "/v1/games")}

    def match(self, match: Match | str, invite: str | None = None) -> Match:
        return parse_response(self.get(match_path(match), invite=invite), Match)

    def matches(self, **filters: Unpack[MatchFilters]) -> Iterator[Match]:
        """Yields the filtered matches, newest first: `matches(turn="me")`."""
        return self._list(Match, "/v1/matches", **filters)

    def verify(
        self,
        match: Match | str,
        key: str | None = None,
        invite: str | None = None,
        *,
        policy: str | PathLike[str] | None = None,
    ) -> list[str]:
        """Checks a finished match as `ceelo verify` does, and returns what was checked.

        Raises Damaged if a check fails. Pass the log's `key` as you saved it, or the client fetches
        it from the server. With a `policy` file, the client waits for the witnesses for as long as
        its patience lasts.
        """
        file = None if policy is None else Path(policy)
        trusted = resolve_policy(key or (None if file else self.get("/v1/log/key")), file)
        witnessed = trusted.needs_witnesses or None
        found = self.get(match_path(match, "/bundle"), invite=invite, witnessed=witnessed)
        if isinstance(found, dict) and found.get("format", FORMAT) != FORMAT:
            raise TooNew(f"format {found['format']} of a bundle")
        bundle = parse_response(found, Bundle)
        if match_path(bundle.match) != match_path(match):
            raise Damaged("The server gave the bundle of another match.")
        checked = verify_bundle(bundle, trusted)
        last_signed = self._vault.last_signed(self.id, bundle.match.lower())
        if last_signed and last_signed.digest != sha256(bundle.entries[0].leaf).hexdigest():
            raise Damaged(
                "The bundle is not for the sealed match that you joined: its first event differs "
                "from the one that you signed."
            )
        return checked
