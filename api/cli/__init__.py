"""The `ceelo` command. Exit status: 0 fine, 1 a check failed, 2 wrong use or unreadable input."""

import io
import sys

import click

from api.cli import checks, reporting, running, staff
from api.cli.shared import said
from ceelo_es import __version__
from ceelo_es.cli import monitor, play
from ceelo_es.errors import CeeloError, Damaged


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, prog_name="ceelo")
def ceelo() -> None:
    """Cee-lo, event-sourced: the game server that nobody has to trust.

    Every option also reads the variable CEELO_<NAME>, as in CEELO_DATA.
    """


for _command in (
    *running.COMMANDS,
    *checks.COMMANDS,
    *monitor.COMMANDS,
    reporting.report,
    staff.token,
    play.play,
):
    ceelo.add_command(_command)


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a name may not fit the terminal's encoding
            stream.reconfigure(errors="backslashreplace")
    try:
        ceelo(arguments, prog_name="ceelo")
    except Damaged as damage:
        click.echo(f"FAILED: {damage.detail}")
        sys.exit(1)
    except CeeloError as error:
        click.echo(f"ceelo: {said(error)}", err=True)
        sys.exit(2)
    except OSError as error:
        click.echo(f"ceelo: {error}", err=True)
        sys.exit(2)
