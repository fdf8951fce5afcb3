"""The client of one caller: a player, a club, a club's member, staff or an anonymous reader."""

import copy
import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import msgspec

from ceelo_es import limits
from ceelo_es.client import signatures
from ceelo_es.client.feed import Bookmark, Pages, Position, long_poll_pages, socket_pages
from ceelo_es.client.match_tracker import MatchTracker, false_table
from ceelo_es.client.responses import (
    Deletion,
    FeedPage,
    Match,
    Session,
    Tournament,
    Wallet,
    parse_response,
)
from ceelo_es.client.transport import Refused, Transport, new_secret
from ceelo_es.client.vault import Vault
from ceelo_es.domain.games.listing import Game
from ceelo_es.domain.games.table import READY, REVEAL, ROLL
from ceelo_es.domain.match import state
from ceelo_es.domain.match.sealed import BAD_SIGNATURE
from ceelo_es.errors import Damaged, TooNew, Unusable
from ceelo_es.proof.formats import FORMAT, Bundle
from ceelo_es.proof.verify import verify_bundle
from ceelo_es.tlog.policy_file import resolve_policy

_is_plain = re.compile(r"[\w.-]+", re.ASCII).fullmatch


class Client:
    """A synchronous client, which threads may share.

    Every command has an idempotency key and is retried until the server responds. After `patience`
    seconds of failures, the client raises Unreachable. If the server refuses a request, it raises
    Refused. The `vault` file stores the secret for sealed matches, and what the player has signed.
    """

    def __init__(
        self,
        url: str,
        token: str | None = None,
        *,
        patience: float = 90,
        vault: str | PathLike[str] | None = None,
    ) -> None:
        self.token = None if token is None else _require_plain(token.strip(), "a token")
        self._transport = Transport(url, patience)
        self._member: str | None = None
        self._vault = Vault(None if vault is None else Path(vault))
        self._tracker = MatchTracker()

    def close(self) -> None:
        """Closes the connections, which the clients from `register` and `member` share."""
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Identity and wallet.

    @property
    def id(self) -> str:
        """The id of the player or the club. It is empty if the client has no token."""
        return self._member or (self.token or "").partition(".")[0]

    def register(self, name: str, code: str | None = None) -> Self:
        """Registers a player, and returns a client that has their `token`.

        A club's client registers a member. `code` is the server's join code, if it has one.
        """
        body = {"name": name, "code": code} if code else {"name": name}
        return self._with_token(self.post("/v1/players", body)["token"])

    def sign_in(
        self,
        id_token: str,
        name: str | None = None,
        *,
        code: str | None = None,
        device: str | None = None,
    ) -> Self:
        """Exchanges an identity provider's ID token, and returns a client with a new session.

        `name` and `code` are needed only if the identity has no player yet.
        """
        body = {"id_token": id_token, "name": name, "code": code, "device": device}
        return self._with_token(self.post("/v1/sessions", body)["token"])

    def member(self, id: str) -> Self:
        """Returns a club's client that acts and reads as one of the club's members."""
        member = copy.copy(self)
        member._member = _require_plain(id, "an id").lower()
        return member

    def me(self) -> Wallet:
        return parse_response(self.get("/v1/me"), Wallet)

    def rename(self, name: str) -> None:
        self.post(self._own_path("/name"), {"name": name})

    def link(self, id_token: str) -> None:
        """Lets the identity in this ID token sign in as you."""
        self.post("/v1/me/identities", {"id_token": id_token})

    def sessions(self) -> list[Session]:
        return [parse_response(row, Session) for row in self.items("/v1/me/sessions")]

    def new_session(self, device: str | None = None) -> Self:
        """Returns a client of the same player, whose `token` is for another device."""
        return self._with_token(self.post("/v1/me/sessions", {"device": device})["token"])

    def revoke(self, session: Session | str) -> None:
        id = session.id if isinstance(session, Session) else session
        self.post(f"/v1/me/sessions/{quote(id, safe='')}/revocation")

    def export(self) -> dict[str, Any]:
        """Returns all that the server holds about you."""
        return parse_response(self.get(self._own_path("/export")), dict)

    def delete_account(self) -> Deletion:
        """Deletes your account. This cannot be undone."""
        return parse_response(self.post(self._own_path("/deletion")), Deletion)

    def pay(self, to: str, amount: int, memo: str | None = None, *, key: str | None = None) -> str:
        """Sends cash to another player, and returns the id of the ledger's row.

        To repeat a payment that raised Unreachable, pass that error's `key`.
        """
        body = {"to": to, "amount": amount, "memo": memo}
        return str(self.post("/v1/transfers", body, key=key)["id"])

    def block(self, player: str) -> None:
        """Stops another player from paying you, inviting you, or joining what you host."""
        self.post("/v1/me/blocks", {"player": player, "blocked": True})

    def unblock(self, player: str) -> None:
        self.post("/v1/me/blocks", {"player": player, "blocked": False})

    def blocks(self) -> list[str]:
        """Returns the ids of the players whom you block."""
        return [row["player"] for row in self.items("/v1/me/blocks")]

    def games(self) -> dict[str, Game]:
        """Returns the server's games by name, with their moves, options and presets."""
        listed = msgspec.convert(self.get("/v1/games")["items"], list[Game])
        return {game.name: game for game in listed}

    # Playing. Each method returns the match as the command left it, and generates any seed.

    def create(self, rules: str, **options: Any) -> Match:
        body = {"rules": rules, "seed": new_secret(), **options}
        match = self._match_command("/v1/matches", body)
        if options.get("sealed") and not match.sealed:
            raise false_table(f"the match {match.id} that the server opened is not sealed.")
        return match

    def quick_match(self, rules: str, **options: Any) -> Match:
        body = {"rules": rules, "seed": new_secret(), **options}
        return self._match_command("/v1/quick-match", body)

    def join(self, match: Match | str, invite: str | None = None) -> Match:
        seen = match if isinstance(match, Match) else self.match(match, invite)
        body = {**self._seat_fields(seen, invite), "invite": invite}
        return self._match_command(_match_path(match, "/join"), body)

    def start(self, match: Match | str) -> Match:
        """Starts the match. If `match` is an outdated state, the refusal is `stale_version`."""
        seen = match if isinstance(match, Match) else self.match(match)
        body = self._seat_fields(seen)
        return self._match_command(_match_path(match, "/start"), body, if_match=seen.version)

    def move(self, match: Match, amount: int | None = None) -> Match:
        """Takes the turn that `match` shows: a roll until a result, a bet, `ready` or a reveal.

        A bet is of `amount`, or of the minimum by default. The move is never made in a later round
        than the one in `match`.
        """
        action, minimum = (match.turn.action, match.turn.min) if match.turn else (ROLL, None)
        amount = minimum if amount is None else amount
        if isinstance(amount, float) and amount.is_integer():
            amount = int(amount)  # The server reads 5.0 as 5, so the signature must cover 5.
        body = {ROLL: {"until": "result"}, READY: {}, REVEAL: {}}.get(action, {"amount": amount})
        if match.sealed and action != ROLL:
            state_now = self._verified_state(match)
            body |= signatures.for_move(
                self._vault, self.id, state_now, match.round, action, amount
            )
        in_round = {"round": match.round} if match.round else {}
        return self._match_command(_match_path(match, f"/{action}"), in_round | body)

    def decline(self, invitation: Match | Tournament) -> None:
        """Gives up the seat or the place that is kept for you as a guest."""
        if isinstance(invitation, Match):
            self.post(_match_path(invitation, "/decline"))
        else:
            self.post(_tournament_path(invitation, "/decline"))

    def leave(self, match: Match | str) -> Match:
        return self._match_command(_match_path(match, "/leave"), {})

    def rematch(self, match: Match | str) -> Match:
        try:
            return self._match_command(_match_path(match, "/rematch"), {"seed": new_secret()})
        except Refused as refusal:
            if refusal.code != BAD_SIGNATURE or "match" not in refusal.problem:
                raise
            # The rematch is already open, and it is sealed.
            opened = self.match(refusal.problem["match"])
        # The buy-in of `ny` is lower if the match had an empty seat.
        ended = match if isinstance(match, Match) else self.match(match)
        if not opened.sealed or opened.options["buy_in"] > ended.options["buy_in"]:
            raise false_table(
                f"the rematch {opened.id} does not have the same options as this match."
            )
        return self.join(opened)

    # Tournaments. Take your seat in each of your matches with `join`.

    def host(self, title: str, **options: Any) -> Tournament:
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

    def tournaments(self, **filters: Any) -> Iterator[Tournament]:
        """Yields the filtered tournaments, newest first: `tournaments(status="open")`."""
        return (parse_response(row, Tournament) for row in self.items("/v1/tournaments", **filters))

    # Reading.

    def match(self, match: Match | str, invite: str | None = None) -> Match:
        return parse_response(self.get(_match_path(match), invite=invite), Match)

    def matches(self, **filters: Any) -> Iterator[Match]:
        """Yields the filtered matches, newest first: `matches(turn="me")`."""
        return (parse_response(row, Match) for row in self.items("/v1/matches", **filters))

    def feed(
        self,
        after: int | None = None,
        *,
        log: str | None = None,
        bookmark: str | PathLike[str] | None = None,
        socket: bool = False,
    ) -> Pages:
        """Yields pages of events forever. Each event comes once and in order, across restarts.

        The feed starts at this call, or from the `after` and `log` of an earlier page. The
        `bookmark` file stores your position, and overrides those once it exists. If your program
        crashes, the page that it was handling is delivered again.

        If the server has since been restored from a backup, the refusal is `history_changed`.
        """
        if socket and self._member:
            raise Unusable(
                "A club's socket carries the feed of all its members. To follow one member, use "
                "long polling."
            )
        bookmark_file = None if bookmark is None else Bookmark(Path(bookmark), self.id)
        if bookmark_file and (saved := bookmark_file.read()):
            after, log = saved
        if after is None or log is None:
            now = parse_response(self.get("/v1/me/feed", log=log), FeedPage)
            after, log = now.after if after is None else after, now.log
        position = Position(after, log)
        if socket:
            pages = socket_pages(self._transport, self.token, position)
        else:
            pages = long_poll_pages(self.get, position)
        if bookmark_file is None:
            return pages
        bookmark_file.write(position)
        return bookmark_file.track(pages)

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
        found = self.get(_match_path(match, "/bundle"), invite=invite, witnessed=witnessed)
        if isinstance(found, dict) and found.get("format", FORMAT) != FORMAT:
            raise TooNew(f"format {found['format']} of a bundle")
        bundle = parse_response(found, Bundle)
        if _match_path(bundle.match) != _match_path(match):
            raise Damaged("The server gave the bundle of another match.")
        checked = verify_bundle(bundle, trusted)
        last_signed = self._vault.last_signed(self.id, bundle.match.lower())
        if last_signed and last_signed.digest != sha256(bundle.entries[0].leaf).hexdigest():
            raise Damaged(
                "The bundle is not for the sealed match that you joined: its first event differs "
                "from the one that you signed."
            )
        return checked

    # Any route, as plain JSON.

    def get(self, path: str, /, **query: Any) -> Any:
        """Returns the parsed JSON response, or its text if the response is not JSON."""
        return self._transport.get(_require_path(path), self._headers(), query)

    def items(self, path: str, /, **query: Any) -> Iterator[dict[str, Any]]:
        """Yields every row of a paginated list."""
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
        return self._transport.post(
            _require_path(path), self._headers() | version, dict(body or {}), key
        )

    def _own_path(self, suffix: str) -> str:
        """With no token, `me` raises the refusal that says so."""
        return f"/v1/players/{self.id or self.me().id}{suffix}"

    def _with_token(self, token: str) -> Self:
        other = copy.copy(self)
        other.token, other._member = token, None
        return other

    def _match_command(
        self, path: str, body: Mapping[str, Any], if_match: int | None = None
    ) -> Match:
        return parse_response(self.post(path, body, if_match=if_match)["match"], Match)

    def _seat_fields(self, seen: Match, invite: str | None = None) -> dict[str, Any]:
        """Returns the fields for taking a seat: a new seed, and at a sealed table its seal."""
        seed = new_secret()
        if not seen.sealed:
            return {"seed": seed}
        state_now = self._verified_state(seen, invite)
        return {"seed": seed, **signatures.for_sitting(self._vault, self.id, state_now, seed)}

    def _verified_state(self, seen: Match, invite: str | None = None) -> state.Match:
        """Rebuilds a sealed match from its verified events, and checks `seen` against it."""
        path, query = _match_path(seen, "/events"), {"invite": invite, "limit": limits.PAGE_ROWS}
        return self._tracker.verified_state(
            seen, lambda after: self.items(path, after=after, **query)
        )

    def _headers(self) -> dict[str, str]:
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return headers | ({"Ceelo-Player": self._member} if self._member else {})


def _match_path(match: Match | str, suffix: str = "") -> str:
    id = match.id if isinstance(match, Match) else match
    return f"/v1/matches/{quote(id.lower(), safe='')}{suffix}"


def _tournament_path(tournament: Tournament | str, suffix: str = "") -> str:
    id = tournament.id if isinstance(tournament, Tournament) else tournament
    return f"/v1/tournaments/{quote(id.lower(), safe='')}{suffix}"


def _require_path(path: str) -> str:
    """Refuses a full URL, which would send the token to another site."""
    if not path.startswith("/") or path.startswith("//"):
        raise Unusable("The path must begin with one slash, as in /v1/me.")
    return path


def _require_plain(text: str, what: str) -> str:
    if not _is_plain(text):
        raise Unusable(f"That is not {what}: it may have only letters, digits, `.`, `_` and `-`.")
    return text
