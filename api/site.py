"""The settings of one server process, and its parts wired together."""

from dataclasses import dataclass

from flask import current_app

from api.rate_limits import RateLimits
from api.streams import Hub
from ceelo_es.service.service import Service
from ceelo_es.store.location import Location
from projections.follower import Follower
from projections.notary import Notary


@dataclass(frozen=True)
class Settings:
    location: Location
    starting_cash: int = 10_000
    top_up: int = 1_000
    rate_limit: int = 1_200
    cors_origins: tuple[str, ...] = ()
    public_url: str | None = None
    trusted_proxies: int = 0


class Site:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.service = Service.open(settings.location)
        self.store = self.service.store
        self.follower = Follower(self.store)
        self.notary = Notary(self.follower, self.service.keys.signer)
        self.hub = Hub(self.service)
        self.rate_limits = RateLimits(settings.rate_limit)

    def close(self) -> None:
        self.follower.db.close()
        self.store.close()


def current_site() -> Site:
    site: Site = current_app._get_current_object().extensions["ceelo"]  # type: ignore[attr-defined]
    return site
