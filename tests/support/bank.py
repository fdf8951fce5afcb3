"""A Jepsen-style bank test, in which clients transfer and play while servers are killed."""

import http.client
import json
import random
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from ceelo_es.store.store import Store
from tests.support import tampering
from tests.support.client import Api
from tests.support.tools import ceelo, eventually

_CLIENTS = 4


class Client(Api):
    """Retries each request with one idempotency key, on any server, until it gets a reply."""

    def __init__(self, servers, seed):
        self.servers, self.chance = servers, random.Random(seed)
        self.acknowledged, self.repeats = [], 0

    def send(self, method, path, headers, body):
        headers["Idempotency-Key"] = str(uuid.uuid4())
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            try:
                reply = self.chance.choice(self.servers).send(method, path, headers, body)
            except (OSError, http.client.HTTPException):
                reply = None
            # One reply in 20 is discarded, as if the network had lost it.
            if reply and reply.status != 503 and self.chance.random() > 0.05:
                assert reply.status != 500
                if method == "POST" and reply.status < 300:
                    self.acknowledged.append(reply.json)
                return reply
            self.repeats += 1
            time.sleep(0.05)
        raise AssertionError("no server came back")


class Bank:
    def __init__(self, servers):
        self.servers, self.auditor = servers, servers[0].auditor
        self.users = servers[0].players(2 * _CLIENTS)
        self.clients = [Client(servers, seed) for seed in range(_CLIENTS)]
        self.totals, self._stop = [], threading.Event()

    def run(self, nemesis, strikes):
        """Calls `nemesis` that many times during play, and returns the faults that it finds."""
        with ThreadPoolExecutor(_CLIENTS + 1) as pool:
            work = [
                pool.submit(self._read),
                *map(pool.submit, [self._spend] * _CLIENTS, range(_CLIENTS)),
            ]
            try:
                for strike in range(strikes + 1):
                    due = self._count() + 40
                    eventually(
                        lambda due=due: self._count() > due or any(w.done() for w in work), 120
                    )
                    if strike < strikes:
                        nemesis(strike)
            finally:
                self._stop.set()
        return [
            f"a client failed: {w.exception()!r}" for w in work if w.exception()
        ] + self._faults()

    def summary(self):
        repeats = sum(client.repeats for client in self.clients)
        return f"{self._count()} commands, {repeats} repeats, {len(self.totals)} reads of the total"

    def _count(self):
        return sum(len(client.acknowledged) for client in self.clients)

    def _spend(self, number):
        client, pair = self.clients[number], self.users[2 * number : 2 * number + 2]
        match, chance = {"turn": None}, client.chance
        while not self._stop.is_set():
            client.pay(*chance.sample(self.users, 2), chance.randint(1, 20))
            match = client.step(match, pair) if match["turn"] else self._deal(client, pair)

    def _deal(self, client, pair):
        rules, cash = client.chance.choice([("ny", {"stake": 5}), ("street", {"buy_in": 50})])
        return client.start(pair, rules, rounds=3, turn_seconds=86_400, **cash)

    def _read(self):
        reader = Client(self.servers, "reader")
        while not self._stop.wait(0.05):
            rows = reader.all("/v1/audit/balances", self.auditor, limit=10)
            self.totals.append(sum(row["balance"] for row in rows if row["account"] != "house"))

    def _faults(self):
        location = self.servers[0].location
        store = Store.existing(location)
        log = tampering.log_of(store)
        store.close()
        acknowledged, stored = Counter(), Counter()
        for reply in (reply for client in self.clients for reply in client.acknowledged):
            acknowledged.update(
                map(_fingerprint, reply["events"]) if "events" in reply else [reply["id"]]
            )
        matches = {event["stream"] for event in log if event["type"] == "MatchCreated"}
        for event in log:
            if event["stream"] in matches:
                stored[_fingerprint(event)] += 1
            elif (event["type"], event["data"].get("kind")) == ("CashDebited", "transfer"):
                stored[event["data"]["movement"]] += 1
        audit = ceelo("audit", at=location)
        found = {
            "lost": acknowledged - stored,
            "doubled": stored - acknowledged,
            "the total moved": set(self.totals) != {10_000 * len(self.users)},
            "the audit failed": audit.status,
        }
        return [name for name, fault in found.items() if fault]


def _fingerprint(event):
    return json.dumps([event[key] for key in ("stream", "version", "command", "time", "data")])
