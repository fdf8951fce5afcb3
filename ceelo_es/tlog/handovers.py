"""A handover is a signed note in which a log's old and new keys both sign a key rotation.

The log keeps its origin, so witnesses go on holding the new key to the old key's history.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ceelo_es.errors import Damaged
from ceelo_es.tlog.notes import Signer, VerifierKey, split_note

_TITLE = "ceelo key handover"


class Handover(NamedTuple):
    old: VerifierKey
    new: VerifierKey
    text: str

    @classmethod
    def sign(cls, old: Signer, new: Signer) -> "Handover":
        body = _body(old.verifier, new.verifier)
        text = f"{body}\n{old.signature_line(body)}{new.signature_line(body)}"
        return cls(old.verifier, new.verifier, text)

    @classmethod
    def open(cls, text: str) -> "Handover":
        """Raises Damaged unless the note names two keys of one log, and has their signatures."""
        body, signatures = split_note(text)
        keys = [key for line in body.split("\n")[1:3] if (key := VerifierKey.read(line))]
        if len(set(keys)) == len(signatures) == 2 and keys[0].name == keys[1].name:
            (old, new), (by_old, by_new) = keys, (raw[4:] for _, raw in signatures)
            exact = f"{_body(old, new)}\n{old.line(by_old)}{new.line(by_new)}"
            if text == exact and old.verifies(by_old, body) and new.verifies(by_new, body):
                return cls(old, new, text)
        raise Damaged("A key handover is malformed, or is not signed by both of its keys.")


def valid_handovers(texts: Iterable[str]) -> list[Handover]:
    """Leaves out the invalid notes. Anyone could have added those, so they accuse nobody."""
    found = []
    for text in dict.fromkeys(texts):
        with suppress(Damaged):
            found.append(Handover.open(text))
    return found


def after(keys: Iterable[VerifierKey], handovers: Iterable[Handover]) -> list[Handover]:
    """Returns the handovers that lead on from these keys. They must be given oldest first."""
    reached, chain = set(keys), []
    for handover in handovers:
        if handover.old in reached:
            reached.add(handover.new)
            chain.append(handover)
    return chain


def before(keys: Iterable[VerifierKey], handovers: Iterable[Handover]) -> list[Handover]:
    """Returns the handovers that led up to these keys. They must be given oldest first."""
    reached, chain = set(keys), []
    for handover in reversed(list(handovers)):
        if handover.new in reached:
            reached.add(handover.old)
            chain.append(handover)
    return chain[::-1]


def _body(old: VerifierKey, new: VerifierKey) -> str:
    return f"{_TITLE}\n{old}\n{new}\n"
