"""Fetches a match's replay from a server, and checks its events again with the local referee."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from ceelo_es import limits
from ceelo_es.bounded_http import BadResponse, Bounds
from ceelo_es.domain.catalog import from_response
from ceelo_es.domain.players.quoting import UNKNOWN
from ceelo_es.errors import Damaged, Invalid, Unusable
from ceelo_es.proof.referee import Finding, Referee
from ceelo_es.proof.replay_text import Verdict, cosigners_line, step_line, verdict_lines
from ceelo_es.untrusted_server import ErrorResponse, UntrustedServer, decode

_REPLAY_BOUNDS = Bounds(limits.EXPORT_SECONDS, limits.REPLAY_BYTES, limits.EXPORT_BYTES_A_SECOND)
_SHORT_BOUNDS = Bounds(limits.SHORT_REPLY_SECONDS, limits.SHORT_REPLY_BYTES)


class _Event(Struct):
    stream: str
    version: int
    type: str
    time: str
    command: str
    actor: str
    data: dict[str, Any]


class _Step(Struct):
    event: _Event
    says: str
    round: int


class _Seat(Struct):
    player: str
    name: str


class _State(Struct):
    round: int
    seats: list[_Seat]


class _Replay(Struct):
    match: _State
    steps: list[_Step]
    findings: list[Finding]


class _Witness(Struct):
    key: str
    cosigned: bool


class _Witnesses(Struct):
    witnesses: list[_Witness]


class RemoteReplay:
    """One match on a server. The text that it returns or raises is not escaped."""

    def __init__(self, url: str, token: str | None, match: str) -> None:
        self._server, self._match = UntrustedServer(url, token), match
        # The verdict covers the whole match, so the request names no round.
        self._raw = self._get("replay", _REPLAY_BOUNDS)
        if sum(map(self._raw.count, b",[{")) > limits.BUNDLE_VALUES:
            raise BadResponse(f"The replay has over {limits.BUNDLE_VALUES:,} values.")
        self._replay = decode(self._raw, _Replay, "a replay")
        events = [step.event for step in self._replay.steps]
        if {event.stream for event in events} != {match}:
            raise BadResponse(f"The response is not a replay of the match {match}.")
        # A replay leaves out any event that cannot be applied, so only the server can report one.
        reported = self._replay.findings
        self.verdict = Verdict(reported) if reported else _review(events)

    def as_lines(self, round: int | None) -> list[str]:
        steps = [self._replay.steps[index] for index in self._indexes_of(round)]
        seated = {seat.player: seat.name for seat in self._replay.match.seats}
        names = {it.player: seated.get(it.player, UNKNOWN) for it in self.verdict.seals}
        return [
            *(step_line(it.event.version, it.event.time, it.says) for it in steps),
            "",
            *verdict_lines(self.verdict, names),
            *self._lines_about_witnesses(),
        ]

    def as_json(self, round: int | None) -> str:
        """Returns the server's response on one line, with the verdict of this program."""
        whole, findings = decode(self._raw, dict[str, Any], "a replay"), self.verdict.findings
        steps = [whole["steps"][index] for index in self._indexes_of(round)]
        checked = {"steps": steps, "verified": not findings, "findings": findings}
        # `ceelo replay` puts `match` first when it reads the store.
        return msgspec.json.encode({"match": whole["match"]} | whole | checked).decode()

    def _indexes_of(self, round: int | None) -> list[int]:
        if round is not None and round > (latest := self._replay.match.round):
            raise Invalid("round", f"Must be a round that has begun: 0 to {latest}.")
        return [index for index, it in enumerate(self._replay.steps) if round in (None, it.round)]

    def _lines_about_witnesses(self) -> list[str]:
        try:
            response = self._get("witnesses", _SHORT_BOUNDS)
        except Damaged:
            if not self.verdict.findings:
                raise
            return []  # That route cannot load a damaged match, and the findings say more.
        witnesses = decode(response, _Witnesses, "a list of witnesses").witnesses
        keys = sorted(it.key for it in witnesses if it.cosigned)
        return [cosigners_line([key.partition("+")[0] for key in keys])] if witnesses else []

    def _get(self, part: str, bounds: Bounds) -> bytes:
        path, has_token = f"matches/{self._match}/{part}", self._server.has_token
        try:
            with self._server.get(path, "", bounds, with_token=has_token) as response:
                return response.read()
        except ErrorResponse as error:
            if error.problem.code == "log_damaged":
                raise Damaged(error.problem.detail) from None
            if error.status in (401, 403) and has_token:
                raise Unusable(
                    f"The server refuses the token in CEELO_TOKEN ({error.summary})."
                ) from None
            if error.status == 404:
                error.detail += (
                    ". If the match is private, set CEELO_TOKEN to the token of one of its "
                    "players, or of staff."
                )
            raise


def _review(served: Sequence[_Event]) -> Verdict:
    events, referee = [from_response(msgspec.structs.asdict(it)) for it in served], Referee()
    referee.review(events)
    return Verdict.of(referee, events[-1])
