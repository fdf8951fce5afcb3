"""The `ceelo` command group, and how its errors become exit statuses.

Status 0 is success, 1 is a failed check, and 2 is anything that kept the command from a verdict.
"""

import io
import os
import sys
import traceback
from collections import UserDict
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import click

from ceelo_es import __version__
from ceelo_es.cli.output import error_message
from ceelo_es.errors import CeeloError, Damaged

_IN_EVERY_INSTALL = {
    name: f"ceelo_es.cli.{name}:{name}" for name in ("verify", "compare", "monitor", "play")
}


class _LazyCommands(UserDict[str, Any]):
    """Imports a command when it is looked up, so that none waits for the imports of the others."""

    def __getitem__(self, name: str) -> Any:
        command = self.data[name]
        return resolve_name(command) if isinstance(command, str) else command


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Click would exit with 1.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 2


def create_group(server_commands: Mapping[str, click.Command | str]) -> click.Group:
    """Builds `ceelo` from the commands that every install has, and the given ones.

    A command may be given as `module:attribute`.
    """

    @click.group(
        cls=_Group,
        commands=_LazyCommands({**_IN_EVERY_INSTALL, **server_commands}),
        context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    )
    @click.version_option(__version__, prog_name="ceelo")
    def ceelo() -> None:
        """Ceelo is a server for the dice game Cee-lo, with a log anyone can verify.

        Put options after the command. Run `ceelo COMMAND --help` to see them. Every option can also
        be set with an environment variable: --data with CEELO_DATA, --join-code with
        CEELO_JOIN_CODE, and so on.

        The exit status is 0 on success, 1 if a check failed, and 2 for any other trouble, such as
        wrong usage or unreadable input.
        """

    return ceelo


def run(group: click.Group, arguments: list[str] | None) -> None:
    """Runs one command line and exits. With no `arguments`, click reads `sys.argv`."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A player's name may have characters that the terminal's encoding lacks.
            stream.reconfigure(errors="backslashreplace")
    try:
        status = group.main(arguments, prog_name="ceelo", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        click.echo("Aborted.", err=True)
        sys.exit(2)
    except Damaged as damage:
        click.echo(f"FAILED: {damage.detail}")
        sys.exit(1)
    except CeeloError as error:
        click.echo(f"ceelo: {error_message(error)}", err=True)
        sys.exit(2)
    except OSError as error:
        click.echo(f"ceelo: {error}", err=True)
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        click.echo("ceelo: That is a fault in this program, and not a failed check.", err=True)
        sys.exit(2)
    sys.exit(status or 0)
