"""Describes each event of a dispute in a sentence."""

from ceelo_es.domain.disputes import dispute as d
from ceelo_es.domain.events import STAFF_PREFIX, AnyEvent

_SUBJECT_PHRASES = {
    d.MATCH: "a whole match",
    d.TOURNAMENT: "a tournament",
    d.TRANSFER: "a transfer",
    d.PLAYER: "another player",
    d.SELF: "their own account",
}


def narrate(event: AnyEvent, claimant: str) -> str:
    """Returns the sentence for an event. `claimant` is the claimant's name, not their id."""
    match event.data:
        case d.DisputeOpened(round=round):
            return f"A dispute is opened for {claimant}, about round {round} of a match."
        case d.ComplaintOpened(subject=subject):
            return f"A dispute is opened for {claimant}, about {_SUBJECT_PHRASES[subject]}."
        case d.DisputeNoted() if event.actor.startswith(STAFF_PREFIX):
            return f"An operator adds a note to {claimant}'s dispute."
        case d.DisputeNoted():
            return f"{claimant} adds a note to their dispute."
        case d.DisputeRuled(decision=decision, compensation=compensation):
            paid = f", with {compensation:,} in compensation" if compensation else ""
            return f"{claimant}'s dispute is {decision}{paid}."
        case d.DisputeReopened():
            return f"{claimant}'s dispute is open again."
    raise LookupError(f"a dispute has no {event.type}")
