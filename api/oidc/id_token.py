"""Parses an ID token, and checks its signature and its claims."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

import msgspec
from joserfc import jws
from joserfc.errors import ClaimError, ExpiredTokenError, JoseError, MissingClaimError
from joserfc.jwk import Key
from joserfc.jwt import JWTClaimsRegistry

from api.oidc.errors import invalid_id_token
from ceelo_es import limits, system
from ceelo_es.domain.times import SECOND

# Only asymmetric algorithms are safe here. With HS256, a public key could serve as the secret.
_ALGORITHMS = (
    *("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"),
    *("ES256", "ES384", "ES512", "EdDSA", "Ed25519"),
)
# A provider signs access, logout and security event tokens with the same keys.
_OTHER_TYPES = ("at+jwt", "logout+jwt", "secevent+jwt")
# joserfc lets some built-in errors through when a header has values of the wrong type.
_MALFORMED = (JoseError, ValueError, TypeError, LookupError, AttributeError, RecursionError)
_CLAIM_PROBLEMS = {
    "aud": "has an audience (`aud`) that is not one of this server's client ids",
    "exp": "has an expiry (`exp`) that is not a time",
    "iat": "has a time of issue (`iat`) that is in the future, or is not a time",
    "nbf": "is not valid yet (`nbf`)",
    "sub": "has no usable subject (`sub`)",
}

_registry = jws.JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
_registry.max_header_length = limits.ID_TOKEN_BYTES  # Some providers add a certificate chain.


class IdToken:
    """A parsed token. Nothing in it can be trusted until `is_signed_by` has returned True."""

    def __init__(self, text: str) -> None:
        if len(text) > limits.ID_TOKEN_BYTES:
            raise invalid_id_token(f"is longer than {limits.ID_TOKEN_BYTES:,} characters")
        try:
            self._signed = jws.extract_compact(text.encode("ascii"), registry=_registry)
            header = self._signed.headers()
            _registry.check_header(header)
            self._claims = msgspec.json.decode(self._signed.payload, type=dict[str, Any])
        except (*_MALFORMED, msgspec.MsgspecError):
            raise invalid_id_token("is not a well-formed, signed JWT") from None
        if header["alg"] not in _ALGORITHMS:
            raise invalid_id_token("is not signed with an asymmetric algorithm, such as RS256")
        media_type = header.get("typ", "").lower().removeprefix("application/")
        if media_type in _OTHER_TYPES or "events" in self._claims:
            raise invalid_id_token("is another kind of token, such as an access token")
        self.key_id: str | None = header.get("kid")
        self.issuer = str(self._claims.get("iss"))

    def is_signed_by(self, keys: Iterable[Key]) -> bool:
        for key in keys:
            if self.key_id in (None, key.kid):
                with suppress(*_MALFORMED):  # The key may be for another algorithm.
                    if jws.validate_compact(self._signed, key, registry=_registry):
                        return True
        return False

    def check_claims(self, client_ids: Collection[str], nonce: str | None) -> str:
        """Returns the subject, if the token is for this server and is valid now."""
        claims = self._claims
        rules = JWTClaimsRegistry(
            now=system.now_micros() // SECOND,
            leeway=limits.ID_TOKEN_LEEWAY_SECONDS,
            aud={"essential": True, "values": list(client_ids)},
            sub={"essential": True},
            exp={"essential": True},
            iat={"essential": True},
        )
        try:
            rules.validate(claims)
        except ExpiredTokenError:
            raise invalid_id_token("has expired") from None
        except MissingClaimError as error:
            raise invalid_id_token(f"lacks a required claim ({error.claim})") from None
        except ClaimError as error:
            problem = _CLAIM_PROBLEMS.get(error.claim, "has a malformed claim")
            raise invalid_id_token(problem) from None
        # Google gives a mobile app a token whose `aud` is the backend and whose `azp` is the app.
        # So `azp` matters only if the token is also meant for somebody else.
        audiences = [claims["aud"]] if isinstance(claims["aud"], str) else claims["aud"]
        if not set(audiences) <= set(client_ids) and claims.get("azp") not in tuple(client_ids):
            raise invalid_id_token("has several audiences, and was issued to another one (`azp`)")
        if nonce is not None and claims.get("nonce") != nonce:
            raise invalid_id_token("does not have the expected nonce")
        subject: str = claims["sub"]
        if len(subject) > limits.SUBJECT_CHARACTERS:
            raise invalid_id_token(_CLAIM_PROBLEMS["sub"])
        return subject
