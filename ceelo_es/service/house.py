"""What the operator has set: what the house gives, and how much one caller may ask of it."""

from typing import NamedTuple

from ceelo_es.desk.configuration import DEFAULTS, ServerConfigured
from ceelo_es.service.allowances import Allowance, Tab


class House(NamedTuple):
    starting_cash: int = DEFAULTS.starting_cash
    top_up: int = DEFAULTS.top_up
    registrations: Allowance | None = None
    hosting: Tab | None = None  # the events that each host's tables have written
    join_code: str | None = None

    @property
    def configured(self) -> ServerConfigured:
        return ServerConfigured(self.starting_cash, self.top_up)
