"""Asking a witness to cosign a checkpoint (C2SP tlog-witness, `add-checkpoint`)."""

import re
from base64 import b64encode
from collections.abc import Sequence

from ceelo_es import limits
from ceelo_es.errors import Damaged
from ceelo_es.tlog.notes import Checkpoint
from ceelo_es.tlog.policy import Witness

# How a witness stands. docs/operating.md says what to do about each.
WAITING = "waiting"  # it has not answered yet
OK = "ok"
SLOW = "slow"
DOWN = "down"
REFUSED = "refused"
WRONG = "wrong"
AHEAD = "ahead"
INCONSISTENT = "inconsistent"
NO_URL = "no_url"
STATUSES = (WAITING, OK, SLOW, DOWN, REFUSED, WRONG, AHEAD, INCONSISTENT, NO_URL)

_REFUSALS = {
    400: (REFUSED, "It calls the request malformed (400)."),
    403: (REFUSED, "It does not trust this log's key (403)."),
    404: (REFUSED, "It does not know this log, or the policy has a wrong URL (404)."),
    422: (INCONSISTENT, "It says that this log does not extend one that it cosigned (422)."),
}


class NotCosigned(Exception):
    def __init__(self, status: str, why: str) -> None:
        super().__init__(why)
        self.status = status


class SizeConflict(Exception):
    """The last checkpoint that the witness cosigned is not the one that the proof starts from."""

    def __init__(self, size: int) -> None:
        self.size = size


def add_checkpoint(witness: Witness, old: int, proof: Sequence[bytes], signed: Checkpoint) -> str:
    """Gives the line of its cosignature, checked."""
    assert witness.url
    hashes = "".join(f"{b64encode(it).decode()}\n" for it in proof)
    url, body = f"{witness.url.rstrip('/')}/add-checkpoint", f"old {old}\n{hashes}\n{signed.text}"
    status, reply = post(url, body.encode())
    if status == 200:
        return _cosignature_in(reply, witness, signed)
    if status == 409 and re.fullmatch(rb"[0-9]{1,19}\s*", reply):
        raise SizeConflict(int(reply))
    fault = DOWN if status >= 500 or status in (408, 429) else WRONG
    said = f": {reply[:60].decode(errors='replace')!r}" if reply else ""
    raise NotCosigned(*_REFUSALS.get(status, (fault, f"It answered {status}{said}.")))


def post(url: str, body: bytes) -> tuple[int, bytes]:
    from ceelo_es import bounded_http  # late, so that a server with no witnesses never loads httpx

    bounds = bounded_http.Bounds(limits.WITNESS_SECONDS, limits.WITNESS_REPLY_BYTES)
    try:
        with bounded_http.request(url, bounds, body=body) as answer:
            return answer.status, b"" if answer.status in _REFUSALS else answer.whole()
    except bounded_http.TooSlow as trouble:
        raise NotCosigned(SLOW, trouble.detail) from None
    except bounded_http.NoAnswer as trouble:
        raise NotCosigned(DOWN, trouble.detail) from None
    except bounded_http.BadAnswer as trouble:
        raise NotCosigned(WRONG, trouble.detail) from None


def _cosignature_in(reply: bytes, witness: Witness, signed: Checkpoint) -> str:
    lines = [f"{line}\n" for line in reply.decode(errors="replace").split("\n") if line]
    try:
        found = witness.key.cosignature_on(signed.with_lines(lines))
    except Damaged as fault:
        raise NotCosigned(WRONG, fault.detail) from None
    if found is None or found.seconds == 0:
        raise NotCosigned(WRONG, "Its reply has no dated cosignature by its key in the policy.")
    return found.line
