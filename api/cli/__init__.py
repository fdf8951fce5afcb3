"""The entry point of the full install: the commands of `ceelo_es.cli`, and the server's."""

from api.cli import checks, maintenance, reporting, serve, tokens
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
        reporting.report,
        tokens.token,
    ]
)


def main(arguments: list[str] | None = None) -> None:
    run(ceelo, arguments)
