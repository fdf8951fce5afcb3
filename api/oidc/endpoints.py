"""The requests to an identity provider. Each blocks, and raises `Unusable` if it fails."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import quote_plus, urlencode

import msgspec
from joserfc.jwk import JWKRegistry, Key, RSAKey

from api.oidc.config import ProviderConfig, is_loopback, is_secure_url
from api.oidc.errors import sign_in_failed
from ceelo_es import limits
from ceelo_es.errors import Unusable

_MIN_RSA_BITS = 2048
# These are the errors of RFC 6749 that point to a wrong setting. Other text is not logged.
_CLIENT_ERRORS = ("invalid_client", "unauthorized_client", "invalid_request")

T = TypeVar("T")


class Discovery(msgspec.Struct, frozen=True):
    """A provider's discovery document. One that serves only apps may lack the code flow."""

    issuer: str
    jwks_uri: str
    authorization_endpoint: str | None = None
    token_endpoint: str | None = None
    token_endpoint_auth_methods_supported: list[str] | None = None


class _KeySet(msgspec.Struct):
    keys: list[Any]


class _TokenResponse(msgspec.Struct):
    id_token: str | None = None
    error: Any = None


def fetch_discovery(issuer: str) -> Discovery:
    url = f"{issuer.removesuffix('/')}/.well-known/openid-configuration"
    document = _request("discovery document", Discovery, url)
    if document.issuer != issuer:
        raise Unusable(f"The discovery document names another issuer, {document.issuer[:200]!a}.")
    for name in ("jwks_uri", "authorization_endpoint", "token_endpoint"):
        endpoint = getattr(document, name)
        if endpoint is not None and not _is_allowed_endpoint(endpoint, issuer):
            raise Unusable(f"The discovery document's {name} is not a public HTTPS URL.")
    return document


def fetch_keys(discovery: Discovery) -> tuple[Key, ...]:
    """Returns the keys that can verify a signature, and ignores the others, as RFC 7517 asks."""
    listed = _request("key set", _KeySet, discovery.jwks_uri).keys
    if len(listed) > limits.PROVIDER_KEYS:
        raise Unusable(f"The key set has more than {limits.PROVIDER_KEYS} keys.")
    if keys := tuple(filter(None, map(_import_key, listed))):
        return keys
    raise Unusable("The key set has no usable signing key.")


def exchange_code(config: ProviderConfig, discovery: Discovery, grant: Mapping[str, str]) -> str:
    """Returns the ID token for an authorization code. The token is not verified yet."""
    if discovery.token_endpoint is None:
        raise Unusable("The discovery document has no token_endpoint.")
    form = {"grant_type": "authorization_code", "client_id": config.page_client_id, **grant}
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    methods = discovery.token_endpoint_auth_methods_supported or ["client_secret_basic"]
    if config.secret and "client_secret_basic" in methods:
        pair = f"{quote_plus(config.page_client_id)}:{quote_plus(config.secret)}"
        headers["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
    elif config.secret:
        form["client_secret"] = config.secret
    url, body = discovery.token_endpoint, urlencode(form).encode()
    response = _request("token response", _TokenResponse, url, headers, body, (200, 400, 401))
    if response.error == "invalid_grant":
        raise sign_in_failed(f"{config.name} refused the code, which may be used or expired.")
    if response.error in _CLIENT_ERRORS:
        raise Unusable(f"The token endpoint says {response.error}. Check --oidc and --oidc-secret.")
    if not response.id_token:
        raise Unusable("The token response has no ID token.")
    return response.id_token


def _is_allowed_endpoint(url: str, issuer: str) -> bool:
    """A remote provider must not direct requests to this machine's own ports."""
    return is_secure_url(url) and (is_loopback(issuer) or not is_loopback(url))


def _import_key(member: Any) -> Key | None:
    try:
        if member["kty"] == "oct" or member.get("use", "sig") != "sig":
            return None
        key = JWKRegistry.import_key(member)
        is_weak = isinstance(key, RSAKey) and key.public_key.key_size < _MIN_RSA_BITS
    except Exception:  # joserfc raises many kinds of error for a malformed key.
        return None
    return None if is_weak else key


def _request(
    what: str,
    shape: type[T],
    url: str,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    statuses: tuple[int, ...] = (200,),
) -> T:
    from ceelo_es import bounded_http  # A server with no provider should not load httpx.

    bounds = bounded_http.Bounds(limits.PROVIDER_REQUEST_SECONDS, limits.PROVIDER_REPLY_BYTES)
    all_headers = {"Accept": "application/json", **(headers or {})}
    try:
        with bounded_http.request(url, bounds, all_headers, body) as response:
            if response.status not in statuses:
                raise Unusable(f"The status is {response.status}.")
            return msgspec.json.decode(response.read(), type=shape)
    except Unusable as error:
        raise Unusable(f"The {what} could not be fetched. {error.detail}") from None
    except (msgspec.MsgspecError, ValueError, RecursionError):
        raise Unusable(f"The {what} is malformed.") from None
