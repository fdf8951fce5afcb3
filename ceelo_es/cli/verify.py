"""`ceelo verify`."""

from pathlib import Path

import click

from ceelo_es.cli.options import FILE, key_or_policy, option
from ceelo_es.cli.output import format_verdict
from ceelo_es.proof import verify as verifier
from ceelo_es.workers import usable_cores


@click.command()
@click.argument("file", type=FILE)
@key_or_policy
@option("--partial", is_flag=True, help="Accept the bundle of a match that has not ended.")
@option(
    "--checkpoint",
    type=FILE,
    metavar="FILE",
    help="Also check that the log export extends this earlier checkpoint or export. For a bundle, "
    "use `ceelo compare` instead.",
)
def verify(
    file: Path, key: str | None, policy: Path | None, partial: bool, checkpoint: Path | None
) -> None:
    """Verify a match bundle or a log export offline.

    FILE is a bundle from /v1/matches/ID/bundle, or a log export from /v1/audit/log. You must also
    give --key or --policy. The command needs no server and no store.

    The command checks the log's signature, that every event is in the signed log, that the seeds
    produce every die, and that every move and payout follows the rules. For a log export, it checks
    every match, and also that no cash was created or lost. An export of 20,000 events or more is
    checked on several CPU cores.

    The exit status is 0 if all checks pass, and 1 if one fails. It is 2 if the file cannot be read
    or needs a newer version of Ceelo, and if the check is interrupted.
    """
    checked = verifier.verify(
        file, key, partial=partial, checkpoint=checkpoint, policy=policy, cores=usable_cores()
    )
    click.echo(format_verdict(checked))
