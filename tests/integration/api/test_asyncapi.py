"""/asyncapi.json agrees with the messages that really pass through the socket."""

import json

import jsonschema_rs
import pytest
from websockets.sync.client import ClientConnection

from api.live import messages, session
from ceelo_es.errors import CeeloError
from ceelo_es.store.location import Location
from tests.support import scenes
from tests.support.sockets import Socket, SocketApi

NO_MATCH = "00000000-0000-7000-8000-000000000000"


class Described:
    """Reads the document as a tool would: from its operations, through their references."""

    def __init__(self, api):
        document = api.get("/asyncapi.json").ok()
        self.validators = {"client": {}, "server": {}}
        for operation in document["operations"].values():
            sender = "client" if operation["action"] == "receive" else "server"
            for side, part in ((sender, operation), ("server", operation.get("reply", {}))):
                for reference in part.get("messages", ()):
                    message = follow(document, reference)
                    schema = {"allOf": [message["payload"]], "components": document["components"]}
                    self.validators[side][message["name"]] = jsonschema_rs.Draft7Validator(schema)
        assert document["components"]["messages"].keys() == set().union(*self.validators.values())

    def names_of(self, sender, message):
        return [name for name, it in self.validators[sender].items() if it.is_valid(message)]


def follow(document, value):
    while reference := value.get("$ref"):
        value = document
        for key in reference.split("/")[1:]:
            value = value[key]
    return value


@pytest.fixture
def traffic(monkeypatch):
    """Records each message that a test's socket sends or receives."""
    recorded = {"client": [], "server": []}
    send, recv = ClientConnection.send, ClientConnection.recv

    def sending(connection, text):
        recorded["client"].append(json.loads(text))
        send(connection, text)

    def receiving(connection, seconds):
        recorded["server"].append(json.loads(text := recv(connection, seconds)))
        return text

    monkeypatch.setattr(ClientConnection, "send", sending)
    monkeypatch.setattr(ClientConnection, "recv", receiving)
    return recorded


@pytest.mark.long
def test_each_real_message_is_of_exactly_one_kind_and_every_kind_occurs(lite, traffic, monkeypatch):
    over_sockets = SocketApi(lite)
    over_sockets.organise = lite.organise
    users, finished, playing = scenes.everything(over_sockets)
    over_sockets.close()
    with Socket(lite, users[0], after=-1, log=lite.services.log_id) as socket:
        socket.send(watch=finished["id"], after=0)
        socket.until(lambda: len(socket.frames) == finished["version"] and socket.pages)
        for watch, status in ((finished["id"], 204), (NO_MATCH, 404), ("m" * 1024, 404)):
            socket.send(watch=watch, after=finished["version"])
            assert socket.next()["status"] == status
        socket.send(unwatch=playing["id"])
        socket.send(ref=1.5, post=f"/v1/matches/{playing['id']}/leave", key="k", if_match=1)
        assert socket.next()["status"] == 412
    monkeypatch.setattr(session, "_BEAT_SECONDS", 0.05)
    with Socket(lite) as socket:
        socket.until(lambda: socket.beats)
    with Socket(lite, users[0]._replace(token="unknown")) as socket:
        assert socket.greeting["status"] == 401

    described = Described(lite)
    for sender, sent in traffic.items():
        names = [described.names_of(sender, message) for message in sent]
        assert [message for message, it in zip(sent, names, strict=True) if len(it) != 1] == []
        assert {name for (name,) in names} == described.validators[sender].keys()


def test_it_refuses_the_messages_that_the_server_cannot_parse(lite):
    wrong = [
        {"token": 1},
        {"after": -2},
        {"tokn": "t"},
        {"post": "/v1/matches"},
        {"ref": None, "post": "/v1/matches"},
        {"ref": "r" * 256, "post": "/v1/matches"},
        {"ref": 1, "post": "v1/matches"},
        {"ref": 1, "post": "/v1/matches", "key": 1},
        {"ref": 1, "post": "/v1/matches", "watch": NO_MATCH},
        {"watch": 1},
        {"watch": NO_MATCH, "after": "1"},
        {"unwatch": NO_MATCH, "after": 1},
        {"ready": True},
        [],
    ]
    described = Described(lite)
    with Socket(lite) as socket:
        for message in wrong:
            assert described.names_of("client", message) == []
            with pytest.raises(CeeloError):
                messages.decode_hello(json.dumps(message))
            socket.line.send(json.dumps(message))
            answer = socket.next()
            assert (answer["status"] >= 400, len(described.names_of("server", answer))) == (True, 1)


def test_it_refuses_what_the_server_would_never_send(lite):
    ada, described = lite.register(), Described(lite)
    played = lite.post("/v1/matches", ada, {"rules": "ny"}).ok()
    page = lite.get("/v1/me/feed?after=-1", ada).ok()
    frame = lite.get(f"/v1/matches/{played['match']['id']}/frames").ok()["items"][1]
    reply, watched = {"ref": 1, "status": 201, "body": played}, {"watch": "m", "data": frame}
    for right, changes in (
        ({"ready": True}, [{"ready": False}]),
        ({"beat": True}, [{"beat": 1}]),
        (reply, [{"ref": None}, {"status": "201"}, {"body": {"match": 1}}, {"body": None}]),
        (watched, [{"data": frame | {"data": {}}}, {"data": frame | {"says": None}}]),
        ({"watch": "m", "status": 204, "body": None}, [{"body": played}]),
        ({"feed": page}, [{"feed": page | {"after": "1"}}, {"feed": page | {"items": [{}]}}]),
        (lite.get("/v1/me").json, [{"code": 1}]),
    ):
        assert len(described.names_of("server", right)) == 1
        for change in changes:
            assert described.names_of("server", right | change) == [], change


def test_it_gives_the_sockets_address(lite, open_api, tmp_path):
    def address(api):
        document = api.get("/asyncapi.json").ok()
        (server,), (channel,) = document["servers"].values(), document["channels"].values()
        site = f"{server['protocol']}://{server['host']}{server.get('pathname', '')}"
        return site + channel["address"]

    assert address(lite) == f"ws://127.0.0.1:{lite.port}/v1/socket"
    public = open_api(Location(tmp_path / "other"), public_url="https://example.org/games/dice")
    assert address(public) == "wss://example.org/games/dice/v1/socket"
