"""The options of `ceelo serve` that name identity providers."""

import pytest

from api.cli.provider_options import parse_providers
from api.oidc.config import ProviderConfig
from tests.support.tools import ceelo

WEB = "--oidc https://id.example=web"


def test_client_ids_are_grouped_by_issuer():
    clients = ["https://id.example/a/=web", "http://[::1]:9=b=", "https://id.example/a/=ios"]
    assert parse_providers(clients, ["web=s3cret=="], "oidc") == (
        ProviderConfig("https://id.example/a/", ("web", "ios"), "s3cret=="),
        ProviderConfig("http://[::1]:9", ("b=",)),
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--oidc https://id.example", "ISSUER=CLIENT_ID"),
        ("--oidc https://id.example=", "ISSUER=CLIENT_ID"),
        ("--oidc id.example=web", "https://"),
        ("--oidc http://id.example=web", "loopback"),
        ("--oidc http://127.0.0.1.example=web", "loopback"),
        ("--oidc https://a:s3cret@id.example=web", "https://"),
        ("--oidc https://id.example?a=web", "no query"),
        ("--oidc https://[=web", "https://"),
        ("--registration oidc", "needs --oidc"),
        ("--registration closed", "'open', 'oidc'"),
        (f"{WEB} --oidc-secret s3cret", "CLIENT_ID=SECRET"),
        (f"{WEB} --oidc-secret s3cret==", "first client id"),
        (f"{WEB} --oidc https://id.example=ios --oidc-secret ios=s3cret", "first client id"),
        (f"{WEB} --oidc https://other.example=web --oidc-secret web=s3cret", "two issuers"),
        (f"{WEB} --oidc-secret web=s3cret --oidc-secret web=other", "two secrets"),
    ],
)
def test_a_wrong_option_is_explained_before_anything_is_created(tmp_path, flags, message):
    ran = ceelo("serve", "--data", tmp_path / "data", *flags.split())
    assert ran.status == 2
    assert message in ran.err
    assert "s3cret" not in ran.out + ran.err
    assert not (tmp_path / "data").exists()
