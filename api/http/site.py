"""Checks that a request comes from this server's own pages, and keeps cookies for those pages."""

import hashlib
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from flask import Request, Response

from api.bootstrap import Settings
from ceelo_es.errors import Forbidden

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


class Cookie(NamedTuple):
    purpose: str
    seconds: int
    same_site: Literal["Strict", "Lax"]


@dataclass(frozen=True)
class Site:
    """The address of the pages, as the browser sees it."""

    origin: str
    path: str

    @classmethod
    def of(cls, request: Request, settings: Settings) -> "Site":
        """Refuses a request unless a browser says that a page of the same origin sent it."""
        origins, origin = _own_origins(request, settings), request.origin
        fetch_site = request.headers.get("Sec-Fetch-Site")
        if fetch_site == "same-origin" and origin in (None, "null"):
            origin = origins[0]  # The pages' Referrer-Policy lets a browser withhold the origin.
        if origin is None or origin not in origins or fetch_site not in (None, "same-origin"):
            raise Forbidden("origin_not_allowed", "Only this site's own pages may use this route.")
        return cls(origin, settings.public_path)

    def read(self, request: Request, cookie: Cookie) -> str | None:
        return request.cookies.get(self._name(cookie))

    def write(self, response: Response, cookie: Cookie, value: str | None) -> None:
        """Sets the cookie, or deletes it if the value is None."""
        response.set_cookie(
            self._name(cookie),
            value or "",
            max_age=cookie.seconds if value else 0,
            path="/" if self._is_secure else f"{self.path}/browser",  # `__Host-` requires "/".
            secure=self._is_secure,
            httponly=True,
            samesite=cookie.same_site,
        )

    @property
    def _is_secure(self) -> bool:
        return self.origin.startswith("https:")

    def _name(self, cookie: Cookie) -> str:
        """Browsers share cookies between the ports of a host, so each site has its own names."""
        site = hashlib.sha256(f"{self.origin}{self.path}".encode()).hexdigest()[:12]
        return f"{'__Host-' if self._is_secure else ''}ceelo-{cookie.purpose}-{site}"


def _own_origins(request: Request, settings: Settings) -> list[str]:
    """Returns the origins at which a browser may have opened the pages, the likeliest first."""
    host = request.host
    # A proxy that ends TLS may not say so, which is why HTTPS is always possible.
    direct = [_origin(request.scheme, host), _origin("https", host)]
    if not settings.public_url:
        return direct
    public = urlsplit(settings.public_url)
    public_origin = _origin(public.scheme, public.netloc)
    if public_origin in direct:
        return [public_origin]
    return [public_origin, *direct]


def _origin(scheme: str, host: str) -> str:
    return f"{scheme}://{host.lower().removesuffix(_DEFAULT_PORTS.get(scheme, ''))}"
