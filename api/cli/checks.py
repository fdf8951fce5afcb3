"""Commands that check. They need no secret."""

import os
from contextlib import closing
from pathlib import Path

import click
import msgspec

from api import showing
from api.cli.shared import FILE, on_store, option, progress_bar
from ceelo_es.proof import files
from ceelo_es.proof import verify as verifier
from ceelo_es.proof.notes import VerifierKey
from ceelo_es.proof.notices import NOTICE
from ceelo_es.service.replay import Replays
from ceelo_es.store.location import Location
from ceelo_es.store.store import Store
from projections import audit as auditor

_KEPT = option("--checkpoint", type=FILE, help="A checkpoint kept earlier, which it must extend.")


@click.command()
@click.argument("match", type=click.UUID)
@on_store
@option("--round", type=click.IntRange(0), help="Only this round.")
@option("--json", is_flag=True, help="Print the replay route's reply.")
def replay(location: Location, match: object, round: int | None, json: bool) -> None:
    """Tell a match line by line, from its events, with the verdict of the checks."""
    with closing(Store.existing(location)) as store:
        found = Replays(store).of(str(match))
        if json:
            click.echo(msgspec.json.encode(showing.replayed(found, None, round)))
        else:
            click.echo("\n".join(showing.as_lines(found, found.told(None, round))))
    raise SystemExit(1 if found.findings else 0)


@click.command()
@click.argument("file", type=FILE)
@option("--key", required=True, help="The line from /v1/log/key, or a file that holds it.")
@option("--partial", is_flag=True, help="Accept a bundle that stops before the match's end.")
@_KEPT
def verify(file: Path, key: str, partial: bool, checkpoint: Path | None) -> None:
    """Check a match bundle or a log export, with no server and no store."""
    _report(verifier.verify(file, _key_text(key), partial=partial, checkpoint=checkpoint))


@click.command()
@on_store
@_KEPT
@option("--key", help="The verifier key that the store must have. Default: the one it names.")
def audit(location: Location, checkpoint: Path | None, key: str | None) -> None:
    """Check the whole store: checkpoints, every match and its dice, the books, the projections.

    After a failure the servers sign nothing more, until an audit passes.
    """
    kept = files.read_checkpoint(checkpoint) if checkpoint else None
    expected = VerifierKey.parse(_key_text(key)) if key else None
    with closing(Store.existing(location)) as store, progress_bar("Auditing") as progress:
        checked = auditor.audit(store, kept, expected, progress)
    _report(checked)


def _key_text(key: str) -> str:
    return (files.read_small(Path(key)) if os.path.isfile(key) else key).lstrip("\ufeff")


def _report(checked: list[str]) -> None:
    lines = ["OK. Checked that:", *(f"  - {it}" for it in checked if not it.startswith(NOTICE))]
    if notices := [f"  - {it.removeprefix(NOTICE)}" for it in checked if it.startswith(NOTICE)]:
        lines += ["Within the rules, and worth an auditor's notice:", *notices]
    click.echo("\n".join(lines))


COMMANDS = (replay, verify, audit)
