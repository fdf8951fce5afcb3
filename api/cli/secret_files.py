"""Lets the value of a secret option come from a file, such as one mounted into a container."""

import os
from pathlib import Path

import click
from click.core import ParameterSource

from ceelo_es import text_files
from ceelo_es.errors import Unusable


def or_from_file(context: click.Context, option: click.Parameter, given: object) -> object:
    """A click callback. CEELO_<NAME>_FILE names a file that has the value of CEELO_<NAME>.

    An empty file is refused, or it would select SQLite, or open a server that should be closed.
    """
    variable = f"{option.envvar}_FILE"
    source = context.get_parameter_source(str(option.name))
    if variable not in os.environ or source is ParameterSource.COMMANDLINE:
        return given
    if given:
        raise Unusable(f"Both {option.envvar} and {variable} are set. Unset one of them.")
    path = Path(os.environ[variable])
    # The message omits the path, because it may be the secret itself, set here by mistake.
    if not os.path.isfile(path):
        raise Unusable(f"{variable} must be the path of a file that exists.")
    text = text_files.read_start(path).strip()
    if not text:
        raise Unusable(f"{variable} names an empty file, {path}.")
    if option.multiple:
        return tuple(text.split())
    if "\n" in text:
        raise Unusable(f"{variable} names a file with more than one line, {path}.")
    return text
