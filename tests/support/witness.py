"""A witness, written from C2SP tlog-witness, tlog-cosignature, signed-note and RFC 9162.

It imports nothing of Ceelo's, so the two can agree only by both following the specifications.
"""

import base64
import hashlib
import re
import struct
import threading
import time
from collections import Counter

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from tests.support.stub_server import StubServer, reply


def sha256(*parts):
    return hashlib.sha256(b"".join(parts)).digest()


def b64(raw):
    return base64.b64encode(raw).decode()


def vkey(name, kind, public):
    id = sha256(name.encode(), b"\n", kind, public)[:4]
    return f"{name}+{id.hex()}+{b64(kind + public)}"


def is_consistent(first, first_hash, second, second_hash, path):
    """Verifies a consistency proof, following RFC 9162, section 2.1.4.2, step by step."""
    if not path:
        return False
    if first & (first - 1) == 0:
        path = [first_hash, *path]
    fn, sn = first - 1, second - 1
    while fn & 1:
        fn, sn = fn >> 1, sn >> 1
    fr = sr = path[0]
    for c in path[1:]:
        if sn == 0:
            return False
        if fn & 1 or fn == sn:
            fr, sr = sha256(b"\1", c, fr), sha256(b"\1", c, sr)
            while fn and not fn & 1:
                fn, sn = fn >> 1, sn >> 1
        else:
            sr = sha256(b"\1", sr, c)
        fn, sn = fn >> 1, sn >> 1
    return (fr, sr, sn) == (first_hash, second_hash, 0)


class Witness:
    def __init__(self, name):
        self.name, self.key_name = name, f"witness.example/{name}"
        self.private = Ed25519PrivateKey.from_private_bytes(sha256(name.encode()))
        self.key = vkey(self.key_name, b"\4", self.private.public_key().public_bytes_raw())
        self.logs = {}  # This maps each origin to its public keys, by their ids.
        self.latest = {}  # This maps each origin to its latest size and root.
        self.answers = Counter()
        self.instead = None  # A test may set a handler here, to replace the real responses.
        self.server = None
        self._lock = threading.Lock()

    def trust(self, log_key):
        name, id, key = log_key.strip().split("+", 2)
        public = Ed25519PublicKey.from_public_bytes(base64.b64decode(key)[1:])
        self.logs.setdefault(name, {})[bytes.fromhex(id)] = public

    def serve(self):
        self.server = StubServer(self._over_http)
        return self

    @property
    def line(self):
        """The line that names this witness in a policy file."""
        url = self.server.url if self.server else f"http://{self.name}.invalid"
        return f"witness {self.name} {self.key} {url}/prefix\n"

    def _over_http(self, request):
        if self.instead:
            return self.instead(request)
        if (request.command, request.path) != ("POST", "/prefix/add-checkpoint"):
            return reply(request, 404)
        status, body = self.add_checkpoint(request.body)
        media = "text/x.tlog.size" if status == 409 else "text/plain"
        return reply(request, status, body, {"Content-Type": media})

    def add_checkpoint(self, body):
        with self._lock:
            status, text = self._judge(body.decode())
            self.answers[status] += 1
        return status, text.encode()

    def cosign(self, note_text, seconds=None):
        seconds = int(time.time()) if seconds is None else seconds
        signature = self.private.sign(f"cosignature/v1\ntime {seconds}\n{note_text}".encode())
        id = bytes.fromhex(self.key.split("+")[1])
        return f"— {self.key_name} {b64(id + struct.pack('>Q', seconds) + signature)}\n"

    def _judge(self, body):
        request = re.fullmatch(
            r"old (0|[1-9]\d*)\n((?:[A-Za-z0-9+/]{43}=\n){0,63})\n"
            r"((.+)\n(0|[1-9]\d*)\n(.{44})\n)\n((?:— \S+ \S+\n)+)",
            body,
        )
        if not request:
            return 400, ""
        old, proof, note_text, origin, size, root, signatures = request.groups()
        old, size, root = int(old), int(size), base64.b64decode(root)
        path = [base64.b64decode(line) for line in proof.split()]
        if origin not in self.logs:
            return 404, ""
        if not self._is_signed(origin, note_text, signatures):
            return 403, ""
        if old > size:
            return 400, ""
        known_size, known_root = self.latest.get(origin, (0, sha256()))
        if old != known_size:
            return 409, f"{known_size}\n"
        if old == size:
            fits = root == known_root and not path
        else:
            fits = is_consistent(old, known_root, size, root, path) if old else not path
        if not fits:
            return 422, ""
        self.latest[origin] = size, root
        # The first line imitates a signature by a second key, which the log must ignore.
        return 200, f"— {self.key_name} {b64(bytes(2432))}\n{self.cosign(note_text)}"

    def _is_signed(self, origin, note_text, signatures):
        keys = self.logs[origin]
        lines = (line.split(" ")[1:] for line in signatures.splitlines())
        ours = [base64.b64decode(raw) for name, raw in lines if name == origin]
        ours = [raw for raw in ours if raw[:4] in keys]
        try:
            for raw in ours:
                keys[raw[:4]].verify(raw[4:], note_text.encode())
        except InvalidSignature:
            return False
        return bool(ours)


def policy_text(witnesses, least, log_key=None):
    log = f"log {log_key.strip()}\n" if log_key else ""
    group = f"group enough {least} {' '.join(it.name for it in witnesses)}\n"
    return f"{log}{''.join(it.line for it in witnesses)}{group}quorum enough\n"
