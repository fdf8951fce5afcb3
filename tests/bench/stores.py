"""The stores that growth is measured on."""

import random
import shutil
from contextlib import closing
from functools import partial

from api.cli.simulation import Simulation
from ceelo_es.cash.nicknames import nickname
from ceelo_es.desk.dispute import DisputeOpened
from ceelo_es.match.state import Match
from ceelo_es.service import desk, players
from ceelo_es.service.callers import NOBODY, PLAYER, Caller
from ceelo_es.service.service import Service
from ceelo_es.store.location import Location
from projections.follower import Follower
from projections.notary import Notary
from tests.support.client import User


def register(service, name, cash=10_000):
    command = partial(players.register, name=nickname(name), starting_cash=cash)
    first = service.run(NOBODY, command).events[0]
    return User(first.stream, name, service.keys.token_for(first.stream, first.command))


def pay(service, payer, payee):
    command = partial(players.transfer, payer=payer, payee=payee, amount=1, memo=None)
    service.run(Caller(payer, PLAYER, payer), command)


def settle(service):
    """As a server leaves a store: followed to the end, and signed."""
    follower = Follower(service.store)
    with closing(service.store), closing(follower.db):
        follower.prepare()
        Notary(follower, service.keys.signer).checkpoint()


def small_and_large(folder):
    """One history of the same 24 players, copied at 100,000 events and grown to 1,000,000."""
    small, large = Location(folder / "small"), Location(folder / "large")
    service = Service.open(large)
    simulation = Simulation(service, random.Random(0), cash=10**9)
    for size in (100_000, 1_000_000):
        while service.store.head() < size:
            simulation.play(5)
            _pay_and_dispute(service)
        settle(service)
        if not small.data.exists():
            shutil.copytree(large.data, small.data)
    return small, large


def _pay_and_dispute(service):
    recent = service.store.after(service.store.head() - 30, 30)
    match = service.load(
        Match, [it for it in recent if it.topic == "MatchFinished"][-1].originator_id
    )
    host = match.seats[0].player
    claim, caller = DisputeOpened(match.id, 1, host, "a complaint"), Caller(host, PLAYER, host)
    service.run(caller, partial(desk.open_dispute, caller=caller, claim=claim))
    if not match.seats[1].bot:
        pay(service, host, match.seats[1].player)
