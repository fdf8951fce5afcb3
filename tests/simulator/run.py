"""Runs one seed: it takes random steps, checks after each, and then plays every match out."""

import json
import random
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
from freezegun import freeze_time

from api.live.feeds import Feeds
from ceelo_es import system
from ceelo_es.application import rotation
from ceelo_es.application.callers import NOBODY, THE_SYSTEM
from ceelo_es.application.commands import ReplaceStaffToken, ReplaceToken
from ceelo_es.application.idempotency import IdempotencyKey
from ceelo_es.application.result import Result
from ceelo_es.domain.admin.rotation import KEY_KINDS, TOKEN
from ceelo_es.domain.admin.staff import Staff
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.times import SECOND
from ceelo_es.errors import Forbidden, Invalid, NotFound, Refusal, Stale, Unauthorized, Unavailable
from ceelo_es.store.continuity import WentBack
from ceelo_es.store.keys import Keys, KeysOutdated, digest_of
from ceelo_es.store.location import Location
from projections.registry import PROJECTIONS
from tests.simulator import commands
from tests.simulator.keys import OldTokens, copy_keys, on_another_machine
from tests.simulator.observer import Observer, as_json
from tests.simulator.servers import FAULTS, PLANTED_ERROR, Crash, Server
from tests.simulator.witnesses import Witnesses
from tests.support.seeding import seed_randomness
from tests.support.tools import ceelo

STEPS = 160
# Some seeds shrink each of these, so that a short history meets what only a long one would.
_SHRUNK = {
    "ceelo_es.store.repository._SNAPSHOT_EVERY": 4,
    "ceelo_es.store.repository._MILESTONE_EVERY": 6,
    "ceelo_es.store.repository._MAX_LATEST": 32,
    "ceelo_es.store.cosignatures._MAX_WAITING": 2,
    "ceelo_es.limits.SESSIONS": 2,
    "ceelo_es.store.texts._DELETIONS_PER_COMMIT": 1,
    "ceelo_es.store.writer._MAX_CACHED": 8,
    "ceelo_es.store.writer._MAX_MISSED": 10,
    "ceelo_es.application.bus._EVENTS_IN_A_FULL_COMMIT": 5,
    "projections.engine.batch._BATCH_EVENTS": 100,
    "projections.engine.batch._MAX_CACHED_MATCHES": 2,
}
SEALED_PLAY = (
    "SeatSealed",
    "SeatReady",
    "BetSigned",
    "LinkRevealed",
    "SeatExcused",
    "SeatForfeited",
)
TOURNAMENT_PLAY = (
    "PairingOpened",
    "PairingDecided",
    "PrizePaid",
    "EntryRefunded",
    "EntrantSuspended",
)
_FALLIBLE = ("send", "follow", "run", "sign", "ask", "rotate")
_STEPS_WITH_OLD_TOKENS = 15
_WEEK, _MONTH, _YEAR = 7 * 86_400, 31 * 86_400, 365 * 86_400
_ENDED = ("invalid_token", "account_deleted")
_REFUSALS = (Forbidden, Invalid, NotFound, Refusal, Stale, Unauthorized)


@dataclass(eq=False)
class Request:
    token: str  # It may instead name a sender who needs no token.
    command: object
    key: IdempotencyKey
    member: str | None = None  # A club's token acts for this player.
    tries: set = field(default_factory=set)  # This has the command ids of each attempt.
    told: list | None = None  # These are its events, once it is acknowledged.

    @property
    def tried(self):
        return set().union(*self.tries)

    def caller(self, bus):
        if self.token in (commands.NOBODY, commands.SYSTEM):
            return THE_SYSTEM if self.token else NOBODY
        return bus.identify_from_cache(self.token, self.member) or bus.identify(
            self.token, self.member
        )


def simulate(seed):
    """Returns a count of what happened, and the last checkpoint. A failure names its seed."""
    with (
        tempfile.TemporaryDirectory(prefix="ceelo-simulator-") as folder,
        pytest.MonkeyPatch.context() as patches,
        freeze_time("2030-01-01") as time,
    ):
        seed_randomness(f"simulator {seed}", patches.setattr)
        run = Run(random.Random(seed), Path(folder), time, patches)
        try:
            return run.seen, run.to_the_end()
        except Exception as failure:
            raise AssertionError(
                f"seed {seed} fails at step {len(run.taken)} ({run.taken[-1]}): {failure!r}\n"
                f"Run it again: python -m tests.simulator {seed}"
            ) from failure
        finally:
            run.close()


class Run:
    def __init__(self, chance, folder, time, patches):
        self.chance, self.folder, self.time = chance, folder, time
        self.seen, self.taken, self.requests = Counter(), [], []
        self.acting = self.replica = None
        wall = system.now_micros

        def acting_servers_wall():
            return wall() + (self.acting.wall_seconds_ahead if self.acting else 0) * SECOND

        patches.setattr(system, "now_micros", acting_servers_wall)
        for name, small in _SHRUNK.items():
            if chance.random() < 0.5:
                patches.setattr(name, small)
        self.witnesses = Witnesses(chance, self.seen, folder, patches)
        self.tokens, self.old_tokens = {}, OldTokens(patches)
        self.open(Location(folder / "data", state=folder / "state/ceelo"))

    def open(self, location):
        self.location = location
        self.newest_keys = location  # This is where a key was last rotated.
        self.servers = [self.start_server(location)]
        self.servers.append(self.start_server(on_another_machine(location)))
        self.log = Observer(location)
        self.tell_the_witnesses_the_key()

    def start_server(self, location, top_up=600):
        return Server(location, self.seen, self.witnesses.policy, self.tokens, top_up)

    def tell_the_witnesses_the_key(self):
        self.witnesses.meet(self.log.store.meta()["verifier_key"])

    def close(self):
        for part in (self.log, *(server.services for server in self.servers)):
            part.close()

    def to_the_end(self):
        steps = {
            self.send_commands: 50,
            self.send_again: 8,
            self.follow: 10,
            self.read_a_feed: 4,
            self.run_the_clock: 8,
            self.run_tournaments: 6,
            self.run_the_eraser: 3,
            self.try_every_token: 2,
            self.sign_and_tidy: 4,
            self.ask_the_witnesses: 4,
            self.restart: 2,
            self.set_a_wall_clock: 3,
            self.spoil_a_cache: 2,
            self.copy_to_the_replica: 2,
            self.fail_over: 1,
            self.rotate_a_key: 3,
        }
        for step in self.chance.choices(list(steps), list(steps.values()), k=STEPS):
            self.take(step, step.__name__.startswith(_FALLIBLE))
        self.copy_the_keys()
        # An open tournament lasts a week. All the waits together stay far short of a clock's jump.
        for wait in (_WEEK, *[3600] * 400):
            if not self.log.unfinished():
                break
            self.time.tick(wait)
            self.take(self.run_the_clock, may_fail=False)
            self.take(self.run_tournaments, may_fail=False)
        self.time.tick(_MONTH)
        self.take(self.run_the_eraser, may_fail=False)
        self.taken.append("the end")
        assert self.log.accounts.erased == self.log.accounts.deleted.keys(), "an erasure is overdue"
        assert not self.log.unfinished(), "a match or a tournament never finishes"
        self.acting.services.projections.keep_up()
        signed = self.acting.services.notary.checkpoint()
        self.check_the_quorum_comes(signed)
        audit = ceelo("audit", at=self.location)
        assert audit.status == 0, audit.out + audit.err
        self.seen.update(events=signed.size, matches=len(self.log.matches), steps=len(self.taken))
        counted = (*SEALED_PLAY, *TOURNAMENT_PLAY)
        self.seen.update(it["type"] for it in self.log.events if it["type"] in counted)
        return signed.text

    def take(self, step, may_fail):
        self.taken.append(step.__name__)
        for each in self.servers:
            each.statements_in_step = 0
        self.acting = server = self.chance.choice(self.servers)
        self.old_tokens.are_issued &= len(self.taken) <= _STEPS_WITH_OLD_TOKENS
        self.time.tick(self.chance.random())
        if may_fail and self.chance.random() < 0.15:
            fault = self.chance.choice(FAULTS)
            server.arm(fault, self.chance.randrange(12) if "statement" in fault else 0)
        try:
            step(server)
        except Crash:
            self.restart(server)
        except KeysOutdated:
            server.arm(None)
            assert server.location != self.newest_keys, "a server ignores the keys that it has"
            self.seen["servers that lacked a key"] += 1
            self.copy_the_keys()
        except Unavailable as trouble:
            if trouble.extra.get("cause") != PLANTED_ERROR:
                raise
        server.arm(None)
        self.log.read_on()
        self.tell_the_witnesses_the_key()
        self.log.check_cash()
        self.log.check_absence()
        self.log.check_requests(self.requests)
        self.log.accounts.check_store(self.log.store)
        self.log.check_projections()

    # Clients.

    def new_request(self):
        sender, command = self.token_to_replace() or commands.any_command(self.chance, self.log)
        token, bearer, holder, member = sender, "", sender, None
        if self.log.club_of.get(sender) and self.chance.random() < 0.5:
            holder, member = self.log.club_of[sender], sender
        if given := self.log.tokens.get(holder):
            is_stale = self.chance.random() < 0.05
            active = [digest for digest, _ in self.log.accounts.sessions.get(holder, {}).values()]
            digest = self.chance.choice(given if is_stale else active or given[-1:])
            token = bearer = self.tokens[digest]
        # The keys' files are as of any moment, since a key must survive every rotation.
        keys = Keys.read(self.chance.choice(self.servers).location.data)
        key = IdempotencyKey.of(keys, sender, system.random_id(), b"", bearer)
        self.requests.append(Request(token, command, key, member))
        return self.requests[-1]

    def token_to_replace(self):
        """An operator soon replaces the tokens that a rotation or a restore has ended."""
        log = self.log
        for id in (*log.staff, *log.auditors, *log.clubs, *log.players):
            match log.store.find(id):
                case Staff(token_digest="", revoked=None):
                    return commands.SYSTEM, ReplaceStaffToken(id)
                case Player(sessions=(), deleted=None) if log.staff and self.chance.random() < 0.5:
                    return log.staff[-1], ReplaceToken(id)
        return None

    def send_commands(self, server):
        fresh = [self.new_request() for _ in range(self.chance.randint(1, 4))]
        self.send(server, fresh + fresh[: self.chance.random() < 0.1])

    def send_again(self, server):
        """Retries a request, usually one that was never acknowledged."""
        unknown = [it for it in self.requests if it.tried and not it.told]
        some = unknown[-3:] + self.chance.sample(self.requests, min(2, len(self.requests)))
        self.seen["repeats"] += len(some)
        self.send(server, some)

    def send(self, server, requests):
        for request, outcome in zip(requests, server.send(requests), strict=True):
            if not isinstance(outcome, Result):
                if not isinstance(outcome, _REFUSALS):
                    raise outcome
                assert not request.told or outcome.code in _ENDED, "a repeat was refused"
                self.seen["refusals"] += 1
                continue
            command = outcome.events[0].command
            assert not request.told or request.told[0]["command"] == command, (
                f"a command was applied twice: {request.command}"
            )
            if issued := getattr(outcome.events[0].data, "token_digest", None):
                assert digest_of(outcome.token) == issued, "a repeat has the wrong token"
            request.told = as_json(outcome.events)
            server.acknowledged.add(command)
            self.seen[type(request.command).__name__] += 1

    def try_every_token(self, server):
        self.log.accounts.check_tokens(server.bus, self.tokens, self.log.tokens)

    def read_a_feed(self, server):
        if not self.log.clubs:
            return
        owner = self.chance.choice([*self.log.players, *self.log.clubs])
        limit, after, positions = self.chance.randint(5, 200), -1, []
        feeds = Feeds(server.services)
        while items := feeds.read(owner, limit, after).items:
            positions += [json.loads(bytes(item.json))["position"] for item in items]
            after = items[-1].cursor
        self.log.check_feed(owner, positions)
        self.seen["feeds read"] += 1

    # What a server does in the background.

    def follow(self, server):
        projections = server.services.projections
        if self.chance.random() < 0.5:
            projections.keep_up()
            return
        with projections.view(self.chance.choice(PROJECTIONS)) as view:
            stored = sum(map(len, self.log.commands.values()))
            assert view.size == stored, "a read does not show every acknowledged command"

    def run_the_clock(self, server):
        self.time.tick(self.chance.choice([0, 10, 31]))
        self.seen["turns of the clock"] += server.services.clock.tick().taken

    def run_tournaments(self, server):
        self.seen["AdvanceTournament"] += server.services.organiser.tick().taken

    def run_the_eraser(self, server):
        self.seen["EraseAccount"] += server.services.eraser.tick().taken

    def sign_and_tidy(self, server):
        store = server.services.store
        server.services.notary.tick()
        store.receipts.expire(store.time.now_micros())
        store.scrubber.scrub()

    def ask_the_witnesses(self, server):
        for courier in self.chance.sample(server.services.witnesses.clients, 2):
            courier.tick()

    def check_the_quorum_comes(self, signed):
        witnesses, self.witnesses.is_lossy = self.acting.services.witnesses, False
        for courier in witnesses.clients * 4:
            self.time.tick(10)
            courier.tick()
        self.witnesses.check(witnesses.witnessed(signed.size))

    # Keys.

    def rotate_a_key(self, server):
        kind, self.old_tokens.are_issued = self.chance.choice(KEY_KINDS), False
        self.copy_the_keys()
        self.newest_keys = server.location
        self.seen["EndToken"] += rotation.rotate(server.bus, kind)
        self.seen.update(["RecordRotation", f"rotations of the {kind} key"])
        server.arm(None)
        for token in self.old_tokens.issued if kind == TOKEN else ():
            with suppress(Unauthorized):
                assert server.bus.identify(token).ended_by, "a derivable token still works"

    def copy_the_keys(self):
        for server in self.servers:
            copy_keys(self.newest_keys, server.location)
            server.bus.keyring.refresh()  # A real server does this twice a second.

    # Failures.

    def restart(self, server):
        server.arm(None)
        self.copy_the_keys()
        server.services.close()
        head, top_up = self.log.store.head(), self.chance.choice([600, 700])
        self.acting = self.start_server(server.location, top_up)
        self.servers[self.servers.index(server)] = self.acting
        self.seen["RecordConfiguration"] += self.log.store.head() > head
        self.acting.wall_seconds_ahead = server.wall_seconds_ahead
        self.seen["restarts"] += 1

    def set_a_wall_clock(self, server):
        wrong = self.chance.choice([_YEAR, -_YEAR, 3600, -3600, 30])
        server.wall_seconds_ahead = 0 if server.wall_seconds_ahead else wrong
        self.seen["clock jumps"] += 1

    def spoil_a_cache(self, server):
        self.seen["spoilt caches"] += 1
        if self.chance.random() < 0.5:
            server.services.store.db.run("UPDATE stored_snapshots SET state = x'7b7d'")
        else:  # A `ceelo rebuild` that was killed leaves the projections like this.
            server.services.projections.reset(self.chance.sample(PROJECTIONS, 3))
            self.time.tick(21)
            server.services.projections.keep_up()

    def copy_to_the_replica(self, _):
        self.replica = set(self.log.commands)
        _copy(self.location.events_file, self.folder / "replica")

    def fail_over(self, _):
        """Rolls the store back, but only past an acknowledged command, or no server would know."""
        if self.replica is None:
            return
        knowing = [it for it in self.servers if it.acknowledged - self.replica]
        if not knowing:
            return
        self.seen["stores gone back"] += 1
        self.copy_the_keys()
        _copy(self.location.events_file, self.folder / "primary")
        _copy(self.folder / "replica", self.location.events_file)
        for server in (knowing[0], *self.servers):
            self.acting = server
            _is_refused(server.send, [self.new_request()])
            _is_refused(server.services.notary.checkpoint)
        if self.chance.random() < 0.5:
            _copy(self.folder / "primary", self.location.events_file)
        else:
            self.restore()

    def restore(self):
        """Restores the store as the docs instruct. Events that the replica lacked stay lost."""
        self.close()
        file = self.folder / "backup"
        new = replace(self.location, data=self.folder / f"data-{len(self.taken)}")
        assert ceelo("backup", file, at=self.location).status == 0
        assert ceelo("restore", file, at=new).status == 0
        self.open(new)
        self.requests = [it for it in self.requests if it.tried & self.replica]
        self.replica, self.acting = None, self.servers[0]
        self.seen["restores"] += 1


def _is_refused(write, *arguments):
    with suppress(WentBack):
        write(*arguments)
        raise AssertionError("a store that went back was written to")


def _copy(source, target):
    with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
        one.backup(other)
