"""A plain sentence for each event of a dispute."""

from ceelo_es.desk.dispute import DisputeOpened, DisputeRuled
from ceelo_es.events import AnyEvent


def says(event: AnyEvent, claimant: str) -> str:
    """`claimant` is their name."""
    match event.data:
        case DisputeOpened(round=round):
            return f"A dispute is opened for {claimant}, about round {round} of a match."
        case DisputeRuled(decision=decision, compensation=compensation):
            paid = f", with {compensation} in compensation" if compensation else ""
            return f"{claimant}'s dispute is {decision}{paid}."
    raise LookupError(f"a dispute has no {event.type}")
