"""Checks the options of `ceelo serve` that name identity providers.

No message repeats an option's value, because a misplaced one could be a secret.
"""

from collections.abc import Iterable

from api.oidc.config import ProviderConfig, is_secure_url
from ceelo_es.errors import Unusable


def parse_providers(
    clients: Iterable[str], secrets: Iterable[str], registration: str
) -> tuple[ProviderConfig, ...]:
    client_ids: dict[str, list[str]] = {}
    for issuer, client_id in map(_parse_client, clients):
        client_ids.setdefault(issuer, []).append(client_id)
    if registration == "oidc" and not client_ids:
        raise Unusable("--registration oidc needs --oidc ISSUER=CLIENT_ID, or nobody can sign up.")
    secret_of = _parse_secrets(secrets, [ids[0] for ids in client_ids.values()])
    return tuple(
        ProviderConfig(issuer, tuple(dict.fromkeys(ids)), secret_of.get(ids[0]))
        for issuer, ids in client_ids.items()
    )


def _parse_client(given: str) -> tuple[str, str]:
    issuer, client_id = _split_pair(
        given, "--oidc takes ISSUER=CLIENT_ID, like https://accounts.google.com=1234.example."
    )
    if "?" in issuer or not is_secure_url(issuer):
        raise Unusable(
            "--oidc takes an issuer that is an https:// URL with no query. "
            "http:// is accepted only for localhost and loopback addresses."
        )
    return issuer, client_id


def _parse_secrets(given: Iterable[str], page_client_ids: list[str]) -> dict[str, str]:
    secrets: dict[str, str] = {}
    for pair in given:
        client_id, secret = _split_pair(pair, "--oidc-secret takes CLIENT_ID=SECRET.")
        if client_id not in page_client_ids:
            raise Unusable(
                "--oidc-secret must name the first client id that --oidc gives for an issuer. "
                "Only the web pages need a secret, and they use that id."
            )
        if page_client_ids.count(client_id) > 1:
            raise Unusable(
                "--oidc-secret names a client id that two issuers have, so each would be sent "
                "the secret. Give them different client ids."
            )
        if secrets.setdefault(client_id, secret) != secret:
            raise Unusable("--oidc-secret gives two secrets for one client id.")
    return secrets


def _split_pair(given: str, usage: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in given.partition("="))
    if not (name and value and (name + value).isprintable()):
        raise Unusable(usage)
    return name, value
