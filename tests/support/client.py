"""A client of the API, for a server in another process or in this one."""

import http.client
import itertools
import json
import string
import time
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from api.app import App
from api.bootstrap import Services, Settings
from api.schemas import replies
from tests.support import sealing, strictly
from tests.support.in_process import InProcessServer, on_the_loop
from tests.support.tools import ceelo

_NUMBERS = itertools.count()
_DESCRIPTIONS = ("/openapi.json", "/asyncapi.json")


class User(NamedTuple):
    id: str
    name: str
    token: str
    club: str | None = None  # its id, if the token is a club's that acts for them


class Reply:
    def __init__(self, status, headers, body):
        self.status, self.headers, self.body = status, headers, body

    @cached_property
    def json(self):
        return json.loads(self.body)

    @property
    def text(self):
        return self.body.decode()

    @property
    def frames(self):
        """The data of each server-sent event."""
        lines = self.text.split("\n")
        return [json.loads(line[6:]) for line in lines if line.startswith("data: ")]

    @property
    def refusal(self):
        assert self.headers["Content-Type"] == "application/problem+json", self.body
        return self.status, self.json["code"]

    def ok(self):
        assert self.status in (200, 201), self.body
        return self.json


class Api:
    """Subclasses have `location` and `send`."""

    def request(self, method, path, who=None, body=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers |= self.headers_of(who)
        raw = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        return self.send(method, path, headers, raw)

    def headers_of(self, who):
        if not who:
            return {}
        member = {"Ceelo-Player": who.id} if who.club else {}
        return {"Authorization": f"Bearer {who.token}", **member}

    def get(self, path, who=None, **headers):
        return self.request("GET", path, who, **headers)

    def post(self, path, who=None, body=None, **headers):
        return self.request("POST", path, who, body, **headers)

    def all(self, path, who=None, limit=1000):
        rows, cursor = [], ""
        while True:
            page = self.get(f"{path}{'&' if '?' in path else '?'}limit={limit}{cursor}", who).ok()
            rows += page["items"]
            if not page["next"]:
                return rows
            cursor = f"&cursor={page['next']}"

    def organise(self):
        """A real server does it by itself, by a clock that freezegun cannot reach."""
        time.sleep(0.02)

    def register(self, name=None):
        body = {"name": name or f"P{next(_NUMBERS)}"}
        made = self.post("/v1/players", body=body, Content_Type="application/json").ok()
        return User(made["id"], made["name"], made["token"])

    def member(self, club, name=None):
        made = self.post("/v1/players", club, {"name": name or f"M{next(_NUMBERS)}"}).ok()
        return User(made["id"], made["name"], club.token, club.id)

    def players(self, count):
        return [self.register() for _ in range(count)]

    def staff(self, role, name):
        ran = ceelo("token", role, "--name", name, at=self.location)
        assert ran.status == 0, ran
        token = ran.out.strip()
        return User(token.partition(".")[0], name, token)

    def revoke(self, which):
        ran = ceelo("token", "revoke", which, at=self.location)
        assert ran.status == 0, ran

    @cached_property
    def operator(self):
        return self.staff("operator", "Olu")

    @cached_property
    def auditor(self):
        return self.staff("auditor", "Audrey")

    def balance(self, who):
        return self.get("/v1/me", who).ok()["balance"]

    def feed(self, who, after=-1, limit=1000):
        """Every item so far."""
        items = []
        while (page := self.get(f"/v1/me/feed?after={after}&limit={limit}", who).ok())["items"]:
            items, after = items + page["items"], page["after"]
        return items

    def quick_match(self, who, rules="ny", **options):
        return self.post("/v1/quick-match", who, {"rules": rules, **options})

    def pay(self, payer, payee, amount, **headers):
        return self.post("/v1/transfers", payer, {"to": payee.id, "amount": amount}, **headers)

    def block(self, blocker, other, blocked=True):
        return self.post("/v1/me/blocks", blocker, {"player": other.id, "blocked": blocked})

    def suspend(self, user, suspended=True):
        body = {"suspended": suspended, "memo": "m"}
        return self.post(f"/v1/players/{user.id}/suspension", self.operator, body).ok()

    def delete(self, user, by=None, **headers):
        return self.post(f"/v1/players/{user.id}/deletion", by or user, **headers)

    def act(self, match, action, who, **body):
        return self.post(f"/v1/matches/{match['id']}/{action}", who, body)

    def state(self, match, who=None):
        return self.get(f"/v1/matches/{match['id']}", who).ok()

    def create(self, host, rules="ny", **options):
        return self.post("/v1/matches", host, {"rules": rules, **options}).ok()["match"]

    def start(self, users, rules="ny", **options):
        seats = len(users) + options.get("bots", 0)
        created = self.post("/v1/matches", users[0], {"rules": rules, "seats": seats, **options})
        match = created.ok()["match"]
        for guest in users[1:]:
            self.sit(match, "join", guest, "guest", invite=created.json.get("invite")).ok()
        return self.ready(self.sit(match, "start", users[0], "host").ok()["match"], users)

    def ready(self, match, users):
        """Answers the ready check, if the match has one."""
        while match["turn"] and match["turn"]["action"] == "ready":
            match = self.step(match, users)
        return match

    def sit(self, match, action, who, seed="seed", secret=None, **more):
        return self.act(match, action, who, **sealing.sitting(match, who.id, seed, secret), **more)

    def step(self, match, users):
        """Makes the move that is due, with a modest bet."""
        turn = match["turn"]
        body = sealing.moving(match, min(turn["max"] or 0, 10))
        return self.act(match, turn["action"], mover(match, users), **body).ok()["match"]

    def finish(self, match, users):
        while match["turn"]:
            match = self.step(match, users)
        return match

    def play(self, users, rules="ny", **options):
        return self.finish(self.start(users, rules, **options), users)


def mover(match, users):
    player = match["seats"][match["turn"]["seat"]]["player"]
    return next(user for user in users if user.id == player)


class HttpApi(Api):
    def __init__(self, location, port):
        self.location, self.port = location, port
        self.url = f"http://127.0.0.1:{port}"

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def send(self, method, path, headers, body):
        connection = self.connect()
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()


class LocalApi(HttpApi):
    """The production server in this process.

    It holds every reply to its documented shape, and every refusal to writing nothing.
    """

    def __init__(self, location, **settings):
        defaults = {"rate_limit": 0, "witness_interval": 0}
        self.services = Services(Settings(location, **defaults | settings))
        self.services.projections.prepare()
        self.store = self.services.store
        self.clock = self.services.clock
        self.app = App(self.services)
        self._server = InProcessServer(self.app)
        super().__init__(location, self._server.port)

    def close(self):
        self._server.stop()
        self.services.close()

    def open_connections(self):
        return self._server.connection_limits.open

    def let_seconds_pass(self, seconds):
        """Counts them against every connection's timeouts, without waiting."""

        async def count():
            for _ in range(seconds):
                self._server.connection_limits.check_timeouts()

        on_the_loop(count())

    def begin_to_stop(self):
        """Tells every open connection that the server is stopping."""

        async def tell():
            for protocol in list(self._server.connection_limits.protocols):
                protocol.shutdown()

        on_the_loop(tell())

    def organise(self):
        self.services.organiser.tick()

    def send(self, method, path, headers, body):
        head = self.store.head()
        reply = super().send(method, quote(path, safe=string.punctuation), headers, body)
        media_type = reply.headers.get_content_type()
        assert reply.status != 500
        if 400 <= reply.status < 500:
            assert self.store.head() == head
        if media_type == "text/html" or method == "HEAD":
            return reply
        if reply.status >= 400:
            strictly.check(replies.Problem, reply.json)
        elif media_type == "application/json" and path not in _DESCRIPTIONS:
            route, _ = self.app.find_route(method, path.partition("?")[0])
            assert reply.status in route.statuses
            strictly.check(route.reply, reply.json)
        elif media_type == "text/event-stream":
            for frame in reply.frames:
                strictly.check(replies.Frame, frame)
        return reply
