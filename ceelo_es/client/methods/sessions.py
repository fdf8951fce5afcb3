"""Signing in, and a player's sessions and linked identities."""

from typing import Self

from ceelo_es.client.methods.base import BaseClient, path_of
from ceelo_es.client.responses import Identity, Session, parse_response


class SessionMethods(BaseClient):
    def sign_in(
        self,
        id_token: str,
        name: str | None = None,
        *,
        code: str | None = None,
        device: str | None = None,
        nonce: str | None = None,
        key: str | None = None,
    ) -> Self:
        """Exchanges an identity provider's ID token, and returns a client with a new session.

        `name` and `code` are needed only if the identity has no player yet. If you give the
        `nonce` that your app sent to the provider, the ID token must contain it.
        """
        body = {"id_token": id_token, "name": name, "code": code, "device": device, "nonce": nonce}
        return self._with_token(self.post("/v1/sessions", body, key=key)["token"])

    def sessions(self) -> list[Session]:
        return list(self._list(Session, "/v1/me/sessions"))

    def new_session(self, device: str | None = None, *, key: str | None = None) -> Self:
        """Returns a client of the same player, whose `token` is for another device."""
        return self._with_token(self.post("/v1/me/sessions", {"device": device}, key=key)["token"])

    def revoke(self, session: Session | str, *, key: str | None = None) -> None:
        """Ends one of your sessions, which may be this client's own."""
        self.post(path_of("me/sessions", session, "/revocation"), key=key)

    def replace_token(self, *, unlink: bool = False, key: str | None = None) -> Self:
        """Ends all your sessions, and returns a client with a new one.

        After a theft, pass `unlink` to remove your identities too. The thief may have linked one.
        """
        response = self.post(self._own_path("/token"), {"unlink": unlink}, key=key)
        return self._with_token(response["token"])

    def identities(self) -> list[Identity]:
        return list(self._list(Identity, "/v1/me/identities"))

    def link(self, id_token: str, *, nonce: str | None = None, key: str | None = None) -> Identity:
        """Lets the identity in this ID token sign in as you."""
        body = {"id_token": id_token, "nonce": nonce}
        return parse_response(self.post("/v1/me/identities", body, key=key), Identity)

    def unlink(self, identity: Identity | str, *, key: str | None = None) -> None:
        """Stops an identity from signing in as you. The sessions that it started stay."""
        self.post(path_of("me/identities", identity, "/removal"), key=key)
