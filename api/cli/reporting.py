"""`ceelo report`, which reproduces an audit list from a log export, with the server's own code."""

import sys
from contextlib import closing
from pathlib import Path

import click
from marshmallow import Schema

from api.cli.progress import progress_bar
from api.routes.audit import VERIFIABLE_LISTS
from api.routes.audit_lists import AuditList
from ceelo_es.cli.options import FILE, Command, key_or_policy, option
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Damaged, Invalid, Unusable
from ceelo_es.proof import formats
from ceelo_es.proof.notices import WARNING
from ceelo_es.store.scratch import verified_store
from ceelo_es.store.store import Store
from ceelo_es.tlog.policy_file import resolve_policy
from projections.queries import Filters, Record
from projections.registry import projection_runner
from projections.reports.export import Export
from projections.reports.provenance import size_and_root
from projections.tree import TREE

# Any other filter uses its own name as its metavar.
_METAVARS = {
    **dict.fromkeys(("since", "until", "as_of"), "TIME"),
    **dict.fromkeys(("match", "player", "with"), "ID"),
    **dict.fromkeys(("min_amount", "size"), "N"),
}


def _flag(parameter: str) -> str:
    return "--" + parameter.replace("_", "-")


def _descriptions(query: Schema) -> dict[str, str]:
    return {it.data_key or name: it.metadata["description"] for name, it in query.fields.items()}


def _filter_options(command: Command) -> Command:
    """Adds an option for each query parameter of the lists' routes."""
    by_list = {name: _descriptions(it.query()) for name, it in VERIFIABLE_LISTS.items()}
    merged = {parameter: text for it in by_list.values() for parameter, text in it.items()}
    for parameter, description in reversed(merged.items()):
        lists = ", ".join(name for name, parameters in by_list.items() if parameter in parameters)
        text = f"{description.replace('`', '')} It applies to: {lists}."
        metavar = _METAVARS.get(parameter, parameter.upper())
        command = option(_flag(parameter), metavar=metavar, help=text)(command)
    return command


@click.command()
@click.argument("name", type=click.Choice(list(VERIFIABLE_LISTS)))
@click.argument("file", type=FILE)
@key_or_policy
@_filter_options
def report(
    name: str, file: Path, key: str | None, policy: Path | None, **options: str | None
) -> None:
    """Produce an audit report as CSV from a log export.

    The first argument chooses the report. FILE is a log export from /v1/audit/log. You must also
    give --key or --policy.

    The command verifies the export, and then computes from it the same CSV that the server returns.
    Use it to check a report without trusting the server. Names and memos are empty, because
    they are stored outside the log. The filter options are the query parameters of the report's
    route.

    The CSV goes to standard output. The size and root hash of the log that it covers go to standard
    error. The command needs up to three times the size of the export in the temporary folder
    (TMPDIR).

    The exit status is 0 on success, 1 if the export fails verification, and 2 for wrong usage or an
    unreadable file.
    """
    audit_list = VERIFIABLE_LISTS[name]
    filters = _parse_filters(audit_list, options)
    trusted, log = resolve_policy(key, policy), formats.read(file)
    if not isinstance(log, formats.LogExport):
        raise Unusable(f"{file} is a bundle. A report needs the log export, from /v1/audit/log.")
    try:
        with verified_store(log, trusted) as (store, checks):
            source = _print_csv(store, audit_list, filters)
    except Invalid as error:
        # The detail begins with the parameter's name, so the dashes make it the option's.
        raise Unusable(f"--{error.detail}") from None
    except Damaged as damage:
        # On standard output, the message could be mistaken for the report.
        click.echo(f"FAILED: {damage.detail}", err=True)
        sys.exit(1)
    size, root = n_events(source["size"]), source["root"]
    click.echo(f"Verified. This report covers the first {size}, whose root is {root}", err=True)
    for check in checks:
        if check.startswith(WARNING):
            click.echo(check, err=True)


def _parse_filters(audit_list: AuditList, options: dict[str, str | None]) -> Filters:
    given = {parameter: text for parameter, text in options.items() if text is not None}
    query = audit_list.query()
    known = _descriptions(query)
    if unknown := sorted(given.keys() - known):
        flags = ", ".join(map(_flag, known))
        raise Unusable(f"{audit_list.name} takes no {_flag(unknown[0])}, only {flags}.")
    if errors := query.validate(given):
        parameter, messages = next(iter(errors.items()))
        raise Unusable(f"{_flag(parameter)}: {' '.join(messages)}")
    return dict(query.load(given))


def _print_csv(store: Store, audit_list: AuditList, filters: Filters) -> Record:
    """Prints the list, and returns the `size` and `root` of the log that it covers."""
    with closing(projection_runner(store, [TREE, audit_list.projection])) as runner:
        with progress_bar("Building the report") as progress:
            runner.prepare(progress)
        export = Export(runner, audit_list.projection, filters.get("size"))
        source = export.read(lambda view: size_and_root(view, filters))
        for chunk in audit_list.as_csv(export, filters, names=None):
            sys.stdout.buffer.write(chunk.encode())
        sys.stdout.buffer.flush()
    return source
