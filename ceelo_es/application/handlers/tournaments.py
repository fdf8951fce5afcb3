"""Handlers for the commands on tournaments."""

from hashlib import sha256

from ceelo_es import limits, system
from ceelo_es.application import commands as c
from ceelo_es.application.handlers.matches import build_match_created
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.domain.ledger import movements
from ceelo_es.domain.match import decide, pairing
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.players.player import Player
from ceelo_es.domain.tournament import bracket, options
from ceelo_es.domain.tournament.decide import TournamentDecider
from ceelo_es.domain.tournament.entries import Entries, EntryListed, entries_id
from ceelo_es.domain.tournament.events import PairingOpened, TournamentCreated
from ceelo_es.domain.tournament.state import Tournament
from ceelo_es.errors import Refusal


def create(work: UnitOfWork, command: c.CreateTournament) -> None:
    id, host = system.ordered_id(), work.caller.id
    if work.house.hosting:
        work.house.hosting.check(host)
    chosen = options.choose(command.options, host)
    for guest in chosen.guests:
        work.load(Player, guest)
    others = unfinished_tournaments(work, host)
    if sum(other.host == host for other in others) >= (maximum := limits.HOSTED_TOURNAMENTS):
        raise Refusal(
            "limit_reached", f"A player can host at most {maximum} unfinished tournaments."
        )
    commitment = sha256(work.dice.draw_seed(id)).hexdigest()
    created = TournamentCreated(command.title, chosen, commitment, work.keys.dice_id)
    _add_events(work, TournamentDecider.create(id, created, work.metadata))
    _record_entry(work, id, others)


def enter(work: UnitOfWork, command: c.EnterTournament) -> None:
    decider = _load_decider(work, command.tournament)
    decider.enter(work.caller.id, command.seed)
    others = unfinished_tournaments(work, work.caller.id)
    _add_events(work, decider)
    _record_entry(work, command.tournament, others)


def withdraw(work: UnitOfWork, command: c.LeaveTournament) -> None:
    decider = _load_decider(work, command.tournament)
    decider.withdraw(work.caller.id)
    _add_events(work, decider)


def start(work: UnitOfWork, command: c.StartTournament) -> None:
    decider = _load_decider(work, command.tournament)
    decider.start(work.caller.id, command.seed, work.dice.draw_seed(command.tournament))
    _add_events(work, decider)


def advance(work: UnitOfWork, command: c.AdvanceTournament) -> None:
    """Takes the tournament's due steps, and creates a match for each pairing that they open."""
    decider = _load_decider(work, command.tournament)
    awaited = [work.load(Match, id) for id in decider.tournament.awaited_matches()]
    decider.advance({match.id: pairing.outcome_of(match) for match in awaited if match.is_over})
    _add_events(work, decider)
    for opened in (event.data for event in decider.events if type(event.data) is PairingOpened):
        chosen = bracket.match_options(decider.tournament, opened)
        created = build_match_created(work, opened.match, pairing.GAME, chosen)
        work.add_decision(decide.create(opened.match, created, None, work.dice, work.metadata))


def abandon(work: UnitOfWork, command: c.AbandonTournament) -> None:
    decider = _load_decider(work, command.tournament)
    decider.abandon()
    _add_events(work, decider)


def unfinished_tournaments(work: UnitOfWork, player: str) -> list[Tournament]:
    """Returns the unfinished tournaments that the player has entered and not left."""
    entries = work.find(entries_id(player))
    listed = entries.tournaments if isinstance(entries, Entries) else ()
    found = (work.load(Tournament, id) for id in listed)
    return [each for each in found if not each.is_over and player in each.entrants]


def _load_decider(work: UnitOfWork, id: str) -> TournamentDecider:
    return TournamentDecider(work.load(Tournament, id), work.metadata)


def _add_events(work: UnitOfWork, decider: TournamentDecider) -> None:
    """Adds the decider's events, and the wallet events for the fees and prizes that they move."""
    work.add(decider.tournament, decider.events)
    for event in decider.events:
        for movement in movements.of_pool(event):
            work.move(movement)


def _record_entry(work: UnitOfWork, id: str, others: list[Tournament]) -> None:
    """Adds a tournament to the caller's entries, and enforces the limit on their number."""
    if len(others) >= (maximum := limits.UNFINISHED_TOURNAMENTS):
        raise Refusal(
            "limit_reached", f"A player can be in at most {maximum} unfinished tournaments."
        )
    player = work.caller.id
    work.append(entries_id(player), EntryListed(player, id, tuple(other.id for other in others)))
