"""The evidence on a round: its steps, the verdict, and what the verdict cannot know."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from api.evidence import keys
from api.evidence.words import by_whom, whole_text, with_memo
from api.http.routing import Call
from api.schemas import serializers
from api.schemas.serializers import Json
from ceelo_es import limits
from ceelo_es.application import replay_text
from ceelo_es.application.replay import Replay, ReplayStep
from ceelo_es.domain.disputes.dispute import DisputeOpened
from ceelo_es.domain.events import CLOCK
from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.match.events import RoundStarted
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.player import TokenReplaced
from ceelo_es.domain.players.quoting import all_quoted
from ceelo_es.domain.times import DAY, from_micros, to_micros, to_the_second
from projections import events
from projections.engine.origins import Origins
from projections.queries import Paging
from projections.tree import TREE


class _Round(NamedTuple):
    """The same for all who dispute it."""

    latest: Match
    fields: Json
    lines: list[str]
    sealings: dict[str, keys.Sealing]


class _Holders(NamedTuple):
    """On who can have made some players' moves."""

    changes: list[Json]
    seat_keys: list[Json]
    lines: list[str]


class RoundEvidence:
    """For one request, whose disputes about one round share the work."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._origins = Origins(call.services.store)
        self._replay = lru_cache(maxsize=1)(call.services.replays.of)
        self._round = lru_cache(maxsize=8)(self._read_round)
        self._token_changes = lru_cache(maxsize=64)(self._read_token_changes)

    def of(self, claim: DisputeOpened) -> Json:
        match, fields, lines, sealings = self._round(claim.match, claim.round)
        seated = match.people() if self._call.caller.is_staff else []
        others = [player for player in seated if player != claim.claimant and not is_bot(player)]
        own, theirs = (self._holders(match, sealings, it) for it in ([claim.claimant], others))
        link = f"{self._call.base_url}/matches/{match.id}/replay?round={claim.round}"
        text = whole_text([*lines, "", *own.lines, "", f"Check it yourself: {link}"], theirs.lines)
        if sealings:
            fields = {**fields, "seat_keys": own.seat_keys + theirs.seat_keys}
        changes = sorted(own.changes + theirs.changes, key=lambda change: change["time"])
        return {**fields, "token_changes": changes, "text": text}

    def _read_round(self, match: str, round: int) -> _Round:
        replay = self._replay(match)
        told = replay.steps(None, round, all_quoted)
        deadlines = _deadlines(replay, told)
        lines, noted = [f"Round {round} of match {match}", ""], None
        for step in told:
            if (deadline := deadlines.get(step[1].version)) not in (None, noted):
                noted, seconds = deadline, replay.latest.options.turn_seconds
                passed = f"{to_the_second(str(deadline))}  The deadline passes with no move"
                lines.append(f"      {passed}: a turn here has {seconds} s.")
            lines.append(replay_text.step_line(step))
        fields = serializers.verdict(replay, replay.steps(None, round), deadlines)
        lines += ["", *replay_text.verdict_lines(replay)]
        return _Round(replay.latest, fields, lines, keys.sealings(replay))

    def _holders(
        self, match: Match, sealings: dict[str, keys.Sealing], players: list[str]
    ) -> _Holders:
        reader, found = self._call.services.reader, _Holders([], [], [])
        for player, name in sorted(all_quoted(reader.names(players)).items()):
            changes = self._token_changes(player, match.created, match.ended)
            found.changes.extend(changes)
            found.lines.extend(_token_lines(name, changes))
            if player in sealings:
                found.seat_keys.append(keys.compared(self._call, sealings[player], changes))
                found.lines.extend(keys.lines(name, found.seat_keys[-1], changes))
            if self._origins.club_of(player):
                found.lines.append(f"{name} is a member of a club, whose token can move for them.")
        return found

    def _read_token_changes(self, player: str, created: str, ended: str | None) -> list[Json]:
        period = {"since": to_micros(created) - DAY, "until": ended and to_micros(ended) + 1}
        with self._call.services.projections.view(TREE) as view:
            found = events.of_stream(
                view, player, TokenReplaced, Paging(limits.EVIDENCE_ROWS), period
            )
        return [
            {"player": player, "time": it.time, "actor": it.actor, "memo": it.data.memo}
            for it in found
        ]


def _deadlines(replay: Replay, told: Sequence[ReplayStep]) -> dict[int, str | None]:
    """By version, for each step that the clock took. It waits for no seat that has left."""
    found: dict[int, str | None] = {}
    command, missed = "", None
    for after, event, _ in told:
        if event.actor != CLOCK:
            continue
        if event.command != command:
            is_of_the_round_before = type(event.data) is RoundStarted
            command = event.command
            missed = None if is_of_the_round_before else replay.deadline_missed(event)
        seat = getattr(event.data, "seat", None)
        has_left = any(it.left for number, it in enumerate(after.seats) if number == seat)
        found[event.version] = None if has_left or missed is None else from_micros(missed)
    return found


def _token_lines(name: str, changes: list[Json]) -> list[str]:
    when = "during the match or in the day before it"
    if not changes:
        return [f"The token of {name} was not replaced {when}."]
    return [
        f"The token of {name} WAS REPLACED {when}. No check can tell who held the new one.",
        *(
            with_memo(f"  {to_the_second(it['time'])}  Replaced {by_whom(it['actor'])}", it["memo"])
            for it in changes
        ),
    ]
