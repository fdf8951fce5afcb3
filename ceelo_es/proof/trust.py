"""Extends the trust in a log's key to the keys that it has handed over to."""

from collections.abc import Iterable

from ceelo_es.proof.notices import WARNING
from ceelo_es.tlog import handovers
from ceelo_es.tlog.notes import Checkpoint
from ceelo_es.tlog.policy import Policy


def with_successors(policy: Policy, notes: Iterable[str]) -> Policy:
    """This trusts nobody new: a holder of the old key could sign whatever a successor signs."""
    chain = handovers.after(policy.logs, handovers.valid_handovers(notes))
    return policy.with_logs(handover.new for handover in chain)


def with_related_keys(policy: Policy, notes: Iterable[str]) -> Policy:
    """Adds the predecessors too. They may have leaked, so use this only for old files."""
    valid = handovers.valid_handovers(notes)
    chains = (*handovers.before(policy.logs, valid), *handovers.after(policy.logs, valid))
    return policy.with_logs(key for handover in chains for key in (handover.old, handover.new))


def describe_successor(given: Policy, extended: Policy, signed: Checkpoint) -> list[str]:
    """Returns a warning if the checkpoint is signed by a successor of the keys that were given."""
    if (key := extended.key_of(signed)) in given.logs:
        return []
    return [
        f"{WARNING}the operator has rotated (replaced) the log's signing key, and the key that you "
        "gave signed the change. The old key may have leaked, so confirm the new one with the "
        f"operator, and use it from now on: {key}"
    ]
