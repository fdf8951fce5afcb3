"""The authorization code flow with PKCE, by which the web pages get an ID token.

The server keeps nothing between the two steps. The state, the nonce and the PKCE verifier are all
derived from one secret, which the browser holds in a cookie.
"""

import hashlib
import hmac
from base64 import urlsafe_b64encode
from typing import NamedTuple
from urllib.parse import urlencode

from api.oidc.errors import provider_unavailable, sign_in_failed
from api.oidc.id_token import IdToken
from api.oidc.providers import Provider, Providers
from ceelo_es import system


class CodeFlow(NamedTuple):
    provider: Provider
    secret: str
    redirect_uri: str

    @classmethod
    def start(cls, provider: Provider, redirect_uri: str) -> "CodeFlow":
        return cls(provider, _base64url(system.random_bytes(32)), redirect_uri)

    @classmethod
    def resume(
        cls, providers: Providers, secret: str | None, redirect_uri: str, state: str
    ) -> "CodeFlow":
        """Finds the flow that made this state. Each provider's state differs for one secret."""
        if not secret:
            raise sign_in_failed("This browser has no sign-in in progress, or it took too long.")
        for provider in providers:
            flow = cls(provider, secret, redirect_uri)
            if hmac.compare_digest(flow._derive("state").encode(), state.encode()):
                return flow
        raise sign_in_failed("The state is not that of this browser's latest sign-in.")

    async def authorization_url(self) -> str:
        config = self.provider.config
        endpoint = (await self.provider.discover()).authorization_endpoint
        if endpoint is None:
            cause = "The discovery document has no authorization_endpoint."
            raise provider_unavailable(config, cause)
        challenge = hashlib.sha256(self._derive("verifier").encode()).digest()
        parameters = {
            "response_type": "code",
            "client_id": config.page_client_id,
            "redirect_uri": self.redirect_uri,
            "scope": "openid",
            "state": self._derive("state"),
            "nonce": self._derive("nonce"),
            "code_challenge": _base64url(challenge),
            "code_challenge_method": "S256",
        }
        return f"{endpoint}{'&' if '?' in endpoint else '?'}{urlencode(parameters)}"

    async def finish(self, code: str, issuer: str | None) -> str:
        """Returns the verified ID token. `issuer` is the redirect's `iss`, from RFC 9207."""
        provider, config = self.provider, self.provider.config
        if issuer not in (None, config.issuer):
            raise sign_in_failed("The code is from another issuer than the one that was asked.")
        verifier = self._derive("verifier")
        id_token = await provider.exchange_code(
            {"code": code, "redirect_uri": self.redirect_uri, "code_verifier": verifier}
        )
        await provider.verify(IdToken(id_token), (config.page_client_id,), self._derive("nonce"))
        return id_token

    def _derive(self, purpose: str) -> str:
        message = f"{purpose}|{self.provider.config.issuer}"
        return _base64url(hmac.digest(self.secret.encode(), message.encode(), "sha256"))


def _base64url(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")
