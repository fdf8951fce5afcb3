"""`ceelo verify`."""

from pathlib import Path

import click

from ceelo_es.cli.options import FILE, key_or_policy, option
from ceelo_es.cli.output import format_verdict
from ceelo_es.proof import verify as verifier


@click.command()
@click.argument("file", type=FILE)
@key_or_policy
@option("--partial", is_flag=True, help="Accept a bundle that stops before the match's end.")
@option(
    "--checkpoint", type=FILE, help="A checkpoint or export kept earlier, which it must extend."
)
def verify(
    file: Path, key: str | None, policy: Path | None, partial: bool, checkpoint: Path | None
) -> None:
    """Check a match bundle or a log export, with no server and no store."""
    checked = verifier.verify(file, key, partial=partial, checkpoint=checkpoint, policy=policy)
    click.echo(format_verdict(checked))
