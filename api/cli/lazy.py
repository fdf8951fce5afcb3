"""A stand-in for a command whose module is slow to import."""

from pkgutil import resolve_name
from typing import Any

import click


class LazyCommand(click.Command):
    """Imports the real command, named as `module:attribute`, only when the user runs it."""

    def __init__(self, name: str, import_path: str, summary: str) -> None:
        super().__init__(name, help=summary)
        self._import_path = import_path

    def load(self) -> click.Command:
        command: click.Command = resolve_name(self._import_path)
        return command

    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        return self.load().make_context(*arguments, **options)
