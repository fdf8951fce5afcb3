"""The `ceelo` command's reference, from the same texts as `--help`."""

import inspect
from collections.abc import Iterator

import click

from api.cli import ceelo
from docs.generator.markdown import one_line, table


def generate() -> Iterator[str]:
    yield from _subcommands(click.Context(ceelo, info_name="ceelo"), ceelo)


def _subcommands(parent: click.Context, group: click.Group) -> Iterator[str]:
    for name, command in sorted(group.commands.items()):
        context = click.Context(command, parent, info_name=name)
        usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
        yield f"## `{context.command_path}`"
        yield f"```text\n{usage}\n```"
        yield from map(one_line, inspect.cleandoc(command.help or "").split("\n\n"))
        options = [_row(it, context) for it in command.params if isinstance(it, click.Option)]
        yield table(("Option", "Default", "Meaning"), options)
        if isinstance(command, click.Group):
            yield from _subcommands(context, command)


def _row(option: click.Option, context: click.Context) -> tuple[str, str, str]:
    flag = option.opts[0] if option.is_flag else f"{option.opts[0]} {option.make_metavar(context)}"
    default = option.default
    if option.required:
        shown = "required"
    else:
        shown = f"`{default}`" if type(default) in (str, int, float) else ""
    return f"`{flag}`", shown, option.help or ""
