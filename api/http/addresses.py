"""Reads a client's address, and decides which addresses count as one client."""

import re
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv6Address, IPv6Network

_WITH_PORT = re.compile(r"\[([^]]+)\](?::\d+)?|([^:]+):\d+")


@lru_cache(maxsize=1024)
def source_of(address: str) -> str:
    """Returns what the limits on one address count against.

    Some proxies add the client's port to X-Forwarded-For, and it differs for each connection. An
    IPv6 host usually has a whole /64.
    """
    with_port = _WITH_PORT.fullmatch(address)
    host = with_port[1] or with_port[2] if with_port else address
    with suppress(ValueError):
        parsed = IPv6Address(host)
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return host
