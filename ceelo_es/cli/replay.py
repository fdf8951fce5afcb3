"""`ceelo replay`. Every install can replay from a server, and the full one adds the store."""

import os
from collections.abc import Iterable
from functools import wraps
from typing import Any, NoReturn
from uuid import UUID

import click
from click.core import ParameterSource

from ceelo_es.cli.options import Command, option
from ceelo_es.cli.output import sentence_without_controls, without_controls
from ceelo_es.cli.signals import default_sigint
from ceelo_es.errors import CeeloError, Unusable

_HELP = """Print a match event by event, and verify it.

MATCH is the id of a match in the store, or on the server at --url. The command prints one line for
each event. It then says whether the events follow the rules, and whether the revealed seeds produce
the dice. It is safe to run while the server is running.

With --url, the command needs no store. It checks the server's events itself, but the sentences and
names are the server's. For a private match, set CEELO_TOKEN to the token of one of its players, or
of staff.

The exit status is 0 if the match passes these checks, and 1 if it fails one. It is 2 if the match
or the store cannot be found, or the server gives no usable response.
"""


def replay_command(from_store: Command) -> click.Command:
    """Makes the command. Without --url it calls `from_store`, which may have options of its own."""

    @click.command("replay", help=_HELP)
    @click.argument("match", type=click.UUID)
    # CEELO_URL may be set for `compare` or `warehouse`. It must not turn a check of the store into
    # a request to a server, so this option has no variable.
    @click.option(
        "--url",
        metavar="URL",
        help="Read the match from the server at this URL, instead of the store. This option does "
        "not read CEELO_URL.",
    )
    @option(
        "--round",
        type=click.IntRange(0),
        metavar="N",
        help="Print only this round. Round 0 has the events before the first round.",
    )
    @option(
        "--json", is_flag=True, help="Print JSON, in the same form as GET /v1/matches/ID/replay."
    )
    @wraps(from_store)
    def replay(match: UUID, url: str | None, round: int | None, json: bool, **store: Any) -> None:
        if url is None:
            from_store(match=str(match), round=round, json=json, **store)
            return
        for name in store:
            source = click.get_current_context().get_parameter_source(name)
            if source is ParameterSource.COMMANDLINE:
                raise Unusable(f"Give --url or --{name}, not both.")
        _from_server(url, str(match), round, json)

    return replay


@replay_command
def replay_without_a_store(**_: object) -> None:
    raise Unusable(
        "Give the server's address with --url. Only the full install can read a store, and this is "
        "the light one."
    )


def print_and_exit(lines: Iterable[str], is_json: bool, passed: bool) -> NoReturn:
    """Prints a replay. Each escape that this adds is also valid inside a JSON string."""
    text = "\n".join(map(sentence_without_controls, lines))
    click.echo(text.encode() if is_json else text)  # JSON is UTF-8 on every terminal.
    raise SystemExit(0 if passed else 1)


@default_sigint()
def _from_server(url: str, match: str, round: int | None, json: bool) -> None:
    from ceelo_es.proof.remote_replay import RemoteReplay

    token = os.environ.get("CEELO_TOKEN", "").strip() or None
    try:
        found = RemoteReplay(url, token, match)
        lines = [found.as_json(round)] if json else found.as_lines(round)
    except CeeloError as error:
        error.detail = without_controls(error.detail)  # It may quote the server.
        raise
    print_and_exit(lines, json, passed=not found.verdict.findings)
