"""The evidence on a round: its steps, the verdict, and what the verdict cannot know."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ceelo_es import limits
from ceelo_es.application import replay_text
from ceelo_es.application.replay import Replay, Replays, ReplayStep
from ceelo_es.domain.disputes.dispute import DisputeOpened
from ceelo_es.domain.events import CLOCK, AnyEvent, EventData
from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.match.events import RoundStarted
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.events import SessionStarted, TokenReplaced
from ceelo_es.domain.players.quoting import all_quoted, quoted
from ceelo_es.domain.times import DAY, from_micros, to_micros, to_the_second
from projections import events
from projections.engine.origins import Origins
from projections.queries import Paging, Record
from projections.reports.evidence import seat_keys
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.text import by_whom, end_with_memo, join_text
from projections.tree import TREE

# Turns a replay, the steps of one round and their missed deadlines into fields of the evidence.
VerdictSerializer = Callable[[Replay, Sequence[ReplayStep], Mapping[int, str | None]], Record]


class _Round(NamedTuple):
    """The part of the evidence that is the same for everyone who disputes the round."""

    match: Match
    fields: Record
    lines: list[str]
    sealings: dict[str, seat_keys.Sealing]


class _Access(NamedTuple):
    """The evidence on who could have made some players' moves."""

    token_changes: list[Record]
    seat_keys: list[Record]
    lines: list[str]


class RoundEvidence:
    """Gathers the evidence for one request. Disputes about the same round share the work.

    The caller supplies the serializer, so that a round's steps are cached in their compact,
    serialized form.
    """

    def __init__(
        self, context: EvidenceContext, replays: Replays, serialize_verdict: VerdictSerializer
    ) -> None:
        self._context = context
        self._serialize_verdict = serialize_verdict
        self._origins = Origins(context.projections.store)
        self._replay = lru_cache(maxsize=1)(replays.of)
        self._round = lru_cache(maxsize=8)(self._read_round)
        self._events = lru_cache(maxsize=128)(self._read_events)

    def of(self, claim: DisputeOpened) -> Record:
        match, fields, lines, sealings = self._round(claim.match, claim.round)
        seated = match.people() if self._context.is_staff else []
        others = [player for player in seated if player != claim.claimant and not is_bot(player)]
        own = self._access(match, sealings, [claim.claimant])
        theirs = self._access(match, sealings, others)
        link = f"{self._context.replay_url(match.id)}?round={claim.round}"
        text = join_text([*lines, "", *own.lines, "", f"Check it yourself: {link}"], theirs.lines)
        if sealings:
            fields = {**fields, "seat_keys": own.seat_keys + theirs.seat_keys}
        changes = sorted(own.token_changes + theirs.token_changes, key=lambda it: it["time"])
        return {**fields, "token_changes": changes, "text": text}

    def _read_round(self, match: str, round: int) -> _Round:
        replay = self._replay(match)
        steps = replay.steps(None, round, all_quoted)
        deadlines = _missed_deadlines(replay, steps)
        lines, last_deadline = [f"Round {round} of match {match}", ""], None
        for step in steps:
            if (deadline := deadlines.get(step[1].version)) not in (None, last_deadline):
                last_deadline, seconds = deadline, replay.at(step[1].version - 1).wait_seconds
                passed = f"{to_the_second(str(deadline))}  The deadline passes with no move"
                lines.append(f"      {passed}: a turn here has {seconds:,} s.")
            lines.append(replay_text.step_line(step))
        lines += ["", *replay_text.verdict_lines(replay)]
        # The text quotes every name, while the fields have the same sentences as any replay.
        fields = self._serialize_verdict(replay, replay.steps(None, round), deadlines)
        return _Round(replay.latest, fields, lines, seat_keys.sealings(replay))

    def _access(
        self, match: Match, sealings: dict[str, seat_keys.Sealing], players: list[str]
    ) -> _Access:
        access = _Access([], [], [])
        for player, name in sorted(all_quoted(self._context.reader.names(players)).items()):
            changes = self._token_changes(player, match)
            access.token_changes.extend(changes)
            access.lines.extend(_token_lines(name, changes))
            sessions = self._events(player, SessionStarted, match.created, match.ended)
            access.lines.extend(_session_line(name, event) for event in sessions)
            if sealing := sealings.get(player):
                comparison = seat_keys.compare_with_earlier(self._context, sealing, changes)
                access.seat_keys.append(comparison)
                access.lines.extend(seat_keys.describe(name, comparison, changes))
            if self._origins.club_of(player):
                access.lines.append(
                    f"{name} is a member of a club, whose token can make moves for them."
                )
        return access

    def _read_events(
        self, player: str, kind: type[EventData], created: str, ended: str | None
    ) -> list[AnyEvent]:
        """Returns a player's events of one type, from a day before a match until its end."""
        period = {"since": to_micros(created) - DAY, "until": ended and to_micros(ended) + 1}
        with self._context.projections.view(TREE) as view:
            return events.of_stream(view, player, kind, Paging(limits.EVIDENCE_ROWS), period)

    def _token_changes(self, player: str, match: Match) -> list[Record]:
        replacements = self._events(player, TokenReplaced, match.created, match.ended)
        return [
            {"player": player, "time": it.time, "actor": it.actor, "memo": it.data.memo}
            for it in self._context.reader.events_for_view(replacements)
        ]


def _missed_deadlines(replay: Replay, steps: Sequence[ReplayStep]) -> dict[int, str | None]:
    """Maps the version of each step that the clock took to the deadline that had passed.

    The deadline is None if the seat had left, because the clock does not wait for such a seat. It
    is also None if the clock's command began in the previous round.
    """
    deadlines: dict[int, str | None] = {}
    command, missed = "", None
    for after, event, _ in steps:
        if event.actor != CLOCK:
            continue
        if event.command != command:
            began_in_previous_round = type(event.data) is RoundStarted
            command = event.command
            missed = None if began_in_previous_round else replay.deadline_missed(event)
        seat = getattr(event.data, "seat", None)
        has_left = any(it.left for number, it in enumerate(after.seats) if number == seat)
        deadlines[event.version] = None if has_left or missed is None else from_micros(missed)
    return deadlines


def _token_lines(name: str, changes: list[Record]) -> list[str]:
    when = "during the match or in the day before it"
    if not changes:
        return [f"The token of {name} was not replaced {when}."]
    return [
        f"The token of {name} WAS REPLACED {when}. The log cannot show who used the new token.",
        *(
            end_with_memo(
                f"  {to_the_second(it['time'])}  Replaced {by_whom(it['actor'])}", it["memo"]
            )
            for it in changes
        ),
    ]


def _session_line(name: str, started: AnyEvent) -> str:
    issuer = started.data.issuer
    how = f"by a sign-in with {quoted(issuer)}" if issuer else "at the request of an earlier one"
    return f"A NEW SESSION of {name} started at {to_the_second(started.time)}, {how}."
