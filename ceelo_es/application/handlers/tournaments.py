"""Handlers for the commands on tournaments."""

from hashlib import sha256

from ceelo_es import limits, system
from ceelo_es.application import commands as c
from ceelo_es.application.handlers.invitations import check_guests
from ceelo_es.application.handlers.seating import build_match_created
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.match import decide, pairing
from ceelo_es.domain.match.commands import ENTRANT_SUSPENDED, TOURNAMENT_CANCELLED, Cancel
from ceelo_es.domain.match.pairing import GAME_BY_REVISION
from ceelo_es.domain.match.state import OPEN, Match
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.tournament import bracket, options
from ceelo_es.domain.tournament.decide import TournamentDecider
from ceelo_es.domain.tournament.entries import EntryListed, entries_id
from ceelo_es.domain.tournament.events import REVISION, PairingOpened, TournamentCreated
from ceelo_es.domain.tournament.state import Tournament
from ceelo_es.errors import Refusal


def create(work: UnitOfWork, command: c.CreateTournament) -> None:
    id, host = system.ordered_id(), work.caller.id
    if work.house.hosting:
        work.house.hosting.check(host)
    chosen = options.choose(command.options, host, GAME_BY_REVISION[REVISION])
    check_guests(work, chosen.guests)
    others = work.unfinished_tournaments(host)
    if sum(other.host == host for other in others) >= (maximum := limits.HOSTED_TOURNAMENTS):
        raise Refusal(
            "limit_reached", f"A player can host at most {maximum} unfinished tournaments."
        )
    commitment = sha256(work.new_dice.draw_seed(id)).hexdigest()
    title = work.store_text(command.title)
    created = TournamentCreated(title, chosen, commitment, work.keys.ids.dice, REVISION)
    work.add_tournament_events(TournamentDecider.create(id, created, work.metadata))
    _record_entry(work, id, others)


def enter(work: UnitOfWork, command: c.EnterTournament) -> None:
    decider = _load_decider(work, command.tournament)
    decider.enter(work.caller.id, command.seed)
    host = work.load(Player, decider.tournament.host)
    host.check_not_blocking(work.caller.id, "You cannot enter this host's tournament")
    others = work.unfinished_tournaments(work.caller.id)
    work.add_tournament_events(decider)
    _record_entry(work, command.tournament, others)


def withdraw(work: UnitOfWork, command: c.LeaveTournament) -> None:
    decider = _load_decider(work, command.tournament)
    decider.withdraw(work.caller.id)
    work.add_tournament_events(decider)


def decline(work: UnitOfWork, command: c.DeclineTournament) -> None:
    decider = _load_decider(work, command.tournament)
    decider.decline(work.caller.id)
    work.add_tournament_events(decider)


def start(work: UnitOfWork, command: c.StartTournament) -> None:
    decider = _load_decider(work, command.tournament)
    server_seed = work.dice_of(decider.tournament).draw_seed(command.tournament)
    decider.start(work.caller.id, command.seed, server_seed)
    work.add_tournament_events(decider)


def advance(work: UnitOfWork, command: c.AdvanceTournament) -> None:
    """Takes the tournament's due steps, and creates a match for each pairing that they open."""
    decider = _load_decider(work, command.tournament)
    awaited = [work.load(Match, id) for id in decider.tournament.awaited_matches()]
    decider.advance({match.id: pairing.outcome_of(match) for match in awaited if match.is_over})
    work.add_tournament_events(decider)
    for opened in (event.data for event in decider.events if type(event.data) is PairingOpened):
        chosen = bracket.match_options(decider.tournament, opened)
        created = build_match_created(work, opened.match, decider.tournament.game, chosen)
        work.add_decision(decide.create(opened.match, created, None, work.new_dice, work.metadata))


def cancel(work: UnitOfWork, command: c.CancelTournament) -> None:
    decider = _load_decider(work, command.tournament)
    _cancel_matches(work, decider.tournament.awaited_matches(), TOURNAMENT_CANCELLED)
    decider.cancel_for_operator(work.store_text(command.memo))
    work.add_tournament_events(decider)


def put_out_suspended(work: UnitOfWork, player: str) -> None:
    """Puts a player who has just been suspended out of their tournaments."""
    for tournament in work.unfinished_tournaments(player):
        if tournament.is_changed_by_suspending(player):
            _cancel_matches(work, tournament.awaited_matches(player), ENTRANT_SUSPENDED)
            decider = TournamentDecider(tournament, work.metadata)
            decider.suspend(player)
            work.add_tournament_events(decider)


def withdraw_from_open(work: UnitOfWork, player: str) -> None:
    """Withdraws a deleted player from the tournaments that have not started.

    Nobody can leave a tournament that has started, so there the clock plays for them.
    """
    for tournament in work.unfinished_tournaments(player):
        if tournament.status == OPEN:
            decider = TournamentDecider(tournament, work.metadata)
            decider.withdraw(player)
            work.add_tournament_events(decider)


def abandon(work: UnitOfWork, command: c.AbandonTournament) -> None:
    decider = _load_decider(work, command.tournament)
    decider.abandon()
    work.add_tournament_events(decider)


def _load_decider(work: UnitOfWork, id: str) -> TournamentDecider:
    return TournamentDecider(work.load(Tournament, id), work.metadata)


def _cancel_matches(work: UnitOfWork, ids: list[str], reason: str) -> None:
    """Cancels those of the matches that have not ended.

    Their events must precede the tournament's, because the end of a match makes a step due.
    """
    for match in [work.load(Match, id) for id in ids]:
        if not match.is_over:
            work.play(match, Cancel(reason))


def _record_entry(work: UnitOfWork, id: str, others: list[Tournament]) -> None:
    """Adds a tournament to the caller's entries, and enforces the limit on their number."""
    if len(others) >= (maximum := limits.UNFINISHED_TOURNAMENTS):
        raise Refusal(
            "limit_reached", f"A player can be in at most {maximum} unfinished tournaments."
        )
    player = work.caller.id
    work.append(entries_id(player), EntryListed(player, id, tuple(other.id for other in others)))
