"""The entry point of the full install: the commands of `ceelo_es.cli`, and the server's."""

from api.cli import checks, keys, maintenance, serve, tokens, warehouse
from api.cli.lazy import LazyCommand
from ceelo_es.cli.group import create_group, run

ceelo = create_group(
    [
        serve.serve,
        maintenance.simulate,
        maintenance.rebuild,
        maintenance.backup,
        maintenance.restore,
        checks.replay,
        checks.audit,
        # This command takes its options from the routes, which import Flask.
        LazyCommand(
            "report",
            "api.cli.reporting:report",
            "Produce an audit report as CSV from a log export.",
        ),
        warehouse.warehouse,
        warehouse.query,
        tokens.token,
        keys.keys,
    ]
)


def main(arguments: list[str] | None = None) -> None:
    run(ceelo, arguments)
