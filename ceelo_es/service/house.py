"""What the operator has set: what the house gives, and how much one caller may ask of it."""

from typing import NamedTuple

from ceelo_es.service.allowances import Allowance, Tab


class House(NamedTuple):
    starting_cash: int = 10_000
    top_up: int = 1_000
    registrations: Allowance | None = None
    hosting: Tab | None = None  # the events that each host's tables have written
