"""Reads the store on its own connections, and checks the invariants."""

import json
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from ceelo_es.application.commands import Debit
from ceelo_es.store.sqlite import Sqlite
from ceelo_es.store.store import Store
from projections.audit.comparison import differences
from projections.engine import positions
from projections.registry import PROJECTIONS, projection_runner
from tests.simulator.accounts import TEXT_FIELDS, Accounts
from tests.support.absence import AbsenceCheck
from tests.support.reference_feeds import reference_feeds

_FROM_THE_HOUSE = ("starting_cash", "top_up", "grant", "reclaim", "compensation")


class Observer:
    def __init__(self, location):
        self.store = Store.existing(location)
        self.players, self.staff, self.disputes, self.matches = [], [], [], {}
        self.clubs, self.club_of, self.tournaments = [], {}, {}
        self.auditors = []
        self.transfers = []  # Each is a transfer's id and its place in the log.
        self.accounts, self._wallets = Accounts(), []
        self.events = []
        self.tokens = defaultdict(list)  # Each holder has the digests of their tokens.
        self.commands = defaultdict(list)  # Each command id has its events.
        self._head, self._time, self._versions = 0, "", Counter()
        self._issued, self._bots, self._stakes = 0, set(), {}
        self._absence, self._checked_for_absence = AbsenceCheck(), 0
        self._views, self._compared = location.views_database(), None
        self.read_on()

    def close(self):
        self.store.close()
        self._views.close()

    def read_on(self):
        stirred = {}
        for row in self.store.scan(self.store.head(), self._head):
            self._head, event = row.id, json.loads(row.state)
            self._versions[event["stream"]] += 1
            assert event["version"] == self._versions[event["stream"]], "a stream has a gap"
            assert event["time"] >= self._time, "time fell"
            self._time = event["time"]
            self._note(event["type"], event["stream"], event["data"])
            if (event["type"], event["data"].get("kind")) == ("CashDebited", "transfer"):
                debit = Debit(event["stream"], event["version"])
                self.transfers.append((event["data"]["movement"], debit))
            self.accounts.follow(event)
            self.commands[event["command"]].append(event)
            self.events.append(event)
            stirred[event["stream"]] = True
        for states in (self.matches, self.tournaments):
            states |= {id: self.store.find(id) for id in stirred if id in states}

    def _note(self, type, stream, data):
        """Counts what the house has issued from the raw JSON, with none of the product's code."""
        if "token_digest" in data:
            self.tokens[stream].append(data["token_digest"])
        match type:
            case "PlayerRegistered":
                self.players.append(stream)
                self._wallets.append(stream)
                self.club_of[stream] = data.get("club")
            case "PlayerDeleted":  # The latest stays, so that commands still name a deleted player.
                self.players = [id for id in self.players if id not in self.accounts.deleted]
            case "StaffAppointed":
                by_role = {"club": self.clubs, "auditor": self.auditors, "operator": self.staff}
                by_role[data["role"]].append(stream)
            case "DisputeOpened" | "ComplaintOpened":
                self.disputes.append((stream, data["claimant"]))
            case "MatchCreated":
                self.matches[stream] = None
            case "TournamentCreated":
                self.tournaments[stream] = None
            case "CashCredited" | "CashDebited" if data["kind"] in _FROM_THE_HOUSE:
                self._issued += data["amount"] if type == "CashCredited" else -data["amount"]
            case "PlayerSeated" if data["bot"]:
                self._bots.add(data["player"])
                self._issued += data["buy_in"]
            case "CashedOut" if data["player"] in self._bots:
                self._issued -= data["amount"]
            case "SideBetPlaced":
                self._stakes[data["bet"]] = data["amount"]
            case "SideBetSettled":
                self._issued += data["payout"] - self._stakes.pop(data["bet"])

    def unfinished(self):
        return [it.id for it in (self.matches | self.tournaments).values() if not it.is_over]

    def check_cash(self):
        wallets = [self.store.find(id).balance for id in self._wallets]
        at_tables = sum(
            match.cash_of(number)
            for match in self.matches.values()
            for number, seat in enumerate(match.seats)
            if not seat.cashed_out
        )
        pools = [it.pool for it in self.tournaments.values() if not it.is_over]
        held = sum(wallets) + at_tables + sum(pools) + sum(self._stakes.values())
        assert held == self._issued, f"cash is not conserved: {held} is held of {self._issued}"
        assert min(wallets, default=0) >= 0, "a wallet is overdrawn"

    def check_absence(self):
        self._absence.follow(self.events[self._checked_for_absence :])
        self._checked_for_absence = len(self.events)

    def check_requests(self, requests):
        for request in requests:
            stored = [ids for ids in request.tries if ids & self.commands.keys()]
            assert all(ids <= self.commands.keys() for ids in stored), "half a request is stored"
            assert len(stored) <= 1, f"a command was applied twice: {request.command}"
            if told := request.told:
                ids = {event["command"] for event in told}
                events = [event for id in ids for event in self.commands.get(id, [])]
                assert _in_order(events) == _in_order(told), (
                    f"an acknowledged command is lost: {request.command}"
                )
        asked = set().union(*(request.tried for request in requests))
        for command, events in self.commands.items():
            assert command in asked or events[0]["actor"] in ("clock", "system"), "nobody asked"

    def check_feed(self, owner, positions):
        assert positions == reference_feeds(self.events)[owner], "a feed skips or adds an event"

    def check_projections(self):
        """Checks each projection at its own position, so that one that lags keeps lagging."""
        live = self._views
        if self._compared == (writes := live.value("PRAGMA data_version")):
            return  # Nothing has changed since the last check.
        self._compared, saved = writes, positions.read(live)
        with self.fresh_projections(PROJECTIONS) as fresh:
            for it in sorted(PROJECTIONS, key=lambda it: saved[it.name].notification):
                fresh.catch_up(saved[it.name].notification)
                wrong = differences(it, live, fresh.db)
                assert not wrong, f"the projection {wrong}"

    @contextmanager
    def fresh_projections(self, projections):
        with closing(Sqlite(Path(":memory:"), durable=False)) as scratch:
            # A second connection to an in-memory database would see an empty one.
            scratch._idle_writer = scratch._idle
            fresh = projection_runner(self.store, projections, scratch)
            fresh.reset(projections)
            yield fresh


def as_json(events):
    return json.loads(msgspec.json.encode(events))


def _in_order(events):
    """Leaves the text out, since a response has it where the log has a reference."""
    blank = dict.fromkeys(TEXT_FIELDS)
    without_text = (event | {"data": event["data"] | blank} for event in events)
    return sorted(without_text, key=lambda event: (event["stream"], event["version"]))
