"""Caches a provider's discovery document and keys. Only the event loop uses the cache."""

import asyncio
import logging
from functools import partial
from typing import NamedTuple

from joserfc.jwk import Key

from api.oidc import endpoints
from api.oidc.waiting import run_on_new_thread
from ceelo_es import limits, system
from ceelo_es.domain.times import SECOND
from ceelo_es.errors import Unusable

_log = logging.getLogger("ceelo")


class Metadata(NamedTuple):
    discovery: endpoints.Discovery
    discovered_at: int
    keys: tuple[Key, ...]
    keys_fetched_at: int


class MetadataCache:
    """Runs one fetch at a time, with a pause between two, however many requests ask for one."""

    def __init__(self, issuer: str) -> None:
        self._issuer = issuer
        self._metadata: Metadata | None = None
        # The task returns its failure, because a background refresh has nobody to catch it.
        self._fetch: asyncio.Task[Metadata | str] | None = None
        self._is_requesting = False
        self._next_fetch_at = 0.0  # This is in the event loop's time.
        self._is_failing = False

    @property
    def is_requesting(self) -> bool:
        """Whether a fetch has already sent its request, so its result may miss the newest key."""
        return self._is_requesting

    def get(self) -> Metadata | None:
        """Returns the cached value if it is usable, and refreshes an old one in the background."""
        cached = self._metadata
        if cached is None or _age_seconds(cached.keys_fetched_at) > limits.PROVIDER_STALE_SECONDS:
            return None
        if _needs_discovery(cached):
            self._start_fetch()
        return cached

    async def fetch(self) -> Metadata:
        """Waits for the fetch that is in progress, or else for a new one."""
        result = await asyncio.shield(self._start_fetch())
        if isinstance(result, str):
            raise Unusable(result)
        return result

    def _start_fetch(self) -> asyncio.Task[Metadata | str]:
        if self._fetch is None or self._fetch.done():
            self._fetch = asyncio.create_task(self._fetch_after_pause())
        return self._fetch

    async def _fetch_after_pause(self) -> Metadata | str:
        loop = asyncio.get_running_loop()
        await asyncio.sleep(max(0, self._next_fetch_at - loop.time()))
        self._next_fetch_at = loop.time() + limits.PROVIDER_REFETCH_SECONDS
        self._is_requesting = True
        try:
            download = partial(_download, self._issuer, self._metadata)
            self._metadata = await run_on_new_thread(download)
        except Unusable as error:
            if not self._is_failing:
                _log.warning("the identity provider %s is failing: %s", self._issuer, error.detail)
            self._is_failing = True
            return error.detail
        finally:
            self._is_requesting = False
        self._is_failing = False
        return self._metadata


def _download(issuer: str, cached: Metadata | None) -> Metadata:
    now = system.now_micros()
    if cached is None or _needs_discovery(cached):
        discovery = endpoints.fetch_discovery(issuer)
        return Metadata(discovery, now, endpoints.fetch_keys(discovery), now)
    return cached._replace(keys=endpoints.fetch_keys(cached.discovery), keys_fetched_at=now)


def _needs_discovery(cached: Metadata) -> bool:
    return _age_seconds(cached.discovered_at) > limits.PROVIDER_REFRESH_SECONDS


def _age_seconds(micros: int) -> float:
    """A clock that was set back must not keep a withdrawn key in use, so both directions count."""
    return abs(system.now_micros() - micros) / SECOND
