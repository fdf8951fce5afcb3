"""The settings of a server process, and the services that its routes and processes share."""

from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urlsplit

from api.oidc.config import ProviderConfig
from api.oidc.providers import Providers
from ceelo_es import limits
from ceelo_es.application.bus import Bus
from ceelo_es.application.house import House
from ceelo_es.application.processes.access_log import AccessLog
from ceelo_es.application.processes.clock import Clock
from ceelo_es.application.processes.eraser import Eraser
from ceelo_es.application.processes.event_quota import EventQuotaUpdater
from ceelo_es.application.processes.notary import Notary
from ceelo_es.application.processes.organiser import Organiser
from ceelo_es.application.processes.process import Process
from ceelo_es.application.processes.witnesses import Witnesses
from ceelo_es.application.rate_limits import RateLimits
from ceelo_es.application.reader import Reader
from ceelo_es.application.replay import Replays
from ceelo_es.domain.admin.configuration import DEFAULTS
from ceelo_es.domain.ids import derived_id
from ceelo_es.errors import Refusal
from ceelo_es.store.location import Location
from ceelo_es.tlog.policy import Policy
from projections.deadlines import ProjectedDeadlines
from projections.erasures import ProjectedErasures
from projections.registry import check_room, projection_runner
from projections.tournament_steps import ProjectedTournamentSteps
from projections.tree import ProjectedTree


@dataclass(frozen=True)
class Settings:
    location: Location
    starting_cash: int = DEFAULTS.starting_cash
    top_up: int = DEFAULTS.top_up
    payout_limit: int | None = None
    rate_limit: int = limits.REQUESTS_PER_MINUTE
    cors_origins: tuple[str, ...] = ()
    public_url: str | None = None
    trusted_proxies: int = 0
    join_code: str | None = field(default=None, repr=False)
    policy: Policy = field(default_factory=Policy)
    witness_interval: float = limits.WITNESS_INTERVAL_SECONDS
    connections: int | None = None
    oidc: tuple[ProviderConfig, ...] = ()
    registration: str = "open"  # With "oidc", nobody can register anonymously.

    @cached_property
    def public_path(self) -> str:
        """The path under which a proxy hosts the server, with no final slash. It may be empty."""
        return urlsplit(self.public_url or "").path

    @property
    def max_connections(self) -> int:
        default = limits.CONNECTIONS if self.rate_limit else limits.CONNECTIONS_WITH_NO_RATE_LIMIT
        return self.connections or default


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.rate_limits = RateLimits(settings.rate_limit)
        self.providers = Providers(settings.oidc)
        registrations, hosting = self.rate_limits.registrations, self.rate_limits.hosting
        house = House(
            settings.starting_cash,
            settings.top_up,
            registrations,
            hosting,
            settings.join_code,
            settings.registration == "oidc",
            settings.payout_limit,
            settings.cors_origins,
            tuple(f"{it.issuer}={client}" for it in settings.oidc for client in it.client_ids),
        )
        check_room(settings.location)
        self.bus = Bus.open(settings.location, house)
        self.bus.record_configuration()
        self.store = self.bus.store
        self.keyring = self.bus.keyring
        # A restore after a loss changes the origin, and nothing else does.
        self.log_id = derived_id(f"log|{self.keyring.origin}")
        self.reader = Reader(self.store)
        self.projections = projection_runner(self.store)
        self.replays = Replays(self.store)
        self.clock = Clock(self.bus, ProjectedDeadlines(self.projections))
        self.organiser = Organiser(self.bus, ProjectedTournamentSteps(self.projections))
        self.eraser = Eraser(self.bus, ProjectedErasures(self.projections))
        self.notary = Notary(self.store, ProjectedTree(self.projections), self.keyring)
        self.witnesses = Witnesses(
            self.store, self.notary, settings.policy, settings.witness_interval
        )
        self.access_log = AccessLog(self.store)
        self.processes: list[Process] = [self.clock, self.organiser, self.eraser, self.notary]
        self.processes += [self.access_log, *self.witnesses.clients]
        if hosting:
            self.processes.append(EventQuotaUpdater(self.store, hosting))

    def require_log(self, log_id: str | None) -> None:
        """Refuses a position that a client got from another history of the log."""
        if log_id not in (None, self.log_id):
            raise history_changed()

    def close(self) -> None:
        self.projections.close()
        self.store.close()


def history_changed() -> Refusal:
    return Refusal(
        "history_changed",
        "Your position is in another history: the server was restored from a backup, or is a "
        "different server. Events that you saw may be lost. Read the current state again, and "
        "start from a new position.",
    )
