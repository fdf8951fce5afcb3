"""Runs a server's real services in this process, with a database and a clock that can fail."""

import sqlite3
from contextlib import suppress

from api.bootstrap import Services, Settings
from ceelo_es.application.bus import Deferred, Envelope
from ceelo_es.errors import Forbidden, Unauthorized
from ceelo_es.store.keys import digest_of

PLANTED_ERROR = "disk I/O error"
FAULTS = ("failed statement", "failed commit", "lost reply", "crash before", "crash after")
_MAX_STATEMENTS_IN_STEP = 100_000


class Crash(BaseException):
    """Stands for `kill -9`, so nothing in the product may catch it."""


class _Connection:
    def __init__(self, real, server):
        self._real, self._server = real, server

    def __getattr__(self, name):
        return getattr(self._real, name)

    def execute(self, *statement):
        self._server.statements_in_step += 1
        assert self._server.statements_in_step < _MAX_STATEMENTS_IN_STEP, "a step never ends"
        self._strike("failed statement")
        return self._real.execute(*statement)

    def commit(self):
        self._strike("failed commit", "crash before")
        self._real.commit()
        self._strike("lost reply", "crash after")

    def _strike(self, *faults):
        if fault := self._server.due(faults):
            error = sqlite3.OperationalError(PLANTED_ERROR)
            error.sqlite_errorcode = sqlite3.SQLITE_IOERR
            raise Crash if "crash" in fault else error


def _envelopes(bus, requests):
    envelopes = []
    for request in requests:
        with suppress(Unauthorized, Forbidden):
            envelopes.append(Envelope(request.caller(bus), request.command, request.key))
    return envelopes


class Server:
    def __init__(self, location, seen, policy, tokens, top_up=600):
        """`tokens` collects every token that is issued, by its digest."""
        self.location, self._tokens = location, tokens
        self.wall_seconds_ahead = self.statements_in_step = 0
        self.acknowledged = set()  # These are the command ids since the server started.
        self._seen, self._fault, self._countdown = seen, None, 0
        self.services = Services(Settings(location, 500, top_up, rate_limit=0, policy=policy))
        self.bus = self.services.bus
        self.services.projections.prepare()
        for db in (self.services.store.db, self.services.projections.db):
            db.close()
            db._connect = lambda connect=db._connect: _Connection(connect(), self)

    def arm(self, fault, countdown=0):
        self._fault, self._countdown = fault, countdown

    def due(self, faults):
        if self._fault not in faults:
            return None
        self._countdown -= 1
        if self._countdown >= 0:
            return None
        fault, self._fault = self._fault, None
        self._seen[fault] += 1
        return fault

    def send(self, requests):
        """Handles requests in one commit, as the server does. Returns their results or errors."""
        bus, outcomes = self.bus, {}
        with bus.group(defer_long_reads=True) as group:
            group.prefetch(_envelopes(bus, requests))
            for number, request in enumerate(requests):
                try:
                    caller = request.caller(bus)
                    outcomes[number] = group.handle(caller, request.command, request.key)
                    request.tries.add(frozenset(it.command for it in outcomes[number].events))
                    if token := outcomes[number].token:
                        self._tokens[digest_of(token)] = token
                except Exception as error:
                    outcomes[number] = error
        for number, outcome in outcomes.items():
            if isinstance(outcome, Deferred):
                try:
                    outcomes[number] = outcome.read() or self.send([requests[number]])[0]
                except Exception as error:
                    outcomes[number] = error
        return list(outcomes.values())
