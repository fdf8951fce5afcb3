"""Plays matches through several buses on one store, as servers behind a load balancer do."""

import os
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle

from ceelo_es.application import commands as c
from ceelo_es.application.bus import Bus, Envelope
from ceelo_es.application.callers import NOBODY
from ceelo_es.application.idempotency import IdempotencyKey
from ceelo_es.domain.games.table import ROLL
from ceelo_es.domain.match.commands import Join, Move, Start
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.nicknames import nickname
from ceelo_es.store.location import Location
from tests.support.postgres_proxy import Proxy


class SplitTables:
    """Each table's two players use different buses, unless there is only one."""

    def __init__(self, buses, tables):
        self._waiting = {bus: [] for bus in buses}
        self._turns = cycle(buses)
        for number in range(tables):
            players = [_Player(buses[(number + seat) % len(buses)]) for seat in (0, 1)]
            self._advance(_whole_matches(*players), None)

    def next_group(self, max_commands=64):
        """Takes the commands that wait at the next bus that has any."""
        bus = next(bus for bus in self._turns if self._waiting[bus])
        taken = self._waiting[bus][:max_commands]
        del self._waiting[bus][:max_commands]
        self._scripts = [script for script, _ in taken]
        return bus, [envelope for _, envelope in taken]

    def deliver(self, results):
        """Gives the last group's results to its tables, which then queue their next commands."""
        for script, result in zip(self._scripts, results, strict=True):
            self._advance(script, result.first(Match))

    def _advance(self, script, match):
        player, command = script.send(match)
        bus = player.bus
        key = IdempotencyKey.of(bus.keyring.last_known, player.id, os.urandom(16).hex(), b"")
        self._waiting[bus].append((script, Envelope(player.caller, command, key)))


def commit(bus, envelopes):
    """Handles the commands as one group, as a server does."""
    with bus.group() as group:
        group.prefetch(envelopes)
        return [group.handle(*envelope) for envelope in envelopes]


@contextmanager
def open_buses(location, count):
    with ExitStack() as opened:
        buses = [Bus.open(location) for _ in range(count)]
        for bus in buses:
            opened.enter_context(closing(bus.store))
        yield buses


def round_trips_of_groups(cluster, folder, servers, tables, turns):
    """Returns the round trips of each group, from asking for the lock to the commit.

    Each server commits `turns` groups.
    """
    with Proxy(cluster.port) as proxy:
        location = Location(folder / f"trips-{servers}", proxy.before(cluster.new_database()))
        with open_buses(location, servers) as buses:
            split, trips = SplitTables(buses, tables), []
            for _ in range(turns * servers):
                bus, envelopes = split.next_group()
                before = proxy.round_trips
                split.deliver(commit(bus, envelopes))
                trips.append(proxy.round_trips - before)
    return trips


class _Player:
    def __init__(self, bus):
        registered = bus.handle(NOBODY, c.Register(nickname(f"P {os.urandom(8).hex()}")))
        self.bus, self.caller = bus, bus.identify(registered.token)
        self.id = self.caller.id


def _whole_matches(host, guest):
    """Yields each command with its player, and is sent the match that results."""
    while True:
        match = yield host, c.CreateMatch("ny", {"rounds": 5, "stake": 10})
        yield guest, c.Play(Join(guest.id, "guest"), match=match.id)
        match = yield host, c.Play(Start(host.id, "host"), match=match.id)
        while match.turn:
            player = (host, guest)[match.turn.seat]
            match = yield player, c.Play(Move(player.id, ROLL), match=match.id)
