"""What every outgoing connection shares, by HTTP or WebSocket: its proxy and its certificates."""

import os
import re
import ssl
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx
from socksio import SOCKSError

from ceelo_es import system
from ceelo_es.domain.times import SECOND, datetime_to_micros
from ceelo_es.errors import Unusable

# A request raises one of these if it gets no response. httpx lets a SOCKS error through as it is.
REQUEST_ERRORS = (httpx.RequestError, SOCKSError)

_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
_HOST = re.compile(rb"[\w.:-]+")


def is_address(url: str, schemes: tuple[str, ...] = ("http", "https")) -> bool:
    """Whether the URL has one of the schemes, a valid host, and no query or fragment."""
    try:
        address = httpx.URL(url)
        has_host = bool(_HOST.fullmatch(address.raw_host)) and 0 < (address.port or 80) < 2**16
    except (httpx.InvalidURL, ValueError):
        return False
    return address.scheme in schemes and has_host and not {"?", "#"} & set(url)


def server_url(url: str) -> str:
    """Checks the URL that a user gave for a Ceelo server, and returns it ready for a path."""
    if not is_address(url):
        raise Unusable(
            "The server's URL must have a scheme and a host, like https://dice.example.org."
        )
    return str(httpx.URL(url)).rstrip("/")


def hint_about_url(url: str, status: int) -> str:
    """Returns a sentence to append to an error that the server's URL may have caused, or "".

    Such a URL is not refused outright, because a proxy may serve Ceelo under any path.
    """
    if status == 404 and url.endswith("/v1"):
        return " Try the server's URL without its final /v1, which Ceelo adds by itself."
    return ""


def http_client(url: str, **settings: Any) -> httpx.Client:
    """Returns a client for the server at this URL."""
    proxy, context = proxy_for(url), ssl_context()
    is_over_tls = proxy is not None and proxy.startswith("https:")
    via = proxy and httpx.Proxy(proxy, ssl_context=context if is_over_tls else None)
    return httpx.Client(proxy=via, verify=context, trust_env=False, **settings)


def proxy_for(url: str) -> str | None:
    """Returns the proxy that the environment chooses for an HTTP or HTTPS URL."""
    address, proxies = httpx.URL(url), getproxies()
    kind = address.scheme if address.scheme in proxies else "all"
    if kind not in proxies or proxy_bypass(address.host) or proxy_bypass(address.netloc.decode()):
        return None
    proxy = proxies[kind] if "://" in proxies[kind] else f"http://{proxies[kind]}"
    if not is_address(proxy, _PROXY_SCHEMES):
        # The value may contain a password, so it is not shown.
        variable = f"{kind}_proxy" if os.environ.get(f"{kind}_proxy") else f"{kind}_proxy".upper()
        raise Unusable(
            f"The environment variable {variable} is not the URL of a proxy. It must have a host, "
            f"and one of these schemes: {', '.join(_PROXY_SCHEMES)}."
        )
    return proxy


def ssl_context() -> ssl.SSLContext:
    """Trusts the system's certificates and Mozilla's, unless a variable names others instead."""
    for variable, argument in (("SSL_CERT_FILE", "cafile"), ("SSL_CERT_DIR", "capath")):
        if path := os.environ.get(variable):
            try:
                os.stat(path)
                return _context_of(**{argument: path})
            except OSError as error:
                raise Unusable(
                    f"The environment variable {variable} names {path}, which has no usable "
                    f"certificates: {error.strerror}."
                ) from None
    return _default_context()


def retry_after_seconds(header: str | None) -> float:
    """Reads a Retry-After header, which is a number of seconds or a date. The default is 0."""
    text = (header or "").strip()
    if re.fullmatch("[0-9]{1,18}", text):
        return int(text)
    with suppress(ValueError, TypeError, OverflowError):
        until = datetime_to_micros(parsedate_to_datetime(text))
        return max(0, (until - system.now_micros()) / SECOND)
    return 0


@cache
def _context_of(cafile: str | None = None, capath: str | None = None) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=cafile, capath=capath)


@cache
def _default_context() -> ssl.SSLContext:
    context = httpx.create_ssl_context(trust_env=False)
    context.load_default_certs()
    return context
