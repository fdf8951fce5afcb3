"""The command line's help and the OpenAPI document are complete, since docs are made from them."""

import json

import click
import pytest

import api.cli
from api.app import BLUEPRINTS
from api.http import openapi
from ceelo_es.cli import light

# On a terminal of 80 columns, click formats its help to 78.
HELP_WIDTH = 78
GROUPS = {"full": api.cli.ceelo, "light": light.ceelo, "token": api.cli.ceelo.commands["token"]}
COMMANDS = [it for group in GROUPS.values() for it in (group, *group.commands.values())]


@pytest.fixture(scope="module")
def document():
    return openapi.document(BLUEPRINTS)


def operations_of(document):
    return [operation for path in document["paths"].values() for operation in path.values()]


def summary_of(command):
    return command.help.splitlines()[0]


def fields_of(document, schema):
    """Yields the name and schema of each field of an object, including those of nested objects."""
    for reference in (schema, *schema.get("allOf", ())):
        if name := reference.get("$ref", "").rpartition("/")[2]:
            for field_name, field in document["components"]["schemas"][name]["properties"].items():
                yield field_name, field
                yield from fields_of(document, field)


@pytest.mark.parametrize("group", GROUPS.values(), ids=GROUPS)
def test_no_summary_is_cut_off(group):
    text = group.get_help(click.Context(group, terminal_width=HELP_WIDTH))
    listed = [line.split(maxsplit=1) for line in text.splitlines()]
    for name, command in group.commands.items():
        assert command.hidden or [name, summary_of(command)] in listed


def test_every_option_has_help():
    missing = [
        (command.name, option.name)
        for command in COMMANDS
        for option in command.params
        if isinstance(option, click.Option) and not option.help
    ]
    assert missing == []


def test_every_operation_has_a_summary_of_one_line(document):
    for operation in operations_of(document):
        assert len(operation["summary"].splitlines()) == 1, operation["operationId"]


def test_every_limit_in_a_description_is_filled_in(document):
    assert "{limits." not in json.dumps(document)


def test_every_parameter_and_request_field_has_a_description(document):
    missing = []
    for operation in operations_of(document):
        inputs = [(parameter["name"], parameter) for parameter in operation["parameters"]]
        if body := operation.get("requestBody"):
            fields = list(fields_of(document, body["content"]["application/json"]["schema"]))
            assert fields, operation["operationId"]
            inputs += fields
        missing += [
            (operation["operationId"], name)
            for name, described in inputs
            if not described.get("description")
        ]
    assert missing == []
