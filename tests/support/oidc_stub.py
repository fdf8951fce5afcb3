"""An OpenID Connect provider on loopback, in the test's own process.

with OidcStub() as stub:
    api = open_api(location, oidc=(stub.config,))
    api.post("/v1/sessions", body={"id_token": stub.id_token("ada"), "name": "Ada"})
"""

import hashlib
import json
import threading
from base64 import urlsafe_b64encode
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

from joserfc import jws
from joserfc.jwk import ECKey

from api.oidc.config import ProviderConfig
from ceelo_es import system
from tests.support.stub_server import StubServer, reply

CLIENT_ID = "ceelo-test"
DISCOVERY, KEYS, TOKEN = "/.well-known/openid-configuration", "/keys", "/token"


def new_key(kid=None):
    return ECKey.generate_key("P-256", {"kid": kid} if kid else None, auto_kid=not kid)


class OidcStub:
    def __init__(self):
        self.keys = [new_key()]  # All are published, and the last one signs.
        self.discovery = {}  # These fields replace those of the discovery document.
        self.answers = {}  # A handler here replaces the stub's own for that path.
        self.failing = False  # While this is set, every request gets 500.
        self.requests = Counter()  # The count of requests for each path.
        self.token_requests = []  # The headers and the form of each request to exchange a code.
        self._grants = {}
        self._responding = threading.Event()
        self._responding.set()
        self._server = StubServer(self._answer)
        self.issuer = self._server.url
        self.config = ProviderConfig(self.issuer, (CLIENT_ID,))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.resume()
        self._server.stop()

    def hang(self):
        """Holds back every response until `resume`."""
        self._responding.clear()

    def resume(self):
        self._responding.set()

    def rotate(self, keep_old=False):
        self.keys = [*(self.keys if keep_old else ()), new_key()]

    def claims(self, subject, **overrides):
        """An override of None removes the claim."""
        now = system.now_micros() // 10**6
        usual = {"iss": self.issuer, "aud": CLIENT_ID, "sub": subject, "iat": now, "exp": now + 600}
        return {name: value for name, value in (usual | overrides).items() if value is not None}

    def id_token(self, subject, key=None, header=None, **overrides):
        key = key or self.keys[-1]
        header = {"alg": "ES256", **({"kid": key.kid} if key.kid else {}), **(header or {})}
        registry = jws.JWSRegistry(algorithms=[header["alg"]], strict_check_header=False)
        payload = json.dumps(self.claims(subject, **overrides))
        return jws.serialize_compact(header, payload, key, registry=registry)

    def authorize(self, url, subject, **overrides):
        """Signs the subject in at an authorization URL, and returns the redirect's parameters."""
        asked = dict(parse_qsl(urlsplit(url).query))
        code = system.random_id()
        self._grants[code] = asked, self.id_token(subject, **{"nonce": asked["nonce"]} | overrides)
        return {"code": code, "state": asked["state"], "iss": self.issuer}

    def _answer(self, request):
        self.requests[request.path] += 1
        published = [key.as_dict(private=False) for key in self.keys]
        self._responding.wait()
        if self.failing:
            reply(request, 500)
        elif request.path in self.answers:
            self.answers[request.path](request)
        elif request.path == DISCOVERY:
            reply_json(request, self._discovery_document())
        elif request.path == KEYS:
            reply_json(request, {"keys": published})
        elif request.path == TOKEN:
            self._exchange(request)
        else:
            reply(request, 404)

    def _discovery_document(self):
        return {
            "issuer": self.issuer,
            "jwks_uri": self.issuer + KEYS,
            "authorization_endpoint": f"{self.issuer}/authorize",
            "token_endpoint": self.issuer + TOKEN,
            **self.discovery,
        }

    def _exchange(self, request):
        form = dict(parse_qsl(request.body.decode()))
        self.token_requests.append((request.headers, form))
        asked, id_token = self._grants.pop(form["code"], ({}, None))
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        sent = form | {"code_challenge": urlsafe_b64encode(digest).decode().rstrip("=")}
        if all(asked.get(it) == sent[it] for it in ("code_challenge", "client_id", "redirect_uri")):
            reply_json(request, {"id_token": id_token})
        else:
            reply_json(request, {"error": "invalid_grant"}, 400)


def reply_json(request, value, status=200):
    reply(request, status, json.dumps(value).encode(), {"Content-Type": "application/json"})
