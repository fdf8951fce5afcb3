"""A client of /v1/socket that holds every message to its documented shape."""

import json
from base64 import b64encode
from contextlib import suppress
from socket import create_connection

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from api.schemas import replies
from tests.support import strictly
from tests.support.client import HttpApi, Reply

_FIELDS = {"Idempotency-Key": "key", "If-Match": "if_match", "Ceelo-Player": "player"}


class Socket:
    """Sorts what comes, so that a test can wait for one kind of message."""

    def __init__(self, server, who=None, greets=True, origin=None, path="/v1/socket", **hello):
        url = f"ws://127.0.0.1:{server.port}{path}"
        self._opened = connect(url, origin=origin, proxy=None, max_size=None, max_queue=None)
        self.line = self._opened.__enter__()
        self.pages, self.frames, self.beats = [], [], 0
        if greets:
            self.send(token=who and who.token, **hello)
            self.greeting = self.next()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._opened.__exit__(None, None, None)

    @property
    def items(self):
        return [item for page in self.pages for item in page["items"]]

    def send(self, **message):
        self.line.send(json.dumps(message))

    def hear(self):
        """One message. Gives it, unless it is news or a beat."""
        message = json.loads(self.line.recv(60))
        if message == {"beat": True}:
            self.beats += 1
        elif message.keys() == {"feed"}:
            strictly.check(replies.FeedPage, message["feed"])
            self.pages.append(message["feed"])
        elif message.keys() == {"watch", "data"}:
            strictly.check(replies.Frame, message["data"])
            self.frames.append(message["data"])
        else:
            return message
        return None

    def next(self):
        while (message := self.hear()) is None:
            pass
        return message

    def until(self, check):
        beats = self.beats
        while not check():
            assert self.hear() is None
            assert self.beats < beats + 3, "it never came true"

    def post(self, path, body=None, **more):
        self.send(ref="r", post=path, body=body, **more)
        return self.next()

    def farewell(self):
        """The `code` of each last message, and that of the close."""
        said = []
        with suppress(ConnectionClosed):
            while True:
                said.append(self.next()["code"])
        return said, self.line.close_code


def upgraded(connection):
    """Makes a WebSocket of a TCP connection, with no library and so no thread."""
    connection.sendall(
        b"GET /v1/socket HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
        b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n" % b64encode(bytes(16))
    )
    assert b" 101 " in connection.recv(4096)
    return connection


def bare_socket(server, source="127.0.0.1", **hello):
    """Returns a socket that is ready, and that reads nothing by itself."""
    line = upgraded(create_connection(("127.0.0.1", server.port), 60, (source, 0)))
    line.sendall(frame(**hello))
    assert line.recv(16) == b'\x81\x0e{"ready":true}'
    return line


def frame(**message):
    text = json.dumps(message).encode()
    return frame_header(len(text)) + text


def frame_header(size, first_byte=0x81):
    """By default the frame is text, and final. Its mask is zeros."""
    if size < 126:
        length = [0x80 | size]
    else:
        length = [0xFE, *size.to_bytes(2)] if size < 2**16 else [0xFF, *size.to_bytes(8)]
    return bytes([first_byte, *length, 0, 0, 0, 0])


class SocketApi(HttpApi):
    """Sends every command on a socket, one for each token, and reads over HTTP."""

    def __init__(self, server):
        super().__init__(server.location, server.port)
        self.sockets = {}

    def send(self, method, path, headers, body):
        if method != "POST":
            return super().send(method, path, headers, body)
        token = headers.get("Authorization", "").removeprefix("Bearer ") or None
        if token not in self.sockets:
            socket = Socket(self, greets=False)
            socket.send(token=token)
            if (greeting := socket.next()) != {"ready": True}:
                socket.__exit__()
                return _as_reply(greeting["status"], greeting)
            self.sockets[token] = socket
        fields = {field: headers[name] for name, field in _FIELDS.items() if name in headers}
        try:
            answer = self.sockets[token].post(path, json.loads(body or "null"), **fields)
        except ConnectionClosed:
            answer = {}
        if "ref" not in answer:  # its token has ended, so the next is refused too
            self.sockets.pop(token).__exit__()
            return self.send(method, path, headers, body)
        return _as_reply(answer["status"], answer["body"])

    def close(self):
        for socket in self.sockets.values():
            socket.__exit__()


def _as_reply(status, body):
    kind = "application/json" if status < 400 else "application/problem+json"
    return Reply(status, {"Content-Type": kind}, json.dumps(body).encode())
