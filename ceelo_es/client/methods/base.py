"""What every group of methods shares: the caller, the connections, and requests to any route."""

import copy
import re
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote

from ceelo_es.client.match_tracker import MatchTracker
from ceelo_es.client.responses import (
    Dispute,
    Identity,
    Match,
    Page,
    Session,
    Tournament,
    Wallet,
    parse_response,
)
from ceelo_es.client.transport import Transport
from ceelo_es.client.vault import Vault
from ceelo_es.errors import Unusable

_is_plain = re.compile(r"[\w.-]+", re.ASCII).fullmatch

T = TypeVar("T")
Resource = Match | Tournament | Dispute | Session | Identity


class BaseClient:
    def __init__(
        self,
        url: str,
        token: str | None = None,
        *,
        patience: float = 90,
        vault: str | PathLike[str] | None = None,
    ) -> None:
        # `Any` stands for None, so that a type checker accepts `register(name).token` as a string.
        self.token: str | Any = None if token is None else _require_plain(token.strip(), "a token")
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

    @property
    def id(self) -> str:
        """The id of the player or the club. It is empty if the client has no token."""
        return self._member or (self.token or "").partition(".")[0]

    def member(self, id: str) -> Self:
        """Returns a club's client that acts and reads as one of the club's members."""
        member = copy.copy(self)
        member._member = _require_plain(id, "an id").lower()
        return member

    def me(self) -> Wallet:
        return parse_response(self.get("/v1/me"), Wallet)

    def get(self, path: str, /, **query: Any) -> Any:
        """Returns the parsed JSON response, or its text if the response is not JSON."""
        return self._transport.get(_require_path(path), self._headers(), query)

    def items(self, path: str, /, **query: Any) -> Iterator[dict[str, Any]]:
        """Yields every row of a paginated list."""
        while True:
            page = parse_response(self.get(path, **query), Page)
            yield from page.items
            if not page.next:
                return
            query["cursor"] = page.next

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

    def _list(self, kind: type[T], path: str, /, **query: Any) -> Iterator[T]:
        return (parse_response(row, kind) for row in self.items(path, **query))

    def _own_path(self, suffix: str) -> str:
        """With no token, `me` raises the refusal that says so."""
        return f"/v1/players/{self.id or self.me().id}{suffix}"

    def _with_token(self, token: str) -> Self:
        other = copy.copy(self)
        other.token, other._member = token, None
        return other

    def _headers(self) -> dict[str, str]:
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return headers | ({"Ceelo-Player": self._member} if self._member else {})


def id_of(resource: Resource | str) -> str:
    return resource if isinstance(resource, str) else resource.id


def path_of(collection: str, resource: Resource | str, suffix: str = "") -> str:
    return f"/v1/{collection}/{quote(id_of(resource).lower(), safe='')}{suffix}"


def match_path(match: Match | str, suffix: str = "") -> str:
    return path_of("matches", match, suffix)


def require_state(resource: Resource | str, method: str) -> None:
    """Refuses an id where a method must know the state that its caller saw."""
    if isinstance(resource, str):
        raise Unusable(f"`{method}` takes an object that the client returned, and not its id.")


def _require_path(path: str) -> str:
    """Refuses a full URL, which would send the token to another site."""
    if not path.startswith("/") or path.startswith("//"):
        raise Unusable("The path must begin with one slash, as in /v1/me.")
    return path


def _require_plain(text: str, what: str) -> str:
    if not _is_plain(text):
        raise Unusable(f"That is not {what}: it may have only letters, digits, `.`, `_` and `-`.")
    return text
