"""Runs the rules again on each tournament of a log: its draw, every advance and its prizes."""

from collections.abc import Sequence
from itertools import groupby, zip_longest
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from ceelo_es.domain.catalog import APPLY_ERRORS, apply_error, describe
from ceelo_es.domain.events import SYSTEM, AnyEvent, EventMetadata
from ceelo_es.domain.games.game import AnyGame
from ceelo_es.domain.games.options import Options, as_request
from ceelo_es.domain.games.phrases import counted
from ceelo_es.domain.games.registry import get_game
from ceelo_es.domain.match import pairing
from ceelo_es.domain.match.commands import RESTORED
from ceelo_es.domain.match.dealer import Step
from ceelo_es.domain.match.events import MatchCancellationOrdered, MatchCreated
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.events import PlayerDeleted
from ceelo_es.domain.tournament import bracket, options
from ceelo_es.domain.tournament import events as e
from ceelo_es.domain.tournament.decide import TournamentDecider
from ceelo_es.domain.tournament.state import Tournament
from ceelo_es.errors import CeeloError, Damaged, Refusal
from ceelo_es.proof import interventions
from ceelo_es.proof.referee import describe_difference

_MatchTerms = tuple[AnyGame, Options]
# These are the only events of a match that may need the approval of a tournament.
_NEED_APPROVAL = frozenset((MatchCreated, MatchCancellationOrdered))


class Brackets(Struct):
    unfinished: dict[str, Tournament] = {}
    # Outcomes wait here, by tournament and match, until the tournament advances.
    _outcomes: dict[str, dict[str, pairing.Outcome]] = {}
    _count: int = 0

    def follow(self, steps: Sequence[Step], others: Sequence[AnyEvent]) -> None:
        """Checks one command, given its steps in matches and its events on all other streams."""
        if others or any(type(event.data) in _NEED_APPROVAL for _, event in steps):
            self._check_command(steps, others)

    def ended(self, match: Match) -> None:
        """Records a finished match's outcome, for its tournament's next advance."""
        if (tournament := match.options.tournament) in self.unfinished:
            self._outcomes.setdefault(tournament, {})[match.id] = pairing.outcome_of(match)

    def lines(self) -> list[str]:
        if not self._count:
            return []
        tournaments = counted(self._count, "tournament")
        return [
            "the draw, the progress of the bracket and the prizes follow the rules in "
            f"{tournaments} ({len(self.unfinished):,} unfinished)"
        ]

    def _check_command(self, steps: Sequence[Step], others: Sequence[AnyEvent]) -> None:
        interventions.check_suspensions(others, self.unfinished.values())
        interventions.check_cancelled_matches(steps, others, self.unfinished, self._outcomes)
        recorded = [event for event in others if isinstance(event.data, e.TournamentEventData)]
        expected_matches: dict[str, _MatchTerms] = {}
        deleted = next((it.stream for it in others if type(it.data) is PlayerDeleted), None)
        for _, events in groupby(recorded, attrgetter("stream")):
            expected_matches |= self._check_rules(list(events), deleted)
        for _, event in steps:
            data = event.data
            if type(data) is not MatchCreated or data.options.tournament is None:
                continue
            terms = get_game(data.rules, data.revision), data.options
            if expected_matches.pop(event.stream, None) != terms:
                raise Damaged(
                    f"{describe(event)} creates a match that its tournament did not open with "
                    "these options."
                )
        for match in expected_matches:
            raise Damaged(f"{describe(recorded[0])} opens the match {match!r}, which is missing.")

    def _check_rules(
        self, recorded: Sequence[AnyEvent], deleted: str | None
    ) -> dict[str, _MatchTerms]:
        """Checks a tournament's events. Returns the terms of each match that they must open."""
        try:
            decider = self._decide_again(recorded, deleted)
        except CeeloError as refusal:
            raise Damaged(
                f"{describe(recorded[0])} is against the rules. {refusal.detail}"
            ) from None
        except APPLY_ERRORS:
            raise apply_error(recorded[0]) from None
        for found, expected in zip_longest(recorded, decider.events):
            if found is None:
                raise Damaged(f"The rules require {describe(expected)}, but it is missing.")
            if found != expected:
                raise Damaged(f"{describe(found)}: {describe_difference(found, expected)}")
        after = self.unfinished[decider.tournament.id] = decider.tournament
        self._count += recorded[0].version == 1
        if after.is_over:
            del self.unfinished[after.id]
            self._outcomes.pop(after.id, None)
        opened = (event.data for event in recorded if type(event.data) is e.PairingOpened)
        return {data.match: (after.game, bracket.match_options(after, data)) for data in opened}

    def _decide_again(self, recorded: Sequence[AnyEvent], deleted: str | None) -> TournamentDecider:
        """Infers the command from its first event and runs it. The caller compares the events.

        `deleted` is the player whose account the command deletes, if it deletes one.
        """
        first, last = recorded[0], recorded[-1].data
        actor, metadata = first.actor, EventMetadata(first.command, first.time, first.actor)
        if first.stream not in self.unfinished:
            if type(first.data) is not e.TournamentCreated or actor == SYSTEM:
                raise Refusal("no_move", "No such tournament is open or in play.")
            requested = as_request(options.OPTIONS, first.data.options)
            chosen = options.choose(requested, actor, pairing.GAME_BY_REVISION[first.data.revision])
            created = replace(first.data, options=chosen)
            return TournamentDecider.create(first.stream, created, metadata)
        decider = TournamentDecider(self.unfinished[first.stream], metadata)
        if actor == SYSTEM:
            outcomes = self._outcomes.pop(first.stream, {})
            if last == e.TournamentCancelled(RESTORED):
                decider.abandon()
            else:
                decider.advance(outcomes)
        elif type(first.data) is e.PlayerEntered:
            decider.enter(actor, first.data.seed)
        elif type(first.data) is e.TournamentDrawn:
            decider.start(actor, first.data.seeds[0], bytes.fromhex(first.data.server_seed))
        elif type(first.data) is e.PlaceDeclined:
            decider.decline(actor)
        elif type(first.data) is e.EntrantSuspended:
            decider.suspend(first.data.player)
        elif type(first.data) is e.TournamentCancellationOrdered:
            decider.cancel_for_operator(first.data.memo)
        else:
            decider.withdraw(deleted or actor)
        return decider
