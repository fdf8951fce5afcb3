"""Measures one server with thousands of players, who each have a socket and a person's pace."""

import selectors
import time
from statistics import median

from ceelo_es.store.location import Location
from tests.bench.load import whole_matches
from tests.bench.measuring import p99_ms, report, serving
from tests.bench.socket_load import PlayingSocket
from tests.support.postgres import Cluster
from tests.support.tools import allow_many_connections

PLAYERS, SECONDS = 3000, 60
# Each table moves this often, so each of its two players moves half as often.
SECONDS_PER_MOVE = 2.5


def crowd(folder):
    allow_many_connections()
    with Cluster(durable=True) as cluster:
        for engine, url in (("SQLite", None), ("PostgreSQL", cluster.new_database())):
            with serving(Location(folder / f"crowd-{engine}", url)) as server:
                waits = _play(server)
                figures = (
                    f"{len(waits) / SECONDS:,.0f} commands a second, "
                    f"median {median(waits) * 1000:.0f} ms, {server.megabytes():.0f} MB"
                )
            measure = f"p99 of a command with {PLAYERS:,} players on {engine}"
            report(measure, figures, p99_ms(waits), "≤ 1000", " ms")


class _Table:
    def __init__(self, server):
        players = server.players(2)
        self.sockets = {player.id: PlayingSocket(server, player) for player in players}
        self.script, self.last_reply = whole_matches(players, []), None
        self.due = None  # While a command is in flight, this is when it was to be sent.

    def move(self, due):
        assert self.due is None, "the server has not answered the table's previous move"
        path, player, text = self.script.send(self.last_reply)
        self.due = due
        self.sockets[player.id].post(0, path, text)


def _play(server):
    """Returns each command's time, from when it was due. The tables move in turn."""
    tables = [_Table(server) for _ in range(PLAYERS // 2)]
    gap, waits = SECONDS_PER_MOVE / len(tables), []
    with selectors.DefaultSelector() as selector:
        for table in tables:
            for it in table.sockets.values():
                selector.register(it.socket, selectors.EVENT_READ, (table, it))

        def read_until(moment):
            while ready := selector.select(max(0, moment - time.perf_counter())):
                for table, it in (key.data for key, _ in ready):
                    for reply in it.replies():
                        waits.append(time.perf_counter() - table.due)
                        table.last_reply, table.due = reply.body, None
                if time.perf_counter() > moment:
                    break

        started = time.perf_counter()
        for number in range(round(SECONDS / gap)):
            read_until(due := started + number * gap)
            tables[number % len(tables)].move(due)
        read_until(started + SECONDS + SECONDS_PER_MOVE)
        for key in selector.get_map().values():
            key.fileobj.close()
    return waits
