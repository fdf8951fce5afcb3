"""The stores that growth is measured on."""

import random
import shutil
from contextlib import closing

from api.cli.simulation import Simulation
from ceelo_es.cash.nicknames import nickname
from ceelo_es.match.state import Match
from ceelo_es.reactors.notary import Notary
from ceelo_es.service.callers import NOBODY, as_player
from ceelo_es.service.commands import DisputeRound, Register, Transfer
from ceelo_es.service.house import House
from ceelo_es.service.service import Service
from ceelo_es.store.location import Location
from projections.registry import followers_of
from tests.support import scenes
from tests.support.client import LocalApi, User


def register(service, name):
    first = service.handle(NOBODY, Register(nickname(name))).events[0]
    return User(first.stream, name, service.keys.token_for(first.stream, first.command))


def pay(service_or_group, payer, payee):
    service_or_group.handle(as_player(payer), Transfer(payee, 1))


def open_rich(location):
    """Nobody runs out of cash there."""
    return Service.open(location, House(starting_cash=10**9))


def settle(service):
    """As a server leaves a store: followed to the end, and signed."""
    followers = followers_of(service.store)
    with closing(service.store), closing(followers.db):
        followers.prepare()
        Notary(followers, service.keys.signer).checkpoint()


def small_and_large(folder):
    """One history of the same 24 players, copied at 100,000 events and grown to 1,000,000.

    It opens with a little of everything. So `pot`, a club, a guest and a complaint are rare.
    """
    small, large = Location(folder / "small"), Location(folder / "large")
    with closing((api := LocalApi(large)).wiring):
        scenes.everything(api)
    service = open_rich(large)
    simulation = Simulation(service, random.Random(0), ("ny", "street"))

    def now_and_then(played, _):
        if played % 5 == 0:
            _pay_and_dispute(service)

    for size in (100_000, 1_000_000):
        while service.store.head() < size:
            simulation.play(60, now_and_then)  # with one tournament among them
        settle(service)
        if not small.data.exists():
            shutil.copytree(large.data, small.data)
    return small, large


def _pay_and_dispute(service):
    recent = service.store.after(service.store.head() - 100, 100)
    match = service.load(
        Match, [it for it in recent if it.topic == "MatchFinished"][-1].originator_id
    )
    host = match.seats[0].player
    service.handle(as_player(host), DisputeRound(match.id, 1, reason="a complaint"))
    if not match.seats[1].bot:
        pay(service, host, match.seats[1].player)
