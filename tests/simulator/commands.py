"""Makes random commands, legal and not. A new command needs a maker here, or a test fails."""

from msgspec.structs import replace

from ceelo_es import system
from ceelo_es.application import commands as c
from ceelo_es.application.identity import Identity
from ceelo_es.domain.disputes.dispute import dispute_id
from ceelo_es.domain.games.odds import SIDE_BETS
from ceelo_es.domain.match.commands import Leave, Move, PlaceSideBet, Start
from ceelo_es.domain.players.nicknames import nickname
from ceelo_es.domain.times import SECOND, from_micros, to_micros
from projections.ledger import LEDGER
from projections.reports.closings import statement_to_sign
from projections.tree import TREE, position_at
from tests.support import sealing
from tests.support.house_rules import random_house_rules

NOBODY, SYSTEM = "", "system"
_GAMES = {"ny": {"stake": 10}, "street": {"buy_in": 40}, "pot": {"stake": 10}}
MAKERS = {}


def maker(weight):
    """Registers a maker: a function from the generator and the log to a sender and a command."""

    def add(make):
        MAKERS[make] = weight
        return make

    return add


def any_command(chance, log):
    if not log.clubs:
        return SYSTEM, c.Appoint("Chat", "club")
    if len(log.players) < 3:
        return register(chance, log)
    if not log.staff:
        return appoint(chance, log)
    if not log.matches:
        return create(chance, log)
    (make,) = chance.choices(list(MAKERS), list(MAKERS.values()))
    sender, command = make(chance, log)
    if chance.random() < 0.05:  # The sender may have no right to this command.
        sender = chance.choice([NOBODY, *log.players, *log.staff, *log.clubs])
    return sender, command


def _match(chance, log, *statuses):
    """Picks a match, usually one in the wanted state."""
    fitting = [it for it in log.matches.values() if it.status in statuses]
    return chance.choice(fitting if fitting and chance.random() < 0.95 else [*log.matches.values()])


def _seated(chance, log, match):
    return chance.choice([it.player for it in match.seats if not it.bot] or log.players)


def _play(match, command, **more):
    return command.player, c.Play(command, match=match.id, **more)


def _name(chance):
    return nickname(f"Name {chance.randrange(16)}")


def _identity(chance):
    return Identity("https://id.example", bytes([chance.randrange(4)]))


@maker(3)
def register(chance, log):
    return chance.choice([NOBODY, *log.clubs]), c.Register(_name(chance))


@maker(8)
def transfer(chance, log):
    amount = chance.choice([1, 20, 300, 10**6])
    return chance.choice(log.players), c.Transfer(chance.choice(log.players), amount, "🎲")


@maker(1)
def top_up(chance, log):
    return chance.choice(log.players), c.TopUp()


@maker(1)
def replace_token(chance, log):
    player = chance.choice(log.players)
    return chance.choice([player, *log.staff]), c.ReplaceToken(
        player, "Lost", chance.random() < 0.3
    )


@maker(7)
def manage_sessions(chance, log):
    player, identity = chance.choice(log.players), _identity(chance)
    session = chance.choice([*log.accounts.sessions[player]] or [system.random_id()])
    link = chance.choice(log.accounts.identities[player] or [system.random_id()])
    acts = [
        (NOBODY, c.SignIn(identity, chance.choice([None, c.Register(_name(chance))]), "Phone")),
        (player, c.StartSession("Tablet")),
        (player, c.EndSession(session)),
        (player, c.LinkIdentity(identity)),
        (player, c.UnlinkIdentity(link)),
    ]
    return chance.choices(acts, [4, 2, 2, 2, 1])[0]


@maker(1.5)
def delete_an_account(chance, log):
    disputed = [player for player in log.players if player in log.accounts.disputed()]
    player = chance.choice(chance.choice([log.players, disputed or log.players]))
    sender = chance.choice([player, log.club_of[player] or player, log.staff[-1]])
    return sender, c.DeleteAccount(player, is_disputed=chance.random() < 0.6)


@maker(1.5)
def redact(chance, log):
    event = chance.choice([*log.accounts.texts] or [(log.players[0], 1)])
    return log.staff[-1], c.Redact(0, "Abuse", event)


@maker(1)
def rename(chance, log):
    player = chance.choice(log.players)
    return chance.choice([player, log.club_of[player] or player]), c.Rename(player, _name(chance))


@maker(5)
def at_the_desk(chance, log):
    player, coin = chance.choice(log.players), chance.random() < 0.3
    acts = [
        c.Grant(player, 100, "m"),
        c.Reclaim(player, 100, "m"),
        c.Rename(player, _name(chance), coin),
        c.SetSuspension(player, coin, "m"),
        c.SetRanking(player, coin, "m"),
    ]
    return log.staff[-1], chance.choice(acts)


@maker(1)
def appoint(chance, log):
    if log.staff and chance.random() < 0.5:
        act = chance.choice([c.Revoke, c.ReplaceStaffToken])
        return SYSTEM, act(chance.choice([*log.staff, *log.clubs]))
    return SYSTEM, c.Appoint(f"Olu {len(log.staff)}", "operator")


@maker(6)
def create(chance, log):
    rules, seats = chance.choice(list(_GAMES)), chance.randint(2, 4)
    options = {"seats": seats, "bots": chance.randrange(seats), "rounds": 3, "turn_seconds": 20}
    options["auto_start"] = chance.random() < 0.3
    options["private"] = chance.random() < 0.2
    options["guests"] = tuple(chance.sample(log.players, chance.choice([0, 0, 0, 1, 2])))
    if chance.random() < 0.35:
        options |= {"sealed": True, "bots": 0, "auto_start": False, "private": False}
    if chance.random() < 0.5:
        options |= random_house_rules(chance, rules)
    return chance.choice(log.players), c.CreateMatch(rules, options | _GAMES[rules], "seed")


@maker(5)
def quick_match(chance, log):
    options = {"seats": chance.randint(2, 3), "stake": 10, "turn_seconds": 20}
    return chance.choice(log.players), c.QuickMatch("ny", options, "seed")


@maker(7)
def join(chance, log):
    match = _match(chance, log, "open")
    return _play(match, sealing.join(match, chance.choice(log.players), chance.choice("abc")))


@maker(7)
def start(chance, log):
    match = _match(chance, log, "open")
    if match.options.tournament:  # It has no host, so this is refused.
        return _play(match, Start(_seated(chance, log, match), "seed"))
    versions = frozenset([match.version - (chance.random() < 0.1)])
    return _play(match, sealing.start(match), versions=versions)


@maker(35)
def move(chance, log):
    match = _match(chance, log, "playing")
    if (turn := match.turn) is None or chance.random() < 0.05:
        return _play(match, Move(_seated(chance, log, match), "roll"))
    if turn.action == "roll" and chance.random() < 0.3:
        return match.seats[turn.seat].player, c.RollToResult(match=match.id)
    amount = chance.randint(turn.min_amount or 0, (turn.max_amount or 0) + 1)
    if match.options.sealed and chance.random() < 0.05:  # The sender lacks the key.
        return _play(match, Move(match.seats[turn.seat].player, turn.action, amount))
    return _play(match, sealing.move(match, amount))


@maker(10)
def side_bet(chance, log):
    match, bettor = _match(chance, log, "playing"), chance.choice(log.players)
    seat = match.turn.seat if match.turn else 0
    return _play(match, PlaceSideBet(bettor, system.random_id(), seat, chance.choice(SIDE_BETS), 9))


@maker(2)
def leave(chance, log):
    match = _match(chance, log, "open", "playing")
    return _play(match, Leave(_seated(chance, log, match)))


@maker(2)
def rematch(chance, log):
    match = _match(chance, log, "finished", "cancelled")
    return _seated(chance, log, match), c.Rematch(match=match.id, auto_start=chance.random() < 0.5)


@maker(12)
def hold_a_tournament(chance, log):
    player, all_ = chance.choice(log.players), [*log.tournaments.values()]
    unstarted = [it for it in all_ if it.status == "open"]
    if not all_ or chance.random() < (0.1 if unstarted else 0.6):
        options = {"entry_fee": chance.choice([0, 7, 300]), "places": chance.randint(2, 6)}
        options |= {"runner_up_percent": 30, "turn_seconds": 20, "check_in_seconds": 120}
        options["guests"] = tuple(chance.sample(log.players, chance.choice([0, 0, 1])))
        if chance.random() < 0.3:
            options |= random_house_rules(chance, "ny")
        return player, c.CreateTournament("Cup", options)
    cup = chance.choice(unstarted or all_)
    acts = [
        (player, c.EnterTournament(cup.id, "seed")),
        (cup.host, c.StartTournament(cup.id, "seed")),
        (chance.choice(cup.entrants), c.LeaveTournament(cup.id)),
        (log.staff[-1], c.SetSuspension(cup.entrants[-1], True, "m")),
    ]
    return chance.choices(acts, [7, 2, 1, 0.3])[0]


@maker(6)
def play_in_a_tournament(chance, log):
    due = [it for it in log.matches.values() if it.options.tournament and not it.is_over]
    if not due:
        return move(chance, log)
    match = chance.choice(due)
    if match.turn:
        return match.seats[match.turn.seat].player, c.RollToResult(match=match.id)
    return _play(match, sealing.join(match, chance.choice(match.awaited_guests()), "seed"))


@maker(5)
def refuse_somebody(chance, log):
    hosted = [it for it in (log.matches | log.tournaments).values() if it.awaited_guests()]
    if not hosted or chance.random() < 0.4:
        return chance.choice(log.players), c.SetBlock(
            chance.choice(log.players), chance.random() < 0.4
        )
    it = chance.choice(hosted)
    decline = c.DeclineMatch(match=it.id) if it.id in log.matches else c.DeclineTournament(it.id)
    return chance.choice(it.awaited_guests()), decline


@maker(1)
def cancel(chance, log):
    if log.tournaments and chance.random() < 0.5:
        return log.staff[-1], c.CancelTournament(chance.choice([*log.tournaments]), "m")
    return log.staff[-1], c.CancelMatch(_match(chance, log, "open").id, "m")


@maker(5)
def fill_a_sealed_table(chance, log):
    waiting = [it for it in log.matches.values() if it.options.sealed and it.status == "open"]
    if not waiting:
        return create(chance, log)
    match = chance.choice(waiting)
    if len(match.seats) > 1:
        return _play(match, sealing.start(match))
    return _play(match, sealing.join(match, chance.choice(log.players), "seed"))


@maker(12)
def play_a_sealed_match(chance, log):
    """Without this, few would get past the ready check and a first reveal."""
    due = [it for it in log.matches.values() if it.options.sealed and it.turn]
    if not due:
        return move(chance, log)
    match = chance.choice(due)
    return _play(match, sealing.move(match, min(5, match.turn.max_amount or 0)))


@maker(2)
def dispute(chance, log):
    match = _match(chance, log, "playing", "finished")
    player = chance.choice(log.players)
    if log.tournaments and chance.random() < 0.3:
        return player, c.DisputeTournament(chance.choice([*log.tournaments]), reason="Why?")
    return player, c.DisputeMatch(match.id, chance.choice([None, 1, 2]), reason="Why?")


@maker(2)
def complain(chance, log):
    about = chance.choice([None, *log.players])
    return chance.choice(log.players), c.DisputePeriod(about, reason="Why?")


@maker(4)
def take_a_transfer_back(chance, log):
    id, debit = chance.choice(log.transfers or [(system.random_id(), None)])
    if debit and chance.random() < 0.4:
        return debit.payer, c.DisputeTransfer(id, debit, reason="Why?")
    return log.staff[-1], c.Reverse(id, "m", chance.random() < 0.3, debit)


@maker(5)
def work_on_a_dispute(chance, log):
    id, claimant = chance.choice(log.disputes or [(system.random_id(), log.players[0])])
    if chance.random() < 0.2:
        return claimant, c.AddNote(id, "n")
    debits = (debit for transfer, debit in log.transfers if dispute_id(transfer, claimant) == id)
    acts = [
        c.Rule(id, "upheld", "n", 7, debit=next(debits, None)),
        c.Reopen(id, "n"),
        c.AddNote(id, "n", internal=True),
        c.Assign(id, chance.choice([None, *log.staff])),
    ]
    return log.staff[-1], chance.choices(acts, weights=[3, 3, 1, 1])[0]


@maker(4)
def close_a_period(chance, log):
    """The period may not have ended, and the statement may be from before its last events."""
    if not log.auditors:
        return SYSTEM, c.Appoint("Audrey", "auditor")
    since, until = sorted(to_micros(it["time"]) for it in chance.choices(log.events, k=2))
    until += chance.choice([1, SECOND, 3600 * SECOND])
    command = c.ClosePeriod(from_micros(since), from_micros(until), "n")
    with log.fresh_projections([TREE, LEDGER]) as projections:
        projections.prepare()
        stale = chance.random() < 0.3
        with projections.view(TREE) as view:
            size = position_at(view, since) if stale else None
        statement = statement_to_sign(projections, replace(command, size=size))
    return log.auditors[-1], replace(command, statement=statement)
