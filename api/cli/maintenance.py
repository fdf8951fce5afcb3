"""Commands that maintain a store: `rebuild`, `backup`, `restore` and `simulate`."""

from contextlib import closing
from pathlib import Path

import click

from api.cli.options import on_store
from api.cli.progress import progress_bar
from ceelo_es.application import restore as restores
from ceelo_es.application.bus import Bus
from ceelo_es.cli.options import FILE, option
from ceelo_es.domain.games.phrases import counted, n_events
from ceelo_es.errors import Damaged
from ceelo_es.store import backup as backups
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from projections.engine.runner import ProjectionRunner
from projections.registry import check_room, projection_runner


@click.command()
@on_store
def rebuild(location: Location) -> None:
    """Drop every projection and make it again from the events. Safe while serving."""
    with closing(Store.existing(location)) as store:
        events, broken = _rebuild(store)
    if broken:
        raise Damaged(" ".join([*broken, "The others are rebuilt."]))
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
@click.argument("file", type=FILE)
@on_store
def backup(location: Location, file: Path) -> None:
    """Write a consistent copy of the store and its keys. Safe while serving."""
    with closing(Store.existing(location, any_encoding=True)) as store:
        events = backups.write_backup(store, store.own_keys(), file)
    click.echo(f"Backed up {n_events(events)} to {file}. It holds the keys: keep it secret.")


@click.command()
@click.argument("file", type=FILE)
@on_store
@option("--resume", is_flag=True, help="For a planned move with nothing written since the backup.")
def restore(location: Location, file: Path, resume: bool) -> None:
    """Fill an empty store from a backup, on either engine.

    Without --resume, unfinished matches and tournaments are cancelled and the log gets a new key.
    """
    check_room(location)
    restored = restores.restore(file, location, resume)
    with closing(Store.existing(location)) as store:
        for line in _rebuild(store)[1]:
            click.echo(f"ceelo: {line}", err=True)
        key = store.meta()["verifier_key"]
    if resume:
        outcome = counted(len(restored.matches), "match plays on", "matches play on")
    else:
        outcome = (
            counted(len(restored.matches), "match is", "matches are") + " cancelled and refunded"
        )
    click.echo(f"Restored {n_events(restored.size)}. {outcome}.")
    if restored.tournaments:
        click.echo(f"The same goes for {counted(len(restored.tournaments), 'tournament')}.")
    click.echo(f"The log's key is {'still' if resume else 'now'} {key}")


@click.command()
@on_store
@option("--matches", type=click.IntRange(1, 10**9), required=True, help="How many to play.")
def simulate(location: Location, matches: int) -> None:
    """Register players, and play matches of every game, and tournaments, by the real commands."""
    from ceelo_es.application.processes.notary import Notary
    from ceelo_es.application.simulation import Simulation
    from projections.ledger import LEDGER
    from projections.reports.reconciliation import reconcile
    from projections.tree import ProjectedTree

    check_room(location)
    bus = Bus.open(location)
    runner, simulation = projection_runner(bus.store), Simulation(bus)
    with closing(bus.store), closing(runner):
        with progress_bar("Playing") as progress:
            simulation.play(matches, progress)
        with progress_bar("Following the log") as progress:
            runner.prepare(progress)
        click.echo("\n".join(simulation.summary()))
        Notary(bus.store, ProjectedTree(runner), bus.keys.signer).checkpoint()
        with runner.view(LEDGER) as view:
            for finding in reconcile(view):
                raise Damaged(f"The books do not balance: {finding['detail']}")
    click.echo("\nThe books balance: the ledger agrees with every wallet and every table.")
