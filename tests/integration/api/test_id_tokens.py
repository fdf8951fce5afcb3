"""Which ID tokens are accepted, and how a provider's keys are fetched and cached."""

import asyncio
import hmac
import json
import pickle
import time
from base64 import urlsafe_b64encode
from datetime import timedelta

import pytest
from freezegun import freeze_time
from hypothesis import given, settings
from hypothesis import strategies as st
from joserfc.jwk import ECKey, OctKey, OKPKey, RSAKey

from api.oidc import endpoints
from api.oidc.config import GOOGLE, ProviderConfig
from api.oidc.providers import Providers
from ceelo_es import limits
from ceelo_es.errors import CeeloError, Unauthorized, Unavailable, Unusable
from tests.support import stub_server
from tests.support.in_process import on_the_loop
from tests.support.oidc_stub import CLIENT_ID, DISCOVERY, KEYS, OidcStub, new_key, reply_json
from tests.support.tools import eventually

SUBJECT = "ada@example.org"
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


@pytest.fixture(autouse=True)
def _short_pause(monkeypatch):
    """freezegun cannot reach the event loop's timers."""
    monkeypatch.setattr(limits, "PROVIDER_REFETCH_SECONDS", 0.01)


@pytest.fixture
def providers(provider):
    return Providers([ProviderConfig(provider.issuer, (CLIENT_ID, "ios"))])


@pytest.fixture
def clock():
    with freeze_time("2027-01-01") as frozen:
        yield lambda seconds: frozen.tick(timedelta(seconds=seconds))


def subject_of(providers, token, nonce=None):
    return on_the_loop(providers.verify(token, nonce)).subject


def refusal_of(providers, token, nonce=None, kind=Unauthorized):
    with pytest.raises(kind) as raised:
        subject_of(providers, token, nonce)
    error = raised.value
    assert error.code == ("invalid_id_token" if kind is Unauthorized else "provider_unavailable")
    text = f"{error.detail} {error.extra}"
    assert SUBJECT not in text
    assert "eyJ" not in text
    return text


def start(providers, tokens):
    """Starts to verify the tokens together, and returns a function that gives the outcomes."""

    async def verify(token):
        try:
            return (await providers.verify(token)).subject
        except CeeloError as error:
            return error.code

    async def start_all():
        return asyncio.gather(*map(verify, tokens))

    running = on_the_loop(start_all())
    return lambda: on_the_loop(asyncio.wait_for(running, 30))


def segment(value):
    raw = value if isinstance(value, bytes) else json.dumps(value).encode()
    return urlsafe_b64encode(raw).decode().rstrip("=")


@pytest.mark.parametrize(
    "claims",
    [
        {},
        {"aud": "ios"},
        {"aud": [CLIENT_ID]},
        {"aud": [CLIENT_ID, "ios"]},
        {"aud": ["another", CLIENT_ID], "azp": CLIENT_ID},
        {"azp": "the-android-app"},
        {"nonce": "not asked for"},
    ],
)
def test_a_good_token_gives_its_identity(providers, provider, claims):
    identity = on_the_loop(providers.verify(provider.id_token(SUBJECT, **claims), None))
    assert (identity.issuer, identity.subject) == (provider.issuer, SUBJECT)


@pytest.mark.parametrize("algorithm", ["RS256", "PS256", "Ed25519"])
def test_other_kinds_of_key_work(providers, provider, algorithm):
    provider.keys = [OKPKey.generate_key() if algorithm == "Ed25519" else RSAKey.generate_key()]
    token = provider.id_token(SUBJECT, header={"alg": algorithm, "nonstandard": 1})
    assert subject_of(providers, token) == SUBJECT


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"iss": "http://127.0.0.1"}, "issuer"),
        ({"iss": None}, "issuer"),
        ({"aud": "another"}, "audience"),
        ({"aud": f"{CLIENT_ID}-2"}, "audience"),
        ({"aud": []}, "audience"),
        ({"aud": ["another", CLIENT_ID]}, "azp"),
        ({"aud": ["another", CLIENT_ID], "azp": "another"}, "azp"),
        ({"aud": None}, "(aud)"),
        ({"exp": 1}, "expired"),
        ({"exp": None}, "(exp)"),
        ({"exp": "never"}, "expiry"),
        ({"exp": float("nan")}, "well-formed"),
        ({"iat": 2**40}, "future"),
        ({"nbf": 2**40}, "not valid yet"),
        ({"sub": None}, "(sub)"),
        *(({"sub": sub}, "subject") for sub in ("", 7, [SUBJECT], "x" * 256)),
        ({"sub": "\ud800"}, "well-formed"),
        ({"nonce": "another"}, "nonce"),
        ({"nonce": None}, "nonce"),
        ({"events": {}}, "another kind"),
        ({"header": {"typ": "at+JWT"}}, "another kind"),
        ({"padding": "x" * limits.ID_TOKEN_BYTES}, "longer"),
    ],
)
def test_a_wrong_claim_is_refused_by_name(providers, provider, claims, cause):
    token = provider.id_token(SUBJECT, **{"nonce": "n"} | claims)
    assert cause in refusal_of(providers, token, "n")


def test_clocks_may_differ_by_the_leeway(providers, provider, clock):
    token, leeway = provider.id_token(SUBJECT), limits.ID_TOKEN_LEEWAY_SECONDS
    clock(-leeway - 1)
    assert "future" in refusal_of(providers, token)
    clock(1)
    assert subject_of(providers, token) == SUBJECT
    clock(leeway + 600 + leeway - 1)
    assert subject_of(providers, token) == SUBJECT
    clock(1)
    assert "expired" in refusal_of(providers, token)


def test_a_server_with_no_provider_refuses_every_token(provider):
    assert "no identity provider" in refusal_of(Providers(()), provider.id_token(SUBJECT))


def test_both_spellings_of_googles_issuer_are_one_identity(provider, monkeypatch):
    discovery = endpoints.Discovery(GOOGLE, provider.issuer + KEYS)
    monkeypatch.setattr(endpoints, "fetch_discovery", lambda issuer: discovery)
    google = Providers([ProviderConfig(GOOGLE, (CLIENT_ID,))])
    for issuer in (GOOGLE, "accounts.google.com"):
        assert on_the_loop(google.verify(provider.id_token("7", iss=issuer))) == (GOOGLE, "7")


def test_a_wrong_key_is_refused_whatever_the_header_offers(providers, provider):
    with OidcStub() as other:
        key = other.keys[0]
        offers = {"jku": other.issuer + KEYS, "jwk": key.as_dict(private=False)}
        for header in ({}, offers, {"kid": provider.keys[0].kid}):
            assert "signature" in refusal_of(providers, provider.id_token(SUBJECT, key, header))
        assert not other.requests


def test_one_provider_cannot_sign_for_another(provider):
    with OidcStub() as other:
        both = Providers([provider.config, other.config])
        assert subject_of(both, other.id_token(SUBJECT)) == SUBJECT
        assert "signature" in refusal_of(both, other.id_token(SUBJECT, iss=provider.issuer))


@pytest.mark.parametrize("algorithm", ["none", "None", "HS256"])
def test_a_token_needs_an_asymmetric_signature(providers, provider, algorithm):
    key = provider.keys[0]
    signed = f"{segment({'alg': algorithm, 'kid': key.kid})}.{segment(provider.claims(SUBJECT))}"
    digest = hmac.digest(key.as_pem(private=False), signed.encode(), "sha256")
    token = f"{signed}.{segment(digest) if algorithm == 'HS256' else ''}"
    assert "asymmetric" in refusal_of(providers, token)


@pytest.mark.parametrize(
    "token",
    [
        *("", "..", "a.b.c", "a.b.c.d.e", "é.\ud800.x"),
        *(f"{segment(it)}.e30.AA" for it in (["alg"], "alg", 1, b"\xff", b"[" * 5000)),
        *(f"{segment({'alg': 'ES256'})}.{segment(it)}.AA" for it in ([], b'{"a":' * 2000)),
    ],
    ids=lambda token: ascii(token[:30]),
)
def test_text_that_is_no_token_is_refused(providers, token):
    assert "well-formed" in refusal_of(providers, token)


def test_no_value_in_a_header_or_a_claim_causes_another_error(providers, provider):
    header_names = st.sampled_from(["alg", "kid", "typ", "crit", "b64", "jwk", "jku", "x5c"])
    claim_names = st.sampled_from(["iss", "aud", "azp", "sub", "exp", "iat", "nbf", "jti", "nonce"])

    @settings(max_examples=100)
    @given(header_names, claim_names, JSON)
    def check(header_name, claim_name, value):
        header = segment({"alg": "ES256", "kid": provider.keys[0].kid, header_name: value})
        odd_header = f"{header}.{provider.id_token(SUBJECT).partition('.')[2]}"
        odd_claim = provider.id_token(SUBJECT, **{claim_name: value})
        assert start(providers, [odd_header, odd_claim])()[0] == "invalid_id_token"

    check()


def test_keys_are_fetched_once_and_only_when_needed(providers, provider):
    assert not provider.requests
    for _ in range(2):
        assert start(providers, [provider.id_token("a")] * 20)() == ["a"] * 20
    assert provider.requests == {DISCOVERY: 1, KEYS: 1}


@pytest.mark.parametrize("has_key_ids", [True, False])
def test_a_new_key_works_at_once_and_the_withdrawn_one_stops(providers, provider, has_key_ids):
    def token():
        key = provider.keys[-1]
        return provider.id_token(
            SUBJECT, key if has_key_ids else type(key).import_key(key.as_pem(True))
        )

    old = token()
    assert subject_of(providers, old) == SUBJECT
    provider.rotate()
    assert subject_of(providers, token()) == SUBJECT
    assert "signature" in refusal_of(providers, old)


def test_a_key_that_is_published_during_a_fetch_works(providers, provider):
    subject_of(providers, provider.id_token(SUBJECT))
    provider.hang()
    earlier = start(providers, [provider.id_token("a", new_key())])
    eventually(lambda: provider.requests[KEYS] == 2)
    provider.rotate()
    later = start(providers, [provider.id_token("b")])
    provider.resume()
    assert (earlier(), later()) == (["invalid_id_token"], ["b"])


def test_made_up_key_ids_cost_one_request_for_each_pause(providers, provider, monkeypatch):
    monkeypatch.setattr(limits, "PROVIDER_REFETCH_SECONDS", 0.1)
    tokens = [provider.id_token(SUBJECT, new_key()) for _ in range(30)]
    started = time.monotonic()
    for _ in range(3):
        assert set(start(providers, tokens)()) == {"invalid_id_token"}
    assert provider.requests[DISCOVERY] == 1
    assert 3 <= provider.requests[KEYS] <= 1.1 + (time.monotonic() - started) / 0.1


def test_old_keys_are_refreshed_while_requests_go_on(providers, provider, clock):
    withdrawn = provider.keys[0]
    subject_of(providers, provider.id_token(SUBJECT))
    provider.rotate()
    provider.hang()
    clock(limits.PROVIDER_REFRESH_SECONDS + 1)
    token = provider.id_token(SUBJECT, withdrawn)
    assert subject_of(providers, token) == SUBJECT
    eventually(lambda: provider.requests[DISCOVERY] == 2)
    provider.resume()
    eventually(lambda: start(providers, [token])() == ["invalid_id_token"])


def test_stale_keys_outlast_an_outage_for_a_stated_time(providers, provider, clock, caplog):
    subject_of(providers, provider.id_token(SUBJECT))
    provider.failing = True
    clock(limits.PROVIDER_STALE_SECONDS)
    assert subject_of(providers, provider.id_token(SUBJECT)) == SUBJECT
    assert "500" in refusal_of(providers, provider.id_token(SUBJECT, new_key()), kind=Unavailable)
    clock(1)
    assert "500" in refusal_of(providers, provider.id_token(SUBJECT), kind=Unavailable)
    assert caplog.text.count("is failing") == 1
    provider.failing = False
    assert subject_of(providers, provider.id_token(SUBJECT)) == SUBJECT


def test_a_hung_provider_delays_only_tokens_whose_key_is_unknown(provider, monkeypatch):
    monkeypatch.setattr(limits, "PROVIDER_WAITING", 3)
    with OidcStub() as healthy:
        both, cached = Providers([provider.config, healthy.config]), provider.id_token("cached")
        subject_of(both, cached)
        provider.rotate(keep_old=True)
        provider.hang()
        waiting = start(both, [provider.id_token("new")] * 4)
        assert start(both, [cached, healthy.id_token("other")])() == ["cached", "other"]
        provider.resume()
        assert waiting() == ["new", "new", "new", "provider_unavailable"]


def test_the_wait_for_a_hung_provider_is_bounded(providers, provider, monkeypatch):
    monkeypatch.setattr(limits, "PROVIDER_WAIT_SECONDS", 0.02)
    provider.hang()
    for _ in range(3):
        assert "in time" in refusal_of(providers, provider.id_token(SUBJECT), kind=Unavailable)
    assert provider.requests.total() <= 1


BAD_ANSWERS = stub_server.MALFORMED | stub_server.BROKEN | stub_server.HUGE
BAD_ANSWERS |= {
    ascii(it)[:20]: lambda request, it=it: reply_json(request, it)
    for it in ([], {}, {"keys": {}}, {"keys": []}, {"keys": [new_key().as_dict()] * 101})
}


@pytest.mark.parametrize("path", [DISCOVERY, KEYS])
def test_a_bad_response_makes_the_provider_unavailable(provider, path):
    for answer in BAD_ANSWERS.values():
        provider.answers[path] = answer
        refusal_of(Providers([provider.config]), provider.id_token(SUBJECT), kind=Unavailable)


@pytest.mark.parametrize(
    "fields",
    [
        {"issuer": "https://another.example"},
        {"jwks_uri": None},
        {"jwks_uri": "http://[::1"},
        {"token_endpoint": "http://plain.example/token"},
        {"authorization_endpoint": "javascript:alert(1)"},
        {"authorization_endpoint": "https://id.example/?" + "x" * 70_000},
    ],
)
def test_a_wrong_discovery_document_is_not_used(providers, provider, fields):
    provider.discovery = fields
    assert "discovery" in refusal_of(providers, provider.id_token(SUBJECT), kind=Unavailable)
    assert provider.requests == {DISCOVERY: 1}


def test_a_remote_provider_cannot_name_an_endpoint_on_loopback(provider, monkeypatch):
    document = endpoints.Discovery("https://id.example", provider.issuer + KEYS)
    monkeypatch.setattr(endpoints, "_request", lambda *_: document)
    with pytest.raises(Unusable, match="jwks_uri"):
        endpoints.fetch_discovery(document.issuer)


@pytest.mark.filterwarnings("ignore:Key size")
def test_odd_and_weak_keys_are_ignored(providers, provider):
    good, weak = provider.keys[0].as_dict(private=False), RSAKey.generate_key(1024, auto_kid=True)
    odd = [None, 1, "key", [], {}, {"kty": "future"}, {"kty": []}, {"kty": "RSA", "n": 1}]
    odd += [good | change for change in ({"crv": "P-1"}, {"x": "AA"}, {"kid": []}, {"use": "enc"})]
    odd += [OctKey.generate_key().as_dict(private=True), weak.as_dict(private=False)]
    provider.answers[KEYS] = lambda request: reply_json(request, {"keys": [*odd, good]})
    assert subject_of(providers, provider.id_token(SUBJECT)) == SUBJECT
    assert "signature" in refusal_of(providers, provider.id_token(SUBJECT, weak, {"alg": "RS256"}))


@pytest.mark.filterwarnings("ignore:EdDSA")
def test_an_algorithm_that_does_not_fit_the_key_is_refused(providers, provider):
    provider.keys = [RSAKey.generate_key(parameters={"kid": "k"})]
    provider.keys += [
        ECKey.generate_key(it, {"kid": "k"}) for it in ("P-256", "P-521", "secp256k1")
    ]
    provider.keys += [
        OKPKey.generate_key(it, {"kid": "k"}) for it in ("Ed25519", "Ed448", "X25519")
    ]
    for algorithm in ("RS256", "PS512", "ES256", "ES384", "ES512", "EdDSA", "Ed25519"):
        signed = f"{segment({'alg': algorithm, 'kid': 'k'})}.{segment(provider.claims(SUBJECT))}"
        for length in (0, 1, 64, 132, 256):
            assert "signature" in refusal_of(providers, f"{signed}.{segment(bytes(length))}")


def test_a_config_reaches_a_worker_but_never_prints_its_secret():
    config = ProviderConfig(GOOGLE, ("web",), "s3cret")
    assert pickle.loads(pickle.dumps(config)) == config
    assert "s3cret" not in repr(config)
