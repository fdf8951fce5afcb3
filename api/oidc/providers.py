"""The identity providers that a server trusts. Every coroutine here runs on the event loop."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from api.oidc import endpoints
from api.oidc.cache import MetadataCache
from api.oidc.config import GOOGLE, ProviderConfig
from api.oidc.errors import invalid_id_token
from api.oidc.id_token import IdToken
from api.oidc.waiting import Waiters, run_on_new_thread
from ceelo_es import limits

# Google writes its issuer in two ways, and both must lead to the same player.
_ISSUER_ALIASES = {"accounts.google.com": GOOGLE}


class ProviderAccount(NamedTuple):
    """A person's account at a provider."""

    issuer: str
    subject: str


class Provider:
    """One provider. It shares no thread or queue with another, so it can delay only its users."""

    def __init__(self, config: ProviderConfig) -> None:
        self.config = config
        self._cache = MetadataCache(config.issuer)
        self._fetch_waiters, self._exchange_waiters = Waiters(config), Waiters(config)
        self._exchange_threads = asyncio.Semaphore(limits.PROVIDER_EXCHANGES)

    async def verify(self, token: IdToken, client_ids: tuple[str, ...], nonce: str | None) -> str:
        """Returns the token's subject."""
        if _ISSUER_ALIASES.get(token.issuer, token.issuer) != self.config.issuer:
            raise invalid_id_token("is from another issuer than the one that was asked")
        if not await self._has_signed(token):
            raise invalid_id_token("has a signature that none of its issuer's keys made")
        return token.check_claims(client_ids, nonce)

    async def discover(self) -> endpoints.Discovery:
        if cached := self._cache.get():
            return cached.discovery
        async with self._fetch_waiters.bounded():
            return (await self._cache.fetch()).discovery

    async def exchange_code(self, grant: Mapping[str, str]) -> str:
        exchange = partial(endpoints.exchange_code, self.config, await self.discover(), grant)
        async with self._exchange_waiters.bounded():
            await self._exchange_threads.acquire()
            # A thread counts until it ends, even if its request has stopped waiting.
            running = run_on_new_thread(exchange)
            running.add_done_callback(self._end_exchange)
            return await asyncio.shield(running)

    def _end_exchange(self, finished: asyncio.Future[str]) -> None:
        self._exchange_threads.release()
        finished.exception()  # Otherwise asyncio logs an error that no request waited for.

    async def _has_signed(self, token: IdToken) -> bool:
        if cached := self._cache.get():
            if token.is_signed_by(cached.keys):
                return True
            if token.key_id and any(key.kid == token.key_id for key in cached.keys):
                return False
        async with self._fetch_waiters.bounded():
            # The key may be new. Only a fetch that starts after now can prove that it is not.
            if self._cache.is_requesting and token.is_signed_by((await self._cache.fetch()).keys):
                return True
            return token.is_signed_by((await self._cache.fetch()).keys)


class Providers:
    """Nothing is fetched until the first sign-in, so no provider can delay the server's start."""

    def __init__(self, configs: Iterable[ProviderConfig]) -> None:
        self._by_issuer = {config.issuer: Provider(config) for config in configs}

    def __iter__(self) -> Iterator[Provider]:
        return iter(self._by_issuer.values())

    def get(self, issuer: str) -> Provider | None:
        return self._by_issuer.get(_ISSUER_ALIASES.get(issuer, issuer))

    async def verify(self, id_token: str, nonce: str | None = None) -> ProviderAccount:
        """Returns whom an ID token identifies. The nonce is compared only if one is given.

        Raises `invalid_id_token`, or `provider_unavailable` if the keys cannot be fetched.
        """
        if not self._by_issuer:
            raise invalid_id_token("cannot be used, as this server trusts no identity provider")
        token = IdToken(id_token)
        if (provider := self.get(token.issuer)) is None:
            raise invalid_id_token("is from an issuer that this server does not trust")
        config = provider.config
        subject = await provider.verify(token, config.client_ids, nonce)
        return ProviderAccount(config.issuer, subject)
