"""The handlers of the commands on tournaments."""

from hashlib import sha256

from ceelo_es import limits, world
from ceelo_es.cash import movements
from ceelo_es.cash.player import Player
from ceelo_es.errors import Refusal
from ceelo_es.match import decide, pairing
from ceelo_es.match.state import Match
from ceelo_es.service import commands as c
from ceelo_es.service.matches import creation
from ceelo_es.service.unit_of_work import UnitOfWork
from ceelo_es.tournament import bracket, options
from ceelo_es.tournament.decide import Marshal
from ceelo_es.tournament.entries import Entries, EntryListed, entries_id
from ceelo_es.tournament.events import PairingOpened, TournamentCreated
from ceelo_es.tournament.state import Tournament


def create(work: UnitOfWork, command: c.CreateTournament) -> None:
    id, host = world.ordered_id(), work.caller.id
    if work.house.hosting:
        work.house.hosting.check(host)
    chosen = options.choose(command.options, host)
    for guest in chosen.guests:
        work.load(Player, guest)
    others = unfinished_tournaments(work, host)
    if sum(it.host == host for it in others) >= (most := limits.HOSTED_TOURNAMENTS):
        raise Refusal("limit_reached", f"A player can host at most {most} unfinished tournaments.")
    commitment = sha256(work.dice.of_the_draw(id)).hexdigest()
    created = TournamentCreated(command.title, chosen, commitment, work.keys.dice_id)
    _keep(work, Marshal.creating(id, created, work.stamp))
    _list_entry(work, id, others)


def enter(work: UnitOfWork, command: c.EnterTournament) -> None:
    marshal = _marshal(work, command.tournament)
    marshal.enter(work.caller.id, command.seed)
    others = unfinished_tournaments(work, work.caller.id)
    _keep(work, marshal)
    _list_entry(work, command.tournament, others)


def withdraw(work: UnitOfWork, command: c.LeaveTournament) -> None:
    marshal = _marshal(work, command.tournament)
    marshal.withdraw(work.caller.id)
    _keep(work, marshal)


def start(work: UnitOfWork, command: c.StartTournament) -> None:
    marshal = _marshal(work, command.tournament)
    marshal.start(work.caller.id, command.seed, work.dice.of_the_draw(command.tournament))
    _keep(work, marshal)


def advance(work: UnitOfWork, command: c.AdvanceTournament) -> None:
    marshal = _marshal(work, command.tournament)
    awaited = [work.load(Match, id) for id in marshal.tournament.awaited_matches()]
    marshal.advance({match.id: pairing.outcome_of(match) for match in awaited if match.is_over})
    _keep(work, marshal)
    for opened in (it.data for it in marshal.events if type(it.data) is PairingOpened):
        chosen = bracket.match_options(marshal.tournament, opened)
        created = creation(work, opened.match, pairing.GAME, chosen)
        work.keep(decide.create(opened.match, created, None, work.dice, work.stamp))


def abandon(work: UnitOfWork, command: c.AbandonTournament) -> None:
    marshal = _marshal(work, command.tournament)
    marshal.abandon()
    _keep(work, marshal)


def unfinished_tournaments(work: UnitOfWork, player: str) -> list[Tournament]:
    """Those that the player has entered, and not left."""
    entries = work.find(entries_id(player))
    listed = entries.tournaments if isinstance(entries, Entries) else ()
    found = (work.load(Tournament, id) for id in listed)
    return [it for it in found if not it.is_over and player in it.entrants]


def _marshal(work: UnitOfWork, id: str) -> Marshal:
    return Marshal(work.load(Tournament, id), work.stamp)


def _keep(work: UnitOfWork, marshal: Marshal) -> None:
    work.add(marshal.tournament, marshal.events)
    for event in marshal.events:
        for movement in movements.of_pool(event):
            work.move(movement)


def _list_entry(work: UnitOfWork, id: str, others: list[Tournament]) -> None:
    if len(others) >= (most := limits.UNFINISHED_TOURNAMENTS):
        raise Refusal("limit_reached", f"A player can be in at most {most} unfinished tournaments.")
    player = work.caller.id
    work.restate(entries_id(player), EntryListed(player, id, tuple(it.id for it in others)))
