"""`ceelo monitor`."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING

import click

from ceelo_es import system
from ceelo_es.cli.options import FILE, key_or_policy, most_megabytes, option
from ceelo_es.cli.output import format_verdict
from ceelo_es.cli.signals import default_sigint
from ceelo_es.domain.times import from_micros, to_the_second
from ceelo_es.proof.notices import NOTICE, WARNING
from ceelo_es.tlog.policy_file import resolve_policy

if TYPE_CHECKING:
    from ceelo_es.proof.monitor.monitor import PollResult

_REMEMBERED_REMARKS = 1000


@click.command()
@click.argument("url")
@key_or_policy
@option(
    "--state",
    type=FILE,
    required=True,
    metavar="DIR",
    help="Keep the last checkpoint and any evidence in this folder. Only one monitor at a time "
    "can use a folder.",
)
@option(
    "--token",
    metavar="TOKEN",
    help="Use this auditor's token to also keep a copy of the log in DIR/log.jsonl, and to check "
    "each new event as `ceelo verify` does. Set CEELO_TOKEN instead to keep the token out of the "
    "process list.",
)
@option(
    "--every",
    type=click.FloatRange(0, 86_400, min_open=True),
    metavar="SECONDS",
    help="Repeat the check at this interval, which can be up to a day, and keep trying while the "
    "server is unreachable. The monitor stops if a check fails, the token is refused, or an event "
    "needs a newer version of Ceelo. By default the check runs once.",
)
@most_megabytes
@default_sigint()
def monitor(
    url: str,
    key: str | None,
    policy: Path | None,
    state: Path,
    token: str | None,
    every: float | None,
    max_megabytes: int,
) -> None:
    """Check that a server never rewrites its history.

    URL is the address of the server. You must also give --key or --policy. The monitor keeps the
    last checkpoint that it saw. On each check, the server must prove that its log extends that
    checkpoint. Run the monitor on a machine that the server's operator cannot access.

    The exit status is 0 if all checks pass. It is 1 if the server signed two histories, lost
    events, changed its key, gave an invalid proof or broke a rule. The monitor then saves the
    evidence under DIR/evidence.

    The exit status is 2 if the server gave no usable response, or lacks the cosignatures that
    --policy requires. Alert on a lasting status 2 as well, because a dishonest server can simply
    stop responding.
    """
    from ceelo_es.proof.monitor.monitor import lock_state_folder, poll
    from ceelo_es.proof.monitor.remote import RemoteLog

    if every and math.isnan(every):
        raise click.BadParameter("nan is not a number of seconds.", param_hint="--every")
    trusted, folder = resolve_policy(key, policy), state.expanduser()
    remote = RemoteLog(url, token and token.strip(), max_megabytes * 2**20)
    with lock_state_folder(folder):
        if every is None:
            click.echo(format_verdict(poll(remote, trusted, folder).checked))
        else:
            _poll_forever(partial(poll, remote, trusted, folder), every)


def _poll_forever(poll: Callable[[], "PollResult"], seconds: float) -> None:
    """Prints a line whenever the log has grown. Each notice or warning is printed only once."""
    from ceelo_es.bounded_http import BadResponse

    last_sizes, printed = None, deque[str](maxlen=_REMEMBERED_REMARKS)
    while True:
        try:
            checked, sizes = poll()
        except BadResponse as error:
            click.echo(f"{_now()} {error.detail} Trying again in {seconds:g} s.", err=True)
            last_sizes = None
        else:
            remarks = [line for line in checked if line.startswith((NOTICE, WARNING))]
            if sizes != last_sizes:
                passed = "; ".join(line for line in checked if line not in remarks)
                click.echo(f"{_now()} OK: {passed}")
            for remark in remarks:
                if remark not in printed:
                    click.echo(f"{_now()} {remark}")
                    printed.append(remark)
            last_sizes = sizes
        sleep(seconds)


def _now() -> str:
    return to_the_second(from_micros(system.now_micros()))
