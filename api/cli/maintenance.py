"""Commands that maintain a store: `rebuild`, `backup` and `restore`."""

import sys
from contextlib import closing
from pathlib import Path

import click

from api.cli import backup_files
from api.cli.options import on_store
from api.cli.progress import progress_bar
from ceelo_es.application import restore as restores
from ceelo_es.application.rotation import derivable_tokens
from ceelo_es.cli.options import option
from ceelo_es.domain.games.phrases import counted, n_events
from ceelo_es.errors import Damaged
from ceelo_es.store import backup as backups
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from projections.engine.runner import ProjectionRunner
from projections.registry import check_room, projection_runner

_BACKUP_FILE = click.Path(path_type=Path, allow_dash=True, readable=False)


@click.command()
@on_store
def rebuild(location: Location) -> None:
    """Rebuild all projections from the events.

    A projection is a read model, such as the scoreboard or the ledger. The command drops every
    projection and builds it again from the log.

    It is safe to run while the server is running. Until it ends, the server still accepts commands,
    but lists respond with 503 and turn deadlines are not enforced.

    The exit status is 1 if a projection cannot be rebuilt. The other projections are still rebuilt.
    """
    with closing(Store.existing(location)) as store:
        events, broken = _rebuild(store)
    if broken:
        raise Damaged(" ".join([*broken, "The other projections were rebuilt."]))
    click.echo(f"Rebuilt every projection from {n_events(events)}.")


def _rebuild(store: Store) -> tuple[int, list[str]]:
    runner = projection_runner(store)
    with closing(runner), progress_bar("Rebuilding") as progress:
        return runner.rebuild(progress), describe_broken(runner)


def describe_broken(runner: ProjectionRunner) -> list[str]:
    return [
        f"The projection {name!r} is broken ({broken.extra['cause']})."
        for name, broken in runner.broken().items()
    ]


@click.command()
@click.argument("file", type=_BACKUP_FILE)
@on_store
def backup(location: Location, file: Path) -> None:
    """Write a backup of the store and its keys.

    FILE is the backup file to write, or - for standard output. It may replace an earlier backup,
    but no other file. The backup is a consistent snapshot, and has the same format for SQLite and
    PostgreSQL. The command is safe to run while the server is running.

    The file contains the secret keys, so protect it as you protect them.
    """
    with closing(Store.existing(location, any_encoding=True)) as store:
        is_stream = backup_files.is_stream(file)
        try:
            with backup_files.writing(file) as target:
                events = backups.write_backup(store, target)
        except Damaged as damage:
            # Standard output may be carrying the backup, even under a name such as /dev/stdout.
            click.echo(f"FAILED: {damage.detail}", err=is_stream)
            sys.exit(1)
    name = backup_files.name_of(file, "standard output")
    click.echo(
        f"Backed up {n_events(events)} to {name}. Keep the backup secret: it has the keys.",
        err=is_stream,
    )


@click.command()
@click.argument("file", type=_BACKUP_FILE)
@on_store
@option(
    "--resume",
    is_flag=True,
    help="Keep the keys, and let unfinished matches and tournaments continue. Use this only for a "
    "planned move, when nothing was written after the backup. Never start the old store again.",
)
def restore(location: Location, file: Path, resume: bool) -> None:
    """Restore a backup into an empty store.

    FILE is a backup that `ceelo backup` wrote, or - for standard input. The new store can be SQLite
    or PostgreSQL, whichever the backup came from. The command reads the whole backup before it
    writes anything, so it copies a pipe into the temporary folder (TMPDIR). Do not run it while a
    server is using the store.

    By default, the command assumes that events were lost after the backup was taken. It cancels and
    refunds all unfinished matches and tournaments, creates new signing and dice keys, ends the
    tokens of all staff and clubs, and pauses the webhooks. You must then copy the keys to your
    other servers, publish the new public key, and replace those tokens. For a planned move, use
    --resume instead.

    With --keys, the command writes the keys into that folder, which must have none yet. With
    --resume it may instead already have the backup's keys, and may then be read-only.
    """
    check_room(location)
    with backup_files.reading(file) as source:
        restored = restores.restore(source, location, resume)
    with closing(Store.existing(location)) as store:
        for line in _rebuild(store)[1]:
            click.echo(f"ceelo: {line}", err=True)
        key = store.meta()["verifier_key"]
        derivable = [] if resume else derivable_tokens(store).players
        webhooks = store.webhooks.all()
    outcome = "Still in play" if resume else "Cancelled and refunded"
    click.echo(
        f"Restored {n_events(restored.size)}. {outcome}: "
        f"{counted(len(restored.matches), 'unfinished match', 'unfinished matches')} and "
        f"{counted(len(restored.tournaments), 'tournament')}."
    )
    if restored.staff and not resume:
        click.echo(
            f"Ended {counted(len(restored.staff), 'token')} of staff and clubs. Run `ceelo token "
            "replace` for each holder in `ceelo token list` who should still have one."
        )
    if webhooks and not resume:
        click.echo(
            f"Paused {counted(len(webhooks), 'webhook')}. Run `ceelo webhook retry` for each one "
            "in `ceelo webhook list` that should go on."
        )
    if derivable:
        click.echo(
            f"Anyone with this backup can sign in as {counted(len(derivable), 'player')}, even if "
            "the token key was rotated after it. If any backup has leaked, run `ceelo keys rotate "
            "token` before you serve the store."
        )
    if location.keys and not resume:
        click.echo(f"Only {location.keys} has the new keys. Give them to every server.")
    click.echo(f"The log's public key is {'still' if resume else 'now'} {key}")
