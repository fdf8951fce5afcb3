"""`ceelo simulate`, which fills a store with simulated play."""

from contextlib import closing

import click

from api.cli.options import on_store
from api.cli.progress import progress_bar
from ceelo_es.application.bus import Bus
from ceelo_es.application.processes.notary import Notary
from ceelo_es.application.simulation import Simulation, has_real_players
from ceelo_es.cli.options import option
from ceelo_es.errors import Damaged, Unusable
from ceelo_es.store.location import Location
from projections.ledger import LEDGER
from projections.registry import check_room, projection_runner
from projections.reports.reconciliation import reconcile
from projections.tree import ProjectedTree


@click.command()
@on_store
@option(
    "--matches",
    type=click.IntRange(1, 10**9),
    required=True,
    metavar="N",
    help="Play this many matches.",
)
@option("--force", is_flag=True, help="Write into the store even if it has real players.")
def simulate(location: Location, matches: int, force: bool) -> None:
    """Fill a store with simulated players and matches.

    The command registers players and plays matches of every game, with one tournament for every 60
    matches. It then compares the dice with their exact probabilities, and checks the ledger against
    every wallet and match.

    The simulated players and their cash stay in the log permanently, so the command refuses a store
    that has real players. Use a separate --data folder.

    The exit status is 1 if the ledger does not balance.
    """
    if not force and has_real_players(location):
        raise Unusable(
            "This store has real players, and simulated ones can never be removed from it. Choose "
            "another --data folder, with no --database or CEELO_DATABASE, or add --force."
        )
    check_room(location)
    bus = Bus.open(location)
    runner, simulation = projection_runner(bus.store), Simulation(bus)
    with closing(bus.store), closing(runner):
        with progress_bar("Playing") as progress:
            simulation.play(matches, progress)
        with progress_bar("Building the projections") as progress:
            runner.prepare(progress)
        click.echo("\n".join(simulation.summary()))
        Notary(bus.store, ProjectedTree(runner), bus.keyring).checkpoint()
        with runner.view(LEDGER) as view:
            if findings := reconcile(view):
                raise Damaged(f"The books do not balance: {findings[0]['detail']}")
    click.echo("\nThe books balance: the ledger agrees with every wallet and every table.")
