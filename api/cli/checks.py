"""`ceelo replay` and `ceelo audit`, which check a store and need none of its secrets."""

from contextlib import closing
from pathlib import Path

import click
import msgspec

from api.cli.options import on_store
from api.cli.progress import progress_bar
from ceelo_es.application.replay import Replays, step_line
from ceelo_es.cli.options import FILE, key_or_policy, option
from ceelo_es.cli.output import format_verdict
from ceelo_es.cli.replay import print_and_exit, replay_command
from ceelo_es.proof.replay_text import cosigners_line
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from ceelo_es.tlog.checkpoint_file import read_checkpoint
from ceelo_es.tlog.notes import VerifierKey
from ceelo_es.tlog.policy_file import read_policy, resolve_policy
from ceelo_es.workers import usable_cores
from projections.audit import store_audit as auditor


@replay_command
@on_store
def replay(location: Location, match: str, round: int | None, json: bool) -> None:
    """Replays a match from the store. `replay_command` adds `--url` and the help."""
    with closing(Store.existing(location)) as store:
        found = Replays(store).of(match)
        if json:
            from api.schemas import serializers  # It is slow to import.

            lines = [msgspec.json.encode(serializers.replayed(found, None, round)).decode()]
        else:
            lines = [*map(step_line, found.steps(None, round)), "", *found.verdict_lines()]
            if store.cosignatures.exist():
                origin = VerifierKey.parse(store.meta()["verifier_key"]).name
                cosigners = store.cosignatures.reaching(origin, store.count_up_to(found.last_event))
                lines.append(cosigners_line(cosigners))
    print_and_exit(lines, json, passed=not found.findings)


@click.command()
@on_store
@option(
    "--checkpoint",
    type=FILE,
    metavar="FILE",
    help="Also check that the log extends this earlier checkpoint.",
)
@key_or_policy
def audit(
    location: Location, checkpoint: Path | None, key: str | None, policy: Path | None
) -> None:
    """Check the integrity of the whole store.

    The command checks the signed checkpoints, every match and its dice, every payment, the players'
    names, and the projections (read models). It needs none of the secret keys, and is safe to run
    while the server is running. It uses several CPU cores for a log of 20,000 events or more.

    Without --key or --policy, the command trusts the public key that is recorded in the store.

    The exit status is 0 if all checks pass, 1 if one fails, and 2 if the store cannot be read. If
    the audit finds damage, the servers sign no new checkpoints until a later audit passes. A broken
    projection, or a lack of the cosignatures that --policy requires, gives status 1 but does not
    stop the signing.
    """
    saved = read_checkpoint(checkpoint) if checkpoint else None
    # This policy need not name a log, since the store names its own key.
    expected = read_policy(policy) if policy else None
    if key:
        expected = resolve_policy(key, policy)
    with closing(Store.existing(location)) as store, progress_bar("Auditing") as progress:
        checked = auditor.audit(store, saved, expected, progress, usable_cores())
    click.echo(format_verdict(checked))
