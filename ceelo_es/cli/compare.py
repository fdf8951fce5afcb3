"""`ceelo compare`."""

from pathlib import Path

import click

from ceelo_es.cli.options import FILE, key_or_policy, option
from ceelo_es.cli.output import format_verdict
from ceelo_es.cli.signals import default_sigint
from ceelo_es.tlog.policy_file import resolve_policy


@click.command()
@click.argument("a", type=FILE)
@click.argument("b", type=FILE)
@key_or_policy
@option("--url", help="A server to ask for the proof between their two sizes.")
@option("--proof", type=FILE, help="That proof, as it was saved. Default: any proof.json by them.")
@option("--save-proof", type=FILE, help="Where to save a proof that shows two histories.")
@default_sigint()
def compare(
    a: Path,
    b: Path,
    key: str | None,
    policy: Path | None,
    url: str | None,
    proof: Path | None,
    save_proof: Path | None,
) -> None:
    """Tell whether two checkpoints, bundles or exports are of one history.

    Status 0: one history. 1: two, proved by what was signed. 2: it cannot tell.
    """
    from ceelo_es.proof.compare import TwoHistories
    from ceelo_es.proof.compare import compare as compare_files
    from ceelo_es.proof.monitor import evidence
    from ceelo_es.proof.monitor.remote import RemoteLog

    trusted, prover = resolve_policy(key, policy), RemoteLog(url).consistency if url else None
    saved_proof = evidence.read_proof(proof) if proof else evidence.proof_beside(b, a)
    try:
        click.echo(format_verdict(compare_files(a, b, trusted, saved_proof, prover)))
    except TwoHistories as fork:
        if fork.proof and save_proof:
            fork.detail += f" {evidence.try_to_write_proof(save_proof, fork.proof)}"
        elif fork.proof and fork.proof is not saved_proof:
            fork.detail += " To show others with no server, keep its proof with --save-proof."
        elif save_proof:
            fork.detail += "\nThe two files show it alone, so there is no proof to save."
        raise
