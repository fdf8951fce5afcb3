"""`ceelo report`: an auditor's report from a log export alone, by the server's own code."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from api.cli.progress import progress_bar
from ceelo_es.cli.options import FILE, Command, key_or_policy, option
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Damaged, Invalid, Unusable
from ceelo_es.proof import formats
from ceelo_es.proof.notices import WARNING
from ceelo_es.store.scratch import verified_store
from ceelo_es.store.store import Store
from ceelo_es.tlog.policy_file import resolve_policy
from projections.engine.runner import ProjectionRunner
from projections.queries import Filters
from projections.tree import TREE

if TYPE_CHECKING:
    from marshmallow import Schema

    from api.routes.audit_lists import StaffList

# Named here, since the routes take long to import. A test holds these to them.
REPORTS = ("ledger", "settlements", "balances", "statement")
FILTERS = {
    "size": "As of the first so many events. Default: all.",
    "since": "Inclusive: a UTC date, or a time with its zone. Not for balances.",
    "until": "Exclusive. Not for balances.",
    "as_of": "Balances: at this time, or at the end of this date.",
    "order": "Ledger, settlements: oldest or newest first.",
    "match": "Ledger, settlements: only this match.",
    "player": "Ledger, settlements: this player's id, or house, is one side.",
    "with": "Ledger, settlements: the other side.",
    "kind": "Ledger, settlements: only this kind.",
    "account": "Ledger: this account is one side.",
    "outcome": "Settlements: banker, challenger or push.",
    "rules": "Settlements: only this game.",
    "min_amount": "Settlements: at least this much changed hands.",
}


def _flag(filter: str) -> str:
    return "--" + filter.replace("_", "-")


def _with_filters(command: Command) -> Command:
    for filter, about in reversed(FILTERS.items()):
        command = option(_flag(filter), help=about)(command)
    return command


@click.command()
@click.argument("name", type=click.Choice(REPORTS))
@click.argument("file", type=FILE)
@key_or_policy
@_with_filters
def report(
    name: str, file: Path, key: str | None, policy: Path | None, **given: str | None
) -> None:
    """Verify a log export, and print from it the CSV that the server gives, with no names.

    The log's size and root go to standard error.
    """
    from api.routes.audit import STAMPED

    listed = STAMPED[name]
    filters = _loaded(
        name, listed.query(), {it: text for it, text in given.items() if text is not None}
    )
    trusted, log = resolve_policy(key, policy), formats.read(file)
    if not isinstance(log, formats.LogExport):
        raise Unusable(f"{file} is a bundle. A report needs the log export, from /v1/audit/log.")
    try:
        with verified_store(log, trusted) as (store, checked):
            stamp = _print(store, listed, filters)
    except Invalid as wrong:
        raise Unusable(f"--{wrong.detail}") from None
    except Damaged as damage:  # not to standard output, where it would pass for the report
        click.echo(f"FAILED: {damage.detail}", err=True)
        sys.exit(1)
    said = (
        f"Verified. This is of the first {n_events(stamp['size'])}, whose root is {stamp['root']}"
    )
    click.echo("\n".join([said, *(it for it in checked if it.startswith(WARNING))]), err=True)


def _print(store: Store, listed: "StaffList", filters: Filters) -> dict[str, Any]:
    """Gives the size and the root that it is of."""
    from api.http import stamps
    from api.http.exports import Export

    with closing(ProjectionRunner(store, [TREE, listed.projection], TREE)) as followers:
        with progress_bar("Following the log") as progress:
            followers.prepare(progress)
        export = Export(followers, listed.projection, filters.get("size"))
        stamp = export.read(lambda view: stamps.stamp(view, filters))
        for chunk in listed.as_csv(export, filters, None):
            sys.stdout.buffer.write(chunk.encode())
        sys.stdout.buffer.flush()
    return stamp


def _loaded(name: str, schema: "Schema", given: dict[str, str]) -> dict[str, Any]:
    from api.http.parsing import keys_of

    known = keys_of(schema)
    for filter in given.keys() - known:
        raise Unusable(f"{name} takes no {_flag(filter)}, only {', '.join(map(_flag, known))}.")
    for filter, faults in schema.validate(given).items():
        raise Unusable(f"{_flag(filter)}: {' '.join(faults)}")
    return dict(schema.load(given))
