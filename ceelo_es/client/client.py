"""One caller's way to a server: a player, a club, a club's member, staff or nobody."""

import copy
import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from ceelo_es import limits
from ceelo_es.client import signatures
from ceelo_es.client.feed import Bookmark, Pages, by_long_poll, by_socket
from ceelo_es.client.match_tracker import Following, false_table
from ceelo_es.client.replies import FeedPage, Match, Tournament, Wallet, typed
from ceelo_es.client.transport import Refused, Transport, fresh_secret
from ceelo_es.client.vault import Vault
from ceelo_es.domain.games.table import REVEAL, ROLL
from ceelo_es.domain.match import state
from ceelo_es.domain.match.sealed import BAD_SIGNATURE
from ceelo_es.errors import Damaged, TooNew, Unusable
from ceelo_es.proof.formats import FORMAT, Bundle
from ceelo_es.proof.verify import verify_bundle
from ceelo_es.tlog.policy_file import resolve_policy

_is_plain = re.compile(r"[\w.-]+", re.ASCII).fullmatch


class Client:
    """Every command has an idempotency key, and is sent again until it is answered.

    After `patience` seconds of that it raises Unreachable. A refusal raises Refused. Threads may
    share a client. The file `vault` keeps the secret for sealed matches, and what was signed.
    """

    def __init__(
        self,
        url: str,
        token: str | None = None,
        *,
        patience: float = 90,
        vault: str | PathLike[str] | None = None,
    ) -> None:
        self.token = None if token is None else _plain(token.strip(), "a token")
        self._transport = Transport(url, patience)
        self._member: str | None = None
        self._vault = Vault(None if vault is None else Path(vault))
        self._following = Following()

    def close(self) -> None:
        """Closes its connections, which those that `register` and `member` gave share."""
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Who.

    @property
    def id(self) -> str:
        """The player's or the club's; empty with no token."""
        return self._member or (self.token or "").partition(".")[0]

    def register(self, name: str, code: str | None = None) -> Self:
        """The client of a new player, with their `token`. A club's gives a member.

        `code` is the server's join code, if it has one.
        """
        body = {"name": name, "code": code} if code else {"name": name}
        registered = copy.copy(self)
        registered.token = self.post("/v1/players", body)["token"]
        registered._member = None
        return registered

    def member(self, id: str) -> Self:
        """A club's client, acting and reading as one of its members."""
        acting = copy.copy(self)
        acting._member = _plain(id, "an id").lower()
        return acting

    def me(self) -> Wallet:
        return typed(self.get("/v1/me"), Wallet)

    def pay(self, to: str, amount: int, memo: str | None = None) -> str:
        """Gives the id of the ledger's row."""
        return str(self.post("/v1/transfers", {"to": to, "amount": amount, "memo": memo})["id"])

    # Playing. Each gives the match as the command left it, and makes a fresh seed if it takes one.

    def create(self, rules: str, **options: Any) -> Match:
        match = self._played("/v1/matches", {"rules": rules, "seed": fresh_secret(), **options})
        if options.get("sealed") and not match.sealed:
            raise false_table(f"the match {match.id} that it opened is not sealed.")
        return match

    def quick_match(self, rules: str, **options: Any) -> Match:
        return self._played("/v1/quick-match", {"rules": rules, "seed": fresh_secret(), **options})

    def join(self, match: Match | str, invite: str | None = None) -> Match:
        seen = match if isinstance(match, Match) else self.match(match, invite)
        return self._played(
            _path(match, "/join"), {**self._sitting(seen, invite), "invite": invite}
        )

    def start(self, match: Match | str) -> Match:
        """Given a state, it is refused as `stale_version` if the seats have changed since."""
        seen = match if isinstance(match, Match) else self.match(match)
        return self._played(_path(match, "/start"), self._sitting(seen), seen.version)

    def move(self, match: Match, amount: int | None = None) -> Match:
        """Takes the turn that this state shows: a roll to a result, a reveal, or a bet of `amount`.

        With no amount it bets the least. A move is never made in a later round than the state's.
        """
        action, least = (match.turn.action, match.turn.min) if match.turn else (ROLL, None)
        amount = least if amount is None else amount
        if isinstance(amount, float) and amount.is_integer():
            amount = int(amount)  # as the server takes it, and so as it must be signed
        body = {ROLL: {"until": "result"}, REVEAL: {}}.get(action, {"amount": amount})
        if match.sealed and action != ROLL:
            now = self._as_its_events_give(match)
            body |= signatures.for_move(self._vault, self.id, now, match.round, action, amount)
        return self._played(_path(match, f"/{action}"), {"round": match.round or None, **body})

    def leave(self, match: Match | str) -> Match:
        return self._played(_path(match, "/leave"), {})

    def rematch(self, match: Match | str) -> Match:
        try:
            return self._played(_path(match, "/rematch"), {"seed": fresh_secret()})
        except Refused as refusal:
            if refusal.code != BAD_SIGNATURE or "match" not in refusal.problem:
                raise
            opened = self.match(refusal.problem["match"])  # it is open already, and sealed
        ended = match if isinstance(match, Match) else self.match(match)
        if not opened.sealed or opened.options["buy_in"] != ended.options["buy_in"]:
            raise false_table(f"the rematch {opened.id} is not on the terms of this match.")
        return self.join(opened)

    # Tournaments. Sit down at each of your matches with `join`.

    def host(self, title: str, **options: Any) -> Tournament:
        return typed(self.post("/v1/tournaments", {"title": title, **options}), Tournament)

    def enter(self, tournament: Tournament | str) -> Tournament:
        return typed(self.post(_of(tournament, "/join"), {"seed": fresh_secret()}), Tournament)

    def draw(self, tournament: Tournament | str) -> Tournament:
        """Starts it, as its host."""
        return typed(self.post(_of(tournament, "/start"), {"seed": fresh_secret()}), Tournament)

    def withdraw(self, tournament: Tournament | str) -> Tournament:
        return typed(self.post(_of(tournament, "/leave")), Tournament)

    def tournament(self, tournament: Tournament | str) -> Tournament:
        return typed(self.get(_of(tournament)), Tournament)

    def tournaments(self, **filters: Any) -> Iterator[Tournament]:
        """Newest first, as in `tournaments(status="open")`."""
        return (typed(row, Tournament) for row in self.items("/v1/tournaments", **filters))

    # Reading.

    def match(self, match: Match | str, invite: str | None = None) -> Match:
        return typed(self.get(_path(match), invite=invite), Match)

    def matches(self, **filters: Any) -> Iterator[Match]:
        """Newest first, as in `matches(turn="me")`."""
        return (typed(row, Match) for row in self.items("/v1/matches", **filters))

    def feed(
        self,
        after: int | None = None,
        *,
        bookmark: str | PathLike[str] | None = None,
        socket: bool = False,
    ) -> Pages:
        """Pages of news, for ever: each event once and in order, across the server's restarts.

        It begins at this call, or past the position `after`. The file `bookmark` keeps how far you
        have come, and then says where to begin: after a crash, the page in hand comes again.
        """
        if socket and self._member:
            raise Unusable("A socket has its club's whole feed. Follow a member's by long poll.")
        kept = None if bookmark is None else Bookmark(Path(bookmark), self.id)
        if kept and (marked := kept.read()) is not None:
            after = marked
        if after is None:
            after = typed(self.get("/v1/me/feed"), FeedPage).after
        if socket:
            pages = by_socket(self._transport, self.token, after)
        else:
            pages = by_long_poll(self.get, after)
        if kept is None:
            return pages
        kept.write(after)
        return kept.keeping_up_with(pages)

    def verify(
        self,
        match: Match | str,
        key: str | None = None,
        invite: str | None = None,
        *,
        policy: str | PathLike[str] | None = None,
    ) -> list[str]:
        """Checks a match that has ended as `ceelo verify` does, and tells what was checked.

        Raises Damaged if a check fails. Give the log's `key` as you kept it, or it is fetched.
        With the file of a `policy` it waits for the witnesses, as long as its patience lasts.
        """
        file = None if policy is None else Path(policy)
        trusted = resolve_policy(key or (None if file else self.get("/v1/log/key")), file)
        witnessed = trusted.needs_witnesses or None
        found = self.get(_path(match, "/bundle"), invite=invite, witnessed=witnessed)
        if isinstance(found, dict) and found.get("format", FORMAT) != FORMAT:
            raise TooNew(f"format {found['format']} of a bundle")
        bundle = typed(found, Bundle)
        if _path(bundle.match) != _path(match):
            raise Damaged("The server gave the bundle of another match.")
        checked = verify_bundle(bundle, trusted)
        sat = self._vault.last_signed(self.id, bundle.match.lower())
        if sat and sat.digest != sha256(bundle.entries[0].leaf).hexdigest():
            raise Damaged("The bundle is not of the sealed match at which you sat down.")
        return checked

    # Any route, as plain JSON.

    def get(self, path: str, /, **query: Any) -> Any:
        """A reply that is not JSON comes as text."""
        return self._transport.get(_own(path), self._headers(), query)

    def items(self, path: str, /, **query: Any) -> Iterator[dict[str, Any]]:
        """Every row of a list, a page at a time."""
        while True:
            page = self.get(path, **query)
            yield from page["items"]
            if not page["next"]:
                return
            query["cursor"] = page["next"]

    def post(
        self,
        path: str,
        body: Mapping[str, Any] | None = None,
        *,
        key: str | None = None,
        if_match: int | None = None,
    ) -> Any:
        version = {} if if_match is None else {"If-Match": f'"{if_match}"'}
        return self._transport.post(_own(path), self._headers() | version, dict(body or {}), key)

    def _played(self, path: str, body: Mapping[str, Any], if_match: int | None = None) -> Match:
        return typed(self.post(path, body, if_match=if_match)["match"], Match)

    def _sitting(self, seen: Match, invite: str | None = None) -> dict[str, Any]:
        seed = fresh_secret()
        if not seen.sealed:
            return {"seed": seed}
        now = self._as_its_events_give(seen, invite)
        return {"seed": seed, **signatures.for_sitting(self._vault, self.id, now, seed)}

    def _as_its_events_give(self, seen: Match, invite: str | None = None) -> state.Match:
        path, query = _path(seen, "/events"), {"invite": invite, "limit": limits.PAGE_ROWS}
        return self._following.match(seen, lambda after: self.items(path, after=after, **query))

    def _headers(self) -> dict[str, str]:
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return headers | ({"Ceelo-Player": self._member} if self._member else {})


def _path(match: Match | str, ending: str = "") -> str:
    id = match.id if isinstance(match, Match) else match
    return f"/v1/matches/{quote(id.lower(), safe='')}{ending}"


def _of(tournament: Tournament | str, ending: str = "") -> str:
    id = tournament.id if isinstance(tournament, Tournament) else tournament
    return f"/v1/tournaments/{quote(id.lower(), safe='')}{ending}"


def _own(path: str) -> str:
    """A whole URL would take the token to another site."""
    if not path.startswith("/") or path.startswith("//"):
        raise Unusable("A path begins with one slash, as in /v1/me.")
    return path


def _plain(text: str, what: str) -> str:
    if not _is_plain(text):
        raise Unusable(f"That is not {what}: it may have only letters, digits, `.`, `_` and `-`.")
    return text
