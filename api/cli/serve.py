"""`ceelo serve`: checks its options, prepares the store, and starts the server."""

import math
import os
import re
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from api.cli.maintenance import describe_broken
from api.cli.options import on_store
from api.cli.progress import progress_bar
from api.cli.secret_files import or_from_file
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
_SAME_ON_EVERY_SERVER = (
    "A change is recorded in the log and shown to auditors, so use the same value on every server."
)
# An app's web view has a scheme of its own, as in capacitor://localhost.
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^\s/?#]+/?")
_PUBLIC_URL = re.compile(r"https?://[^\s/?#]+(/[\w~-][\w.~-]*)*/?", re.ASCII)


@click.command()
@on_store
@option("--host", default="127.0.0.1", metavar="ADDRESS", help="Listen on this address.")
@option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="Listen on this port. Give 0 to use any free port.",
)
@option(
    "--workers",
    type=click.IntRange(1, 64),
    default=1,
    metavar="N",
    help="Run this many server processes, from 1 to 64. They share one write lock, and each "
    "needs a CPU core of its own. With 2 or more, a supervisor replaces a process that dies.",
)
@option(
    "--connections",
    type=click.IntRange(16, 10**6),
    metavar="N",
    help="Allow this many open connections in each process, including streams and WebSockets. "
    f"The minimum is 16. The default is {limits.CONNECTIONS:,}, or "
    f"{limits.CONNECTIONS_WITH_NO_RATE_LIMIT:,} with --rate-limit 0.",
)
@option(
    "--starting-cash",
    type=_CASH,
    default=DEFAULTS.starting_cash,
    metavar="N",
    help=f"Give each new player this much cash. {_SAME_ON_EVERY_SERVER}",
)
@option(
    "--top-up",
    type=_CASH,
    default=DEFAULTS.top_up,
    metavar="N",
    help=f"Let a player raise their cash to this amount once per UTC day. {_SAME_ON_EVERY_SERVER}",
)
@option(
    "--payout-limit",
    type=_CASH,
    metavar="N",
    help="Refuse a grant or a compensation of more than this. The default is "
    f"{limits.PAYOUT_IN_STARTING_CASH} times the starting cash. {_SAME_ON_EVERY_SERVER}",
)
@option(
    "--join-code",
    metavar="CODE",
    callback=or_from_file,
    help="Require this code from each new player, unless a club registers them. Invite links do "
    "not include the code. Set CEELO_JOIN_CODE or CEELO_JOIN_CODE_FILE instead to keep it out of "
    "the process list. By default anyone can register.",
)
@option(
    "--oidc",
    metavar="ISSUER=CLIENT_ID",
    multiple=True,
    help="Let players sign in with this OpenID Connect provider. Repeat the option for more "
    "providers, or for more client ids of one provider. The web pages use an issuer's first "
    "client id. The issuer must use https://, unless it is on loopback.",
)
@option(
    "--oidc-secret",
    metavar="CLIENT_ID=SECRET",
    multiple=True,
    callback=or_from_file,
    help="Send this client secret when the web pages sign in, if the provider needs one. Set "
    "CEELO_OIDC_SECRET or CEELO_OIDC_SECRET_FILE instead to keep it out of the process list, with "
    "spaces between several.",
)
@option(
    "--registration",
    type=click.Choice(["open", "oidc"]),
    default="open",
    help="Give oidc to turn off anonymous registration, so that a new player must sign in with a "
    "provider.",
)
@option(
    "--rate-limit",
    type=click.IntRange(0, 10**9),
    default=limits.REQUESTS_PER_MINUTE,
    metavar="N",
    help="Allow each caller this many requests per minute in each process. Give 0 to turn off "
    "every limit that responds with 429, including those on registrations, open streams and the "
    "events of one host's matches.",
)
@option(
    "--cors-origin",
    metavar="URL",
    multiple=True,
    help="Let web pages from this origin call the API and open the WebSocket. Repeat the option "
    "to allow several origins, or give * to allow all.",
)
@option(
    "--public-url",
    metavar="URL",
    help="Use this address in invite links and in the evidence of disputes. It may end in a path, "
    "under which the pages and the API are then hosted. The default is the address to which the "
    "request was sent.",
)
@option(
    "--trusted-proxies",
    type=click.IntRange(0, 8),
    default=0,
    metavar="N",
    help="Trust this many reverse proxies, up to 8, to add the client's address to "
    "X-Forwarded-For. With 0, all clients behind a proxy share one address and its limits.",
)
@option(
    "--policy",
    type=FILE,
    metavar="FILE",
    help="Ask the witnesses in this policy file (C2SP tlog-policy) to cosign the log's "
    "checkpoints. The file is read at startup. By default there are no witnesses.",
)
@option(
    "--witness-interval",
    type=click.FloatRange(0, limits.WITNESS_PAUSE_SECONDS),
    default=limits.WITNESS_INTERVAL_SECONDS,
    metavar="SECONDS",
    help="Wait at least this long between two requests to one witness, up to a day. All the "
    "servers of a store share the wait, so use the same value on each.",
)
def serve(
    location: Location,
    host: str,
    port: int,
    workers: int,
    connections: int | None,
    payout_limit: int | None,
    cors_origin: tuple[str, ...],
    public_url: str | None,
    join_code: str | None,
    oidc: tuple[str, ...],
    oidc_secret: tuple[str, ...],
    registration: str,
    policy: Path | None,
    witness_interval: float,
    **numbers: int,
) -> None:
    """Run the server for the API and the web pages.

    On the first run, the command creates the store, and also its keys unless you give --keys. The
    server logs each request as one line of JSON on standard error.

    On Ctrl-C, SIGTERM or SIGHUP, the server finishes the commands in progress, signs a checkpoint,
    and exits within 5 seconds.
    """
    if os.getpid() == 1:
        # The first process of a container ignores a signal that has no handler, so a request to
        # stop would be lost during start-up. The server sets its own handler once it is ready.
        signal.signal(signal.SIGTERM, signal.default_int_handler)

    from api.bootstrap import Services, Settings
    from api.cli.provider_options import parse_providers
    from api.server import serve as server
    from ceelo_es.application.processes.witnesses import check_usable

    origins = tuple(map(_parse_origin, cors_origin))
    public_url = public_url and _parse_public_url(public_url)
    if math.isnan(witness_interval):
        raise Unusable("--witness-interval takes a number of seconds.")
    witness_policy = read_policy(policy) if policy else Policy()
    check_usable(witness_policy)
    settings = Settings(
        location,
        cors_origins=origins,
        public_url=public_url,
        join_code=_parse_join_code(join_code),
        policy=witness_policy,
        witness_interval=witness_interval,
        connections=connections,
        payout_limit=payout_limit,
        oidc=parse_providers(oidc, oidc_secret, registration),
        registration=registration,
        **numbers,
    )
    with server.listen(host, port) as listener:
        with closing(Services(settings)) as services:
            with progress_bar("Catching up with the log") as progress:
                services.projections.prepare(progress)
            for line in (
                *describe_broken(services.projections),
                *_policy_warnings(services.store, witness_policy),
                *_state_folder_warnings(location),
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
        yield (
            "Warning: the policy does not name this log. To verify the log with this policy, "
            f"add this line to it: log {key}"
        )


def _state_folder_warnings(location: Location) -> Iterator[str]:
    if location.state.resolve().is_relative_to(location.data.resolve()):
        yield (
            f"Warning: {location.state} is inside the data folder, so an old copy of that folder "
            "would go unnoticed. Set XDG_STATE_HOME to a folder outside it."
        )


def _parse_origin(url: str) -> str:
    if url != "*" and not _ORIGIN.fullmatch(url):
        raise Unusable("--cors-origin takes a scheme and a host, like https://dice.example.org.")
    return url.rstrip("/")


def _parse_public_url(url: str) -> str:
    if not _PUBLIC_URL.fullmatch(url):
        raise Unusable(
            "--public-url takes a scheme and a host, and perhaps a path of letters and digits, "
            "like https://dice.example.org or https://example.org/dice."
        )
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
    if location.keys:
        store += f" --keys {shlex.quote(str(location.keys))}"
    click.echo(
        f"Ceelo is serving at {url}\n"
        f"  To play, open:         {url}\n"
        f"  To read the API docs:  {url}/docs\n"
        f"  To get a staff token:  {shlex.quote(sys.argv[0])} token operator --name NAME {store}\n"
        "Press Ctrl-C to stop the server."
    )
