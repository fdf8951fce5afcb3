"""`ceelo serve`: checks its options, prepares the store, and starts the server."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from api.cli.maintenance import describe_broken
from api.cli.options import on_store
from api.cli.progress import progress_bar
from ceelo_es import limits
from ceelo_es.cli.options import FILE, option
from ceelo_es.cli.output import error_message
from ceelo_es.domain.admin.configuration import DEFAULTS
from ceelo_es.errors import Unavailable, Unusable
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from ceelo_es.tlog.policy import Policy
from ceelo_es.tlog.policy_file import read_policy

_CASH = click.IntRange(0, limits.AMOUNT)
_ORIGIN = r"https?://[^\s/?#]+"


@click.command()
@on_store
@option("--host", default="127.0.0.1", help="The address to listen on.")
@option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free one.")
@option("--workers", type=click.IntRange(1, 64), default=1, help="Processes.")
@option(
    "--connections",
    type=click.IntRange(16, 10**6),
    help=f"That one process keeps open. Default: {limits.CONNECTIONS}, or "
    f"{limits.CONNECTIONS_WITH_NO_RATE_LIMIT} with --rate-limit 0.",
)
@option(
    "--starting-cash", type=_CASH, default=DEFAULTS.starting_cash, help="What a new player gets."
)
@option(
    "--top-up",
    type=_CASH,
    default=DEFAULTS.top_up,
    help="What the daily top-up raises a player to.",
)
@option("--join-code", metavar="CODE", help="What a new player must give. A club needs none.")
@option(
    "--rate-limit",
    type=click.IntRange(0, 10**9),
    default=limits.REQUESTS_PER_MINUTE,
    help="Requests a minute for each caller. 0 lifts it, and the limits on registrations, "
    "open streams and the events of a host's tables.",
)
@option("--cors-origin", metavar="URL", multiple=True, help="A site whose pages may call the API.")
@option("--public-url", metavar="URL", help="The address in invite links.")
@option(
    "--trusted-proxies",
    type=click.IntRange(0, 8),
    default=0,
    help="How many proxies of yours add to X-Forwarded-For.",
)
@option("--policy", type=FILE, help="A C2SP tlog-policy, whose witnesses are asked to cosign.")
def serve(
    location: Location,
    host: str,
    port: int,
    workers: int,
    connections: int | None,
    cors_origin: tuple[str, ...],
    public_url: str | None,
    join_code: str | None,
    policy: Path | None,
    **numbers: int,
) -> None:
    """Serve the API and the pages."""
    from api.bootstrap import Services, Settings
    from api.server import serve as server
    from ceelo_es.application.processes.witnesses import check_usable

    origins = tuple(
        _parse_origin("--cors-origin", url) if url != "*" else url for url in cors_origin
    )
    public_url = public_url and _parse_origin("--public-url", public_url)
    witness_policy = read_policy(policy) if policy else Policy()
    check_usable(witness_policy)
    settings = Settings(
        location,
        cors_origins=origins,
        public_url=public_url,
        join_code=_parse_join_code(join_code),
        policy=witness_policy,
        connections=connections,
        **numbers,
    )
    with server.listen(host, port) as listener:
        with closing(Services(settings)) as services:
            with progress_bar("Catching up with the log") as progress:
                services.projections.prepare(progress)
            for line in (
                *describe_broken(services.projections),
                *_policy_warnings(services.store, witness_policy),
            ):
                click.echo(f"ceelo: {line}", err=True)
            try:
                services.notary.checkpoint()
            except Unavailable as error:
                click.echo(f"ceelo: {error_message(error)}", err=True)
        greet = partial(_print_greeting, location, *listener.getsockname()[:2])
        server.serve(settings, listener, workers, greet)


def _policy_warnings(store: Store, policy: Policy) -> Iterator[str]:
    key = store.meta()["verifier_key"]
    if policy.logs and key not in map(str, policy.logs):
        yield f"Warning: the policy does not name this log. To verify under it, add: log {key}"


def _parse_origin(flag: str, url: str) -> str:
    if not re.fullmatch(f"{_ORIGIN}/?", url):
        raise Unusable(f"{flag} takes a scheme and a host, like https://dice.example.org.")
    return url.rstrip("/")


def _parse_join_code(given: str | None) -> str | None:
    """An empty code is refused, or it would leave open a server that was meant to be closed."""
    if given is None and "CEELO_JOIN_CODE" not in os.environ:
        return None
    code = (given or "").strip()
    if not (0 < len(code) <= limits.JOIN_CODE_CHARACTERS and code.isprintable()):
        raise Unusable(f"--join-code takes 1 to {limits.JOIN_CODE_CHARACTERS} visible characters.")
    return code


def _print_greeting(location: Location, host: str, port: int) -> None:
    url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    store = f"--data {shlex.quote(str(location.data))}{' --database URL' if location.url else ''}"
    click.echo(
        f"Ceelo is serving at {url}\n"
        f"  Play:    open {url} in a browser\n"
        f"  The API: {url}/docs\n"
        f"  Staff:   {shlex.quote(sys.argv[0])} token operator --name NAME {store}\n"
        "Ctrl-C stops it."
    )
