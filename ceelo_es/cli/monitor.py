"""`ceelo monitor` and `compare`. They import late, so that no other command loads a client."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING

import click

from ceelo_es import limits, system
from ceelo_es.cli.options import FILE, key_or_policy, option
from ceelo_es.cli.output import format_verdict
from ceelo_es.cli.signals import default_sigint
from ceelo_es.domain.times import from_micros, to_the_second
from ceelo_es.proof.notices import NOTICE, WARNING
from ceelo_es.tlog.policy_file import resolve_policy

if TYPE_CHECKING:
    from ceelo_es.proof.monitor.monitor import Seen


@click.command()
@click.argument("url")
@key_or_policy
@option("--state", type=FILE, required=True, help="A folder for what it keeps, and its evidence.")
@option("--token", help="An auditor's. It then keeps and checks the whole log too.")
@option(
    "--every",
    type=click.FloatRange(0, 86_400, min_open=True),
    metavar="SECONDS",
    help="Look again and again, until a check fails.",
)
@option(
    "--most-megabytes",
    type=click.IntRange(1, 2**30),
    default=limits.EXPORT_MEGABYTES,
    help="Of new events, in one look.",
)
@default_sigint()
def monitor(
    url: str,
    key: str | None,
    policy: Path | None,
    state: Path,
    token: str | None,
    every: float | None,
    most_megabytes: int,
) -> None:
    """Hold the server at URL to the history that it showed before.

    Status 1: it forked, shrank, changed its key or broke a rule. 2: it could not be asked.
    """
    from ceelo_es.proof.monitor.monitor import lock_state_folder, look
    from ceelo_es.proof.monitor.remote import RemoteLog

    if every and math.isnan(every):
        raise click.BadParameter("nan is not a number of seconds.", param_hint="--every")
    trusted, folder = resolve_policy(key, policy), state.expanduser()
    remote = RemoteLog(url, token and token.strip(), most_megabytes * 2**20)
    with lock_state_folder(folder):
        if every is None:
            click.echo(format_verdict(look(remote, trusted, folder).checked))
        else:
            _keep_looking(partial(look, remote, trusted, folder), every)


def _keep_looking(look: Callable[[], "Seen"], seconds: float) -> None:
    """One line for each look that has news. A notice or a warning is told once."""
    from ceelo_es.bounded_http import BadAnswer

    last, told = None, set[str]()
    while True:
        try:
            checked, sizes = look()
        except BadAnswer as trouble:
            click.echo(f"{_now()} {trouble.detail} Trying again in {seconds:g} s.", err=True)
            last = None
        else:
            remarks = [it for it in checked if it.startswith((NOTICE, WARNING))]
            if sizes != last:
                click.echo(f"{_now()} OK: {'; '.join(it for it in checked if it not in remarks)}")
            for remark in remarks:
                if remark not in told:
                    click.echo(f"{_now()} {remark}")
            last, told = sizes, set(remarks) or told
        sleep(seconds)


def _now() -> str:
    return to_the_second(from_micros(system.now_micros()))
