"""The handlers of the commands on tournaments."""

from hashlib import sha256

from ceelo_es import limits, system
from ceelo_es.application import commands as c
from ceelo_es.application.handlers.matches import creation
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
    if sum(it.host == host for it in others) >= (most := limits.HOSTED_TOURNAMENTS):
        raise Refusal("limit_reached", f"A player can host at most {most} unfinished tournaments.")
    commitment = sha256(work.dice.draw_seed(id)).hexdigest()
    created = TournamentCreated(command.title, chosen, commitment, work.keys.dice_id)
    _keep(work, TournamentDecider.create(id, created, work.metadata))
    _list_entry(work, id, others)


def enter(work: UnitOfWork, command: c.EnterTournament) -> None:
    decider = _decider(work, command.tournament)
    decider.enter(work.caller.id, command.seed)
    others = unfinished_tournaments(work, work.caller.id)
    _keep(work, decider)
    _list_entry(work, command.tournament, others)


def withdraw(work: UnitOfWork, command: c.LeaveTournament) -> None:
    decider = _decider(work, command.tournament)
    decider.withdraw(work.caller.id)
    _keep(work, decider)


def start(work: UnitOfWork, command: c.StartTournament) -> None:
    decider = _decider(work, command.tournament)
    decider.start(work.caller.id, command.seed, work.dice.draw_seed(command.tournament))
    _keep(work, decider)


def advance(work: UnitOfWork, command: c.AdvanceTournament) -> None:
    decider = _decider(work, command.tournament)
    awaited = [work.load(Match, id) for id in decider.tournament.awaited_matches()]
    decider.advance({match.id: pairing.outcome_of(match) for match in awaited if match.is_over})
    _keep(work, decider)
    for opened in (it.data for it in decider.events if type(it.data) is PairingOpened):
        chosen = bracket.match_options(decider.tournament, opened)
        created = creation(work, opened.match, pairing.GAME, chosen)
        work.keep(decide.create(opened.match, created, None, work.dice, work.metadata))


def abandon(work: UnitOfWork, command: c.AbandonTournament) -> None:
    decider = _decider(work, command.tournament)
    decider.abandon()
    _keep(work, decider)


def unfinished_tournaments(work: UnitOfWork, player: str) -> list[Tournament]:
    """Those that the player has entered, and not left."""
    entries = work.find(entries_id(player))
    listed = entries.tournaments if isinstance(entries, Entries) else ()
    found = (work.load(Tournament, id) for id in listed)
    return [it for it in found if not it.is_over and player in it.entrants]


def _decider(work: UnitOfWork, id: str) -> TournamentDecider:
    return TournamentDecider(work.load(Tournament, id), work.metadata)


def _keep(work: UnitOfWork, decider: TournamentDecider) -> None:
    work.add(decider.tournament, decider.events)
    for event in decider.events:
        for movement in movements.of_pool(event):
            work.move(movement)


def _list_entry(work: UnitOfWork, id: str, others: list[Tournament]) -> None:
    if len(others) >= (most := limits.UNFINISHED_TOURNAMENTS):
        raise Refusal("limit_reached", f"A player can be in at most {most} unfinished tournaments.")
    player = work.caller.id
    work.restate(entries_id(player), EntryListed(player, id, tuple(it.id for it in others)))
