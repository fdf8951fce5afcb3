"""The evidence on a round or a whole match: its steps, the verdict, and who could have moved."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ceelo_es import limits
from ceelo_es.application.replay import Replay, Replays, ReplayStep, step_line
from ceelo_es.domain.events import CLOCK
from ceelo_es.domain.ids import is_bot
from ceelo_es.domain.ledger import accounts
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.events import SessionStarted, TokenReplaced
from ceelo_es.domain.players.quoting import all_quoted
from ceelo_es.domain.times import DAY, to_micros, to_the_second
from projections import settlements
from projections.engine.origins import Origins
from projections.queries import Paging, Record
from projections.reports.evidence import deadlines, seat_keys
from projections.reports.evidence.context import EvidenceContext
from projections.reports.evidence.draft import Draft
from projections.reports.evidence.excerpt import Excerpt
from projections.reports.names import with_names
from projections.reports.timeline.entry import ACCESS, SANCTION, Entry

# Turns a replay, some of its steps and their missed deadlines into fields of the evidence.
VerdictSerializer = Callable[[Replay, Sequence[ReplayStep], Mapping[int, str | None]], Record]

# The evidence on a whole match has the steps of these types, and those that the clock took.
_KEY_STEPS = (
    *(e.MatchCreated, e.PlayerSeated, e.SeatDeclined, e.PlayerLeft, e.MatchStarted, e.CashedOut),
    *(e.MatchFinished, e.MatchCancellationOrdered, e.MatchCancelled),
)


class _Play(NamedTuple):
    """The part of the evidence that is the same for everyone who disputes it."""

    match: Match
    fields: Record
    lines: list[str]
    missed: list[deadlines.MissedTurn]


class _Seat(NamedTuple):
    """The evidence on one player, and on who could have made their moves."""

    excerpt: Excerpt
    token_changes: list[Record]
    seat_keys: list[Record]


class MatchEvidence:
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
        self._sealings = lru_cache(maxsize=1)(lambda id: seat_keys.sealings(self._replay(id)))
        self._play = lru_cache(maxsize=8)(self._read_play)
        self._seat = lru_cache(maxsize=128)(self._read_seat)
        self._account = lru_cache(maxsize=32)(self._read_account)

    def of(self, claimant: str, id: str, round: int | None) -> Draft:
        """With no `round`, the evidence is about the whole match."""
        match, fields, lines, _ = self._play(id, round)
        seated = match.people() if self._context.is_staff else []
        others = sorted(player for player in seated if player != claimant and not is_bot(player))
        own, *theirs = seats = [self._seat(player, id, round) for player in (claimant, *others)]
        changes = [change for seat in seats for change in seat.token_changes]
        link = self._context.replay_url(id) + (f"?round={round}" if round else "")
        fields = {**fields, "token_changes": sorted(changes, key=lambda it: it["time"])}
        if self._sealings(id):
            keys = [key for seat in seats for key in seat.seat_keys]
            names = self._context.reader.names([key["player"] for key in keys])
            fields["seat_keys"] = [key | {"name": names[key["player"]]} for key in keys]
        if not round:
            fields["settlements"] = self._settlements(claimant, id)
        return Draft(
            f"Round {round} of match {id}" if round else f"Match {id}",
            own.excerpt,
            fields | {"replay": link},
            lines,
            ending=[f"Check it yourself: {link}"],
            others=[seat.excerpt for seat in theirs],
        )

    def _read_play(self, id: str, round: int | None) -> _Play:
        replay = self._replay(id)
        steps = replay.steps(None, round, all_quoted)
        passed = deadlines.deadlines_by_version(replay, steps)
        lines, last_deadline = [], None
        for step in steps if round else _key_steps(steps):
            _, event, _ = step
            if (deadline := passed.get(event.version)) and deadline != last_deadline:
                last_deadline, before = deadline, replay.at(event.version - 1)
                waited = "a turn" if before.turn else "sitting down"
                passes = f"{to_the_second(deadline)}  The deadline passes with no move"
                lines.append(f"      {passes}: {waited} here has {before.wait_seconds:,} s.")
            lines.append(step_line(step))
        lines += ["", *replay.verdict_lines()]
        # The text quotes every name, while the fields have the same sentences as any replay.
        shown = replay.steps(None, round)
        fields = self._serialize_verdict(replay, shown if round else _key_steps(shown), passed)
        missed = deadlines.missed_turns(replay, steps)
        return _Play(replay.latest, fields, lines, missed)

    def _read_seat(self, player: str, id: str, round: int | None) -> _Seat:
        missed, account = self._play(id, round).missed, self._account(player, id)
        excerpt = Excerpt(self._context, player)
        deadlines.explain_missed_turns(self._context.projections.store, excerpt, missed)
        excerpt.add_refusals(lambda move: move.match == id and round in (None, move.round))
        excerpt.extend(account.excerpt)
        return account._replace(excerpt=excerpt)

    def _read_account(self, player: str, id: str) -> _Seat:
        """Returns the part of a seat's evidence that is the same for every round."""
        match, excerpt = self._replay(id).latest, Excerpt(self._context, player)
        cash = excerpt.add_cash({"match": id})
        excerpt.explain_spending(cash)
        if paid := sum(it.amount or 0 for it in cash if it.reason == accounts.COMPENSATION):
            excerpt.summary.append(f"{excerpt.name} WAS COMPENSATED for this match, with {paid:,}.")
        start = to_micros(match.created)
        end = {"until": to_micros(match.ended) + 1} if match.ended else {}
        excerpt.add_kind(SANCTION, {"since": start, **end})
        access = excerpt.add_kind(ACCESS, {"since": start - DAY, **end})
        excerpt.summary += _access_sentences(excerpt.name, access)
        if self._origins.club_of(player):
            excerpt.summary.append(
                f"{excerpt.name} is a member of a club, whose token can make moves for them."
            )
        changes = [
            {"player": player, "time": it.time, "actor": it.actor, "memo": it.memo}
            for it in access
            if it.type == TokenReplaced.__name__
        ]
        keys = []
        if sealing := self._sealings(id).get(player):
            keys.append(seat_keys.compare_with_earlier(self._context, sealing, changes))
            excerpt.summary += seat_keys.describe(excerpt.name, keys[0], changes)
        return _Seat(excerpt, changes, keys)

    def _settlements(self, player: str, match: str) -> list[Record]:
        latest = Paging(limits.EVIDENCE_ROWS, newest_first=True)
        with self._context.projections.view(settlements.SETTLEMENTS) as view:
            page = settlements.page(view, {"match": match, "player": player}, latest)
        rows = [row for _, row in reversed(page)]
        return with_names(self._context.reader, rows, "banker", "challenger")


def _key_steps(steps: Sequence[ReplayStep]) -> list[ReplayStep]:
    return [step for step in steps if _is_key_step(step)][-limits.EVIDENCE_ROWS :]


def _is_key_step(step: ReplayStep) -> bool:
    _, event, _ = step
    return isinstance(event.data, _KEY_STEPS) or event.actor == CLOCK


def _access_sentences(name: str, access: Sequence[Entry]) -> list[str]:
    when, types = "during the match or in the day before it", {entry.type for entry in access}
    sentences = []
    if TokenReplaced.__name__ in types:
        sentences.append(
            f"The token of {name} WAS REPLACED {when}. The log cannot show who used the new token."
        )
    if SessionStarted.__name__ in types:
        sentences.append(f"A NEW SESSION of {name} started {when}.")
    return sentences
