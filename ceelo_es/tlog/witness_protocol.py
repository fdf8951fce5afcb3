"""Asks a witness to cosign a checkpoint (C2SP tlog-witness, `add-checkpoint`)."""

import re
from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple

from ceelo_es import limits
from ceelo_es.domain.games.phrases import n_events
from ceelo_es.errors import Damaged
from ceelo_es.tlog.notes import Checkpoint
from ceelo_es.tlog.policy import Witness

# These are the statuses of a witness. docs/guides/witnesses.md says what to do about each.
WAITING = "waiting"  # The witness has not responded yet.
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
    400: (REFUSED, "The witness rejected the request as malformed (400)."),
    403: (REFUSED, "The witness does not trust this log's key (403)."),
    404: (REFUSED, "The witness does not know this log, or the policy has a wrong URL (404)."),
    422: (
        INCONSISTENT,
        "The witness says that this log does not extend a checkpoint that it cosigned (422).",
    ),
}


class NotCosigned(Exception):
    """The witness gave no valid cosignature. `status` is one of STATUSES."""

    def __init__(self, status: str, detail: str, retry_after: float = 0) -> None:
        super().__init__(detail)
        self.status, self.retry_after = status, retry_after


class Reply(NamedTuple):
    status: int
    body: bytes
    retry_after: float = 0


class SizeConflict(Exception):
    """The witness last cosigned a checkpoint of `size`, and the proof starts from another."""

    def __init__(self, size: int) -> None:
        self.size = size


def add_checkpoint(witness: Witness, old: int, proof: Sequence[bytes], signed: Checkpoint) -> str:
    """Sends the checkpoint with its proof from size `old`.

    Returns the verified cosignature line.
    """
    assert witness.url
    hashes = "".join(f"{b64encode(hash).decode()}\n" for hash in proof)
    url, body = f"{witness.url.rstrip('/')}/add-checkpoint", f"old {old}\n{hashes}\n{signed.text}"
    status, response_body, retry_after = post(url, body.encode())
    if status == 200:
        return _verified_cosignature(response_body, witness, signed)
    size = int(response_body) if re.fullmatch(rb"[0-9]{1,19}\s*", response_body) else None
    if status == 409 and 0 < old == signed.size and size in (None, old):
        # The sizes agree, so the roots must differ. Some witnesses say that with 409, not 422.
        raise NotCosigned(
            INCONSISTENT,
            f"The witness says that it cosigned another root hash for {n_events(old)} (409).",
        )
    if status == 409 and size is not None:
        raise SizeConflict(size)
    witness_status = DOWN if status >= 500 or status in (408, 429) else WRONG
    excerpt = f": {response_body[:60].decode(errors='replace')!r}" if response_body else ""
    raise NotCosigned(
        *_REFUSALS.get(status, (witness_status, f"The witness answered {status}{excerpt}.")),
        retry_after=min(retry_after, limits.WITNESS_PAUSE_SECONDS),
    )


def post(url: str, body: bytes) -> Reply:
    # The import is here so that a server with no witnesses never loads httpx.
    from ceelo_es import bounded_http

    bounds = bounded_http.Bounds(limits.WITNESS_SECONDS, limits.WITNESS_REPLY_BYTES)
    try:
        with bounded_http.request(url, bounds, body=body) as response:
            content = b"" if response.status in _REFUSALS else response.read()
            return Reply(response.status, content, response.retry_after)
    except bounded_http.TooSlow as error:
        raise NotCosigned(SLOW, error.detail) from None
    except bounded_http.NoResponse as error:
        raise NotCosigned(DOWN, error.detail) from None
    except bounded_http.BadResponse as error:
        raise NotCosigned(WRONG, error.detail) from None


def _verified_cosignature(response_body: bytes, witness: Witness, signed: Checkpoint) -> str:
    lines = [f"{line}\n" for line in response_body.decode(errors="replace").split("\n") if line]
    try:
        found = witness.key.cosignature_on(signed.with_lines(lines))
    except Damaged as error:
        raise NotCosigned(WRONG, error.detail) from None
    if found is None or found.seconds == 0:
        raise NotCosigned(
            WRONG,
            "The witness's response has no timestamped cosignature by the key that the policy "
            "gives for it.",
        )
    return found.line
