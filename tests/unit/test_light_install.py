"""The light install's commands and dependencies stay in step with the full install's."""

import tomllib

import pytest

import api.cli
from ceelo_es.cli import light
from tests.support.tools import ROOT


def test_it_knows_every_command_of_the_full_install():
    assert light.ceelo.commands.keys() == api.cli.ceelo.commands.keys()


@pytest.mark.parametrize("name", light.SERVER_COMMANDS)
@pytest.mark.parametrize("arguments", [[], ["--help"], ["list", "--data", "folder"]])
def test_a_server_command_says_which_install_has_it(capsys, name, arguments):
    with pytest.raises(SystemExit) as exit_:
        light.main([name, *arguments])
    assert exit_.value.code == 2
    assert f"`ceelo {name}` is only in the full install" in capsys.readouterr().err


def test_its_requirements_are_among_those_of_the_full_install():
    full, light_only = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, ROOT / "ceelo_es")
    )
    assert set(light_only["dependencies"]) < set(full["dependencies"])
    assert light_only["requires-python"] == full["requires-python"]
