"""Builds the stores that growth is measured on."""

import random
import shutil
from contextlib import closing

from ceelo_es.application.bus import Bus
from ceelo_es.application.callers import NOBODY, as_player
from ceelo_es.application.commands import DisputeMatch, Register, Transfer
from ceelo_es.application.house import House
from ceelo_es.application.processes.notary import Notary
from ceelo_es.application.simulation import Simulation
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.nicknames import nickname
from ceelo_es.store.location import Location
from projections.registry import projection_runner
from projections.tree import ProjectedTree
from tests.support import scenes
from tests.support.client import LocalApi, User
from tests.support.tools import AN_OPERATOR, on_its_own_machine


def register(bus, name):
    result = bus.handle(NOBODY, Register(nickname(name)))
    return User(result.events[0].stream, name, result.token)


def pay(bus_or_group, payer, payee):
    bus_or_group.handle(as_player(payer), Transfer(payee, 1))


def open_rich(location):
    """Opens a store whose players start with so much cash that they never run out."""
    return Bus.open(location, House(starting_cash=10**9))


def settle(bus):
    """Brings the projections up to date and signs the log, as a server would."""
    runner = projection_runner(bus.store)
    with closing(bus.store), closing(runner.db):
        runner.prepare()
        Notary(bus.store, ProjectedTree(runner), bus.keyring).checkpoint()


def small_and_large(folder):
    """Builds one history of 24 players, copied at 100,000 events and grown to 1,000,000.

    It opens with a little of everything. So `pot`, a club, a guest and a complaint are rare.
    """
    small, large = on_its_own_machine(folder / "small"), Location(folder / "large")
    with closing(LocalApi(large)) as api:
        scenes.everything(api)
    bus = open_rich(large)
    simulation = Simulation(bus, random.Random(0), ("ny", "street"))

    def now_and_then(played, _):
        if played % 5 == 0:
            _pay_and_dispute(bus)

    for size in (100_000, 1_000_000):
        while bus.store.head() < size:
            simulation.play(60, now_and_then)  # These include one tournament.
        settle(bus)
        if not small.data.exists():
            shutil.copytree(large.data, small.data)
    return small, large


def _pay_and_dispute(bus):
    recent = bus.store.after(bus.store.head() - 100, 100)
    match = bus.store.load(
        Match, [it for it in recent if it.topic == "MatchFinished"][-1].originator_id
    )
    host = match.seats[0].player
    bus.handle(AN_OPERATOR, DisputeMatch(match.id, 1, reason="a complaint", claimant=host))
    if not match.seats[1].bot:
        pay(bus, host, match.seats[1].player)
