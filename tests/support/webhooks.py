"""A receiver of webhooks, which verifies every request with the `standardwebhooks` library."""

import json
from typing import NamedTuple

from standardwebhooks import Webhook, WebhookVerificationError

from api.webhooks.deliverer import Deliverer
from api.webhooks.messages import MessageReader
from tests.support.stub_server import StubServer, reply
from tests.support.tools import ceelo


class Attempt(NamedTuple):
    id: str
    body: dict
    is_accepted: bool


def accept(request):
    reply(request, 200, b"thanks")


def refuse(status, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda request: reply(request, status, b"no", headers)


class Receiver:
    """`answer` responds to each request. A message counts as accepted only if that is `accept`."""

    def __init__(self, location, *options):
        self.location, self.answer = location, accept
        self.attempts, self.unverified, self.client_ports = [], [], set()
        self.server = StubServer(self._receive, keep_alive=True)
        self.url = f"{self.server.url}/hooks?code=hush"
        added = ceelo("webhook", "add", self.url, *options, at=location)
        assert added.status == 0, added
        self.secret, self.id = added.out.strip(), added.err.split()[3].rstrip(",")

    @property
    def messages(self):
        """The body of each accepted message, without repeats, in the order of arrival."""
        assert not self.unverified
        return list({it.id: it.body for it in list(self.attempts) if it.is_accepted}.values())

    @property
    def items(self):
        return [it["data"] for it in self.messages if it["type"] != "TurnBegan"]

    @property
    def turns(self):
        return [it["data"] for it in self.messages if it["type"] == "TurnBegan"]

    def _receive(self, request):
        self.client_ports.add(request.client_address[1])
        if len(request.body) < int(request.headers["Content-Length"]):
            return  # The sender was killed.
        try:
            Webhook(self.secret).verify(request.body, dict(request.headers))
        except WebhookVerificationError:
            self.unverified.append(request.body)
            reply(request, 401)
            return
        answer = self.answer
        id, body = request.headers["webhook-id"], json.loads(request.body)
        self.attempts.append(Attempt(id, body, answer is accept))
        answer(request)


def deliverer_of(api, receiver, may_send=lambda: True):
    """Returns a deliverer that runs on the test's own thread, with no lease."""
    services, app = api.services, api.app
    reader = MessageReader(services, app.broadcaster.feeds)
    webhook = api.store.webhooks.find(receiver.id)
    return Deliverer(services, reader, app.dispatcher.metrics, webhook, may_send)
