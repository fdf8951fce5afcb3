"""The entry point of the full install: the commands of `ceelo_es.cli`, and the server's."""

from ceelo_es.cli.group import create_group, run

ceelo = create_group(
    {
        "serve": "api.cli.serve:serve",
        "simulate": "api.cli.simulate:simulate",
        "rebuild": "api.cli.maintenance:rebuild",
        "backup": "api.cli.maintenance:backup",
        "restore": "api.cli.maintenance:restore",
        "replay": "api.cli.checks:replay",
        "audit": "api.cli.checks:audit",
        "report": "api.cli.reporting:report",
        "warehouse": "api.cli.warehouse:warehouse",
        "query": "api.cli.warehouse:query",
        "token": "api.cli.tokens:token",
        "webhook": "api.cli.webhooks:webhook",
        "keys": "api.cli.keys:keys",
    }
)


def main(arguments: list[str] | None = None) -> None:
    run(ceelo, arguments)
