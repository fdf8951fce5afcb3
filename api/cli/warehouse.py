"""`ceelo warehouse` and `ceelo query`. They import DuckDB late, because it is an optional extra."""

import io
import os
import sys
from base64 import b64encode
from importlib.util import find_spec
from pathlib import Path

import click

from api.cli.progress import progress_bar
from ceelo_es import __version__, limits, text_files
from ceelo_es.cli.options import FILE, key_or_policy, most_megabytes, option
from ceelo_es.cli.output import format_verdict
from ceelo_es.cli.signals import default_sigint
from ceelo_es.domain.games.phrases import counted, n_events
from ceelo_es.errors import Unusable
from ceelo_es.proof import formats
from ceelo_es.tlog.policy_file import resolve_policy


@click.command()
@click.argument("file", type=FILE)
@option("--url", metavar="URL", help="Fetch the new events and the names from this server.")
@option(
    "--log",
    type=FILE,
    metavar="EXPORT",
    help="Read the events from this log export. It has no names, unless you also give --url.",
)
@key_or_policy
@option(
    "--token",
    metavar="TOKEN",
    help="Use this auditor's token with --url. Set CEELO_TOKEN instead to keep the token out of "
    "the process list.",
)
@most_megabytes
def warehouse(
    file: Path,
    url: str | None,
    log: Path | None,
    key: str | None,
    policy: Path | None,
    token: str | None,
    max_megabytes: int,
) -> None:
    """Make or update a DuckDB file from the verified log.

    FILE gets tables of matches, throws, settlements, the ledger, players, disputes and events, for
    `ceelo query` or any other DuckDB client. Give --url or --log, and --key or --policy.

    The new events get every check of `ceelo verify`, and must extend the history that FILE already
    has. If a check fails, or the command is killed, FILE stays as it was. Names are outside the
    log, so they are unsigned. The folder FILE.state lets the next update continue from this one.

    The exit status is 0 on success, 1 if the log fails a check, and 2 for any other trouble.
    """
    _require_duckdb()
    from api.warehouse.update import update
    from ceelo_es.proof.monitor.remote import RemoteLog

    if not (url or log):
        raise Unusable("Give the server's address with --url, or a log export with --log.")
    if url and not (token := token and token.strip()):
        raise Unusable("--url needs an auditor's token. Set CEELO_TOKEN to it.")
    trusted, file = resolve_policy(key, policy), file.expanduser()
    remote = RemoteLog(url, token, max_megabytes * 2**20) if url else None
    export = formats.read(log) if log else None
    if isinstance(export, formats.Bundle):
        raise Unusable(f"{log} is a bundle. A warehouse needs the log export, from /v1/audit/log.")
    with progress_bar("Verifying and loading") as progress:
        done = update(file, trusted, export, remote, progress)
    click.echo(format_verdict(done.checked))
    click.echo(
        f"{file} covers the first {n_events(done.checkpoint.size)} ({done.new_events:,} new), "
        f"whose root is {b64encode(done.checkpoint.root).decode()}"
    )
    if done.names is None:
        click.echo("It has no names, because an export has none. Give --url to fetch them.")
    else:
        click.echo(
            f"It has {counted(done.names, 'name')}. Names are unsigned: no check covers them."
        )


# SQL that begins with a comment looks like an unknown option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("file", type=FILE)
@click.argument("sql")
@option(
    "--format",
    type=click.Choice(["table", "csv", "json", "parquet"]),
    default="table",
    help="Write the result to standard output in this format.",
)
@default_sigint()  # DuckDB can ignore a KeyboardInterrupt for minutes.
def query(file: Path, sql: str, format: str) -> None:
    """Ask a warehouse a question in SQL.

    FILE comes from `ceelo warehouse`. SQL is in DuckDB's dialect, and `-` reads it from standard
    input. `SHOW TABLES` lists the tables, and `DESCRIBE ledger` lists the columns of one.

    The query can change nothing, and can open no other file. All times are in UTC.
    """
    _require_duckdb()
    from api.warehouse.output import write_result
    from api.warehouse.query import reading

    if format == "parquet" and sys.stdout.isatty():
        raise Unusable("Parquet is binary, so send it to a file: add `> result.parquet`.")
    sql = _read_sql(sql)
    with reading(file.expanduser()) as opened:
        if (made_by := opened.coverage.edition.partition("/")[0]) != __version__:
            click.echo(
                f"{file} was made by version {made_by!r} of Ceelo, so its tables may differ from "
                "the docs. `ceelo warehouse` makes them again.",
                err=True,
            )
        write_result(opened, sql, format, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _read_sql(argument: str) -> str:
    file = sys.stdin.buffer if argument == "-" else io.BytesIO(os.fsencode(argument))
    chunks = text_files.decode_chunks(file, "The SQL")
    if len(sql := text_files.join_start(chunks, limits.SQL_CHARACTERS + 1)) > limits.SQL_CHARACTERS:
        raise Unusable(f"The SQL has more than {limits.SQL_CHARACTERS:,} characters.")
    return sql


def _require_duckdb() -> None:
    if find_spec("duckdb") is None:
        raise Unusable(
            "This command needs DuckDB. Install Ceelo with its extra `warehouse`, as in "
            "pip install '.[warehouse]'."
        )
