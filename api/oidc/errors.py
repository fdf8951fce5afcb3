"""The errors of signing in. None of them may repeat any part of a token."""

from api.oidc.config import ProviderConfig
from ceelo_es.errors import Forbidden, Unauthorized, Unavailable


def invalid_id_token(problem: str) -> Unauthorized:
    return Unauthorized("invalid_id_token", f"The ID token {problem}.")


def provider_unavailable(config: ProviderConfig, cause: str) -> Unavailable:
    """The cause is for the operator, so only the server's log shows it."""
    detail = f"Signing in with {config.name} is not possible at the moment. Try again later."
    return Unavailable("provider_unavailable", detail, cause=f"{config.issuer}: {cause}")


def sign_in_failed(problem: str) -> Forbidden:
    return Forbidden("sign_in_failed", f"{problem} Sign in again.")
