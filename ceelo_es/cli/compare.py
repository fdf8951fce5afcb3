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
@option("--url", metavar="URL", help="Ask the server at this URL for the consistency proof.")
@option(
    "--proof",
    type=FILE,
    metavar="FILE",
    help="Read the consistency proof from this file. By default, a proof.json in the folder of A "
    "or B is used if there is one.",
)
@option(
    "--save-proof",
    type=FILE,
    metavar="FILE",
    help="If the consistency proof shows a fork, save it to this file. Others can then check the "
    "fork with --proof, without a server.",
)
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
    """Check whether two files show the same history of a log.

    A and B are each a checkpoint, a match bundle or a log export. You must also give --key or
    --policy. The command detects a fork, in which an operator signs two different histories and
    shows them to different people.

    If the files cover different numbers of events, the command needs a consistency proof, which
    shows that the longer log extends the shorter one. Give --url or --proof for that. No proof is
    needed if the longer file is a log export, or if the files already contradict each other.

    The exit status is 0 if the files show one history, and 1 if their signatures prove a fork. It
    is 2 if the command cannot tell, for example because a proof is missing or a file's own
    signature is invalid.
    """
    from ceelo_es.proof.compare import TwoHistories
    from ceelo_es.proof.compare import compare as compare_files
    from ceelo_es.proof.monitor import evidence
    from ceelo_es.proof.monitor.remote import RemoteLog

    trusted, remote = resolve_policy(key, policy), RemoteLog(url) if url else None
    prover = remote.consistency if remote else None
    saved_proof = evidence.read_proof(proof) if proof else evidence.proof_beside(b, a)
    handovers = evidence.handovers_beside(b, a)
    ask_for_handovers = remote.handovers if remote else list
    try:
        checked = compare_files(a, b, trusted, saved_proof, prover, handovers, ask_for_handovers)
        click.echo(format_verdict(checked))
    except TwoHistories as fork:
        if fork.proof and save_proof:
            fork.detail += f" {evidence.try_to_write_proof(save_proof, fork.proof)}"
        elif fork.proof and fork.proof is not saved_proof:
            fork.detail += (
                " Use --save-proof to save the proof, so that others can check it offline."
            )
        elif save_proof:
            fork.detail += "\nThe two files are enough to show this, so there is no proof to save."
        raise
