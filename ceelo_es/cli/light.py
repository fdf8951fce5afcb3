"""The entry point of the light install, which has no server. The full one is `api.cli:main`."""

import click

from ceelo_es.cli.group import create_group, run
from ceelo_es.errors import Unusable

# The light install cannot import these commands, so a test compares the names with `api.cli`.
SERVER_COMMANDS = (
    "audit",
    "backup",
    "keys",
    "query",
    "rebuild",
    "report",
    "restore",
    "serve",
    "simulate",
    "token",
    "warehouse",
    "webhook",
)
_HOW_TO_GET_THEM = (
    "To get the full install, run `pip install .` at the root of Ceelo's repository, or "
    "install its git URL without `#subdirectory=ceelo_es`. For `warehouse` and `query`, run "
    "`pip install '.[warehouse]'` there."
)


def _missing_command(name: str) -> click.Command:
    """Makes a command that accepts any arguments and says which install has the real one."""

    @click.command(
        name,
        hidden=True,
        add_help_option=False,
        context_settings={"ignore_unknown_options": True, "allow_extra_args": True},
    )
    def explain() -> None:
        raise Unusable(
            f"`ceelo {name}` is only in the full install, and this is the light one. "
            + _HOW_TO_GET_THEM
        )

    return explain


ceelo = create_group(
    {
        "replay": "ceelo_es.cli.replay:replay_without_a_store",
        **{name: _missing_command(name) for name in SERVER_COMMANDS},
    }
)
ceelo.epilog = (
    "This is the light install, which has no server. These commands are only in the full "
    f"install: {', '.join(SERVER_COMMANDS)}. " + _HOW_TO_GET_THEM
)


def main(arguments: list[str] | None = None) -> None:
    run(ceelo, arguments)
