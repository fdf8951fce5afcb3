"""The settings of one server process, and its parts wired together."""

from dataclasses import dataclass, field

from api.feed.history import History
from api.feed.news import News
from api.http.rate_limits import RateLimits
from api.http.streams import Hub
from ceelo_es import limits
from ceelo_es.desk.configuration import DEFAULTS
from ceelo_es.proof.policy import Policy
from ceelo_es.reactors.clock import Clock
from ceelo_es.reactors.meter import Meter
from ceelo_es.reactors.notary import Notary
from ceelo_es.reactors.organiser import Organiser
from ceelo_es.reactors.reactor import Reactor
from ceelo_es.reactors.witnesses import Witnesses
from ceelo_es.service.house import House
from ceelo_es.service.replay import Replays
from ceelo_es.service.service import Service
from ceelo_es.store.location import Location
from projections.registry import check_room, followers_of


@dataclass(frozen=True)
class Settings:
    location: Location
    starting_cash: int = DEFAULTS.starting_cash
    top_up: int = DEFAULTS.top_up
    rate_limit: int = limits.REQUESTS_PER_MINUTE
    cors_origins: tuple[str, ...] = ()
    public_url: str | None = None
    trusted_proxies: int = 0
    join_code: str | None = field(default=None, repr=False)
    policy: Policy = field(default_factory=Policy)


class Wiring:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.rate_limits = RateLimits(settings.rate_limit)
        registrations, hosting = self.rate_limits.registrations, self.rate_limits.hosting
        house = House(
            settings.starting_cash, settings.top_up, registrations, hosting, settings.join_code
        )
        check_room(settings.location)
        self.service = Service.open(settings.location, house)
        self.service.record_configuration()
        self.store = self.service.store
        self.followers = followers_of(self.store)
        self.replays = Replays(self.store)
        self.hub = Hub(self.service)
        self.feeds = History(self.followers)
        self.news = News(self.followers)
        self.clock = Clock(self.service, self.followers)
        self.organiser = Organiser(self.service, self.followers)
        self.notary = Notary(self.followers, self.service.keys.signer)
        self.witnesses = Witnesses(self.store, self.notary, settings.policy)
        self.reactors: list[Reactor] = [self.clock, self.organiser, self.notary]
        self.reactors += self.witnesses.couriers
        if hosting:
            self.reactors.append(Meter(self.store, hosting))

    def close(self) -> None:
        self.followers.close()
        self.store.close()
