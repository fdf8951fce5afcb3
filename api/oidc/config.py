"""What the operator says about an identity provider."""

from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from ceelo_es import limits

GOOGLE = "https://accounts.google.com"
_NAMES = {GOOGLE: "Google", "https://appleid.apple.com": "Apple"}


@dataclass(frozen=True)
class ProviderConfig:
    issuer: str
    client_ids: tuple[str, ...]
    secret: str | None = field(default=None, repr=False)  # This belongs to `page_client_id`.

    @property
    def page_client_id(self) -> str:
        return self.client_ids[0]

    @property
    def name(self) -> str:
        """The name on the "Sign in with" button."""
        return _NAMES.get(self.issuer) or urlsplit(self.issuer).hostname or self.issuer


def is_secure_url(url: str) -> bool:
    """Whether the URL uses HTTPS, or HTTP on loopback. It may have a query, but no password."""
    from ceelo_es import network  # A server with no provider should not load httpx.

    address = url.partition("?")[0]
    if not (url.isascii() and url.isprintable()) or {" ", "#", "\\"} & set(url):
        return False
    if len(url) > limits.PROVIDER_URL_CHARACTERS:
        return False
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    is_secure = parts.scheme == "https" or is_loopback(address)
    return is_secure and "@" not in parts.netloc and network.is_address(address)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
