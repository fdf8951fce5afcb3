"""A plain sentence for each event of a match. A game and a dice scheme tell their own."""

from collections.abc import Mapping

from ceelo_es.domain.events import CLOCK, STAFF_PREFIX, AnyEvent
from ceelo_es.domain.games import odds, phrases, rolls
from ceelo_es.domain.games.table import DiceRolled, SeatForfeited
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match import side_bets
from ceelo_es.domain.match.state import OPEN, Match

_CANCELLATIONS = {
    "host_left": "the host left",
    "expired": "it was not started within an hour",
    "no_show": "both players had to sit down in time",
    "restored": "the store was restored from a backup",
}


def narrate(match: Match, event: AnyEvent, by_id: Mapping[str, str]) -> str:
    """`match` is the state just before the event; `by_id` has the players' names."""
    fact, game = event.data, match.game
    names = phrases.Names([by_id[seat.player] for seat in match.seats], event.actor == CLOCK)
    match fact:
        case DiceRolled():
            throw = f"{names.mover(fact.seat)} rolls {phrases.faces(fact.dice)}"
            if rolls.RESULT_OF[fact.dice] == rolls.NO_POINT:
                return f"{throw}: no point, roll again."
            return throw + game.narrate_throw(match, fact)
        case e.MatchCreated():
            return _created(match, by_id)
        case e.PlayerSeated():
            return f"{by_id[fact.player]} takes seat {fact.seat} with {fact.buy_in}."
        case e.PlayerLeft():
            return _left(match, by_id[fact.player], event.actor.startswith(STAFF_PREFIX))
        case e.MatchStarted():
            return f"The match starts. The seeds are in, and the {game.first_role} is drawn by lot."
        case e.RoundStarted():
            return f"Round {fact.round}: {game.narrate_round_start(names.seats[fact.banker])}."
        case SeatForfeited():
            why = "has left" if match.seats[fact.seat].left else "gave no share of the dice in time"
            return f"{names.seats[fact.seat]} {why}, and forfeits the round."
        case e.SideBetPlaced():
            return (
                f"Ass betting: {by_id[fact.player]} puts {fact.amount} on "
                f"{_subject(fact, names)}, at {fact.odds.replace('/', ' to ')}."
            )
        case e.SideBetSettled():
            return _side_bet_settled(match, fact, names, by_id)
        case e.RoundEnded():
            return f"Round {fact.round} ends, and the server reveals its seed."
        case e.CashedOut():
            return f"{by_id[fact.player]} cashes out {fact.amount}."
        case e.MatchFinished():
            winners = phrases.listed([names.seats[seat] for seat in fact.winners]) or "Nobody"
            verb = "share the victory" if len(fact.winners) > 1 else "wins"
            return f"The match is over. {winners} {verb}."
        case e.MatchCancelled():
            return f"The match is cancelled: {_CANCELLATIONS[fact.reason]}."
    if type(fact) in game.events:
        return game.narrate(match, fact, names)
    return match.scheme.narrate(match, fact, names)


def _created(match: Match, by_id: Mapping[str, str]) -> str:
    options, cash = match.options, match.game.cash_option
    rounds = phrases.counted(options.rounds, "round")
    guests = phrases.listed([by_id[guest] for guest in options.guests])
    if options.tournament:
        return (
            f"A tournament's table opens for {guests}: {rounds} of {match.game.title}. "
            f"Whoever does not sit down within "
            f"{phrases.counted(match.wait_seconds, 'second')} is out."
        )
    stake = "" if cash == "buy_in" else f"a {cash} of {getattr(options, cash)} and "
    table = "sealed table" if options.sealed else "table"
    kept = f" {'Seats are' if options.guests[1:] else 'A seat is'} kept for {guests}."
    return (
        f"A {table} opens for {match.game.title}: {options.seats} seats, {rounds}, "
        f"{stake}a buy-in of {options.buy_in}.{kept if guests else ''}"
    )


def _left(match: Match, name: str, by_staff: bool) -> str:
    leaves = f"{name} {'is suspended and ' if by_staff else ''}leaves"
    if match.status == OPEN:
        return f"{leaves} the table."
    if match.options.tournament:
        return f"{leaves}, and is out of the tournament. The clock plays the seat to the end."
    end = match.game.plays_for_leavers_until
    forfeits = ", and forfeits where its share of the dice is due" if match.options.sealed else ""
    return f"{leaves}. The clock plays the seat to the end of the {end}{forfeits}."


def _subject(bet: e.SideBetPlaced, names: phrases.Names) -> str:
    doing = {odds.WINS: "winning", odds.LOSES: "losing"}.get(bet.on)
    return f"{names.seats[bet.seat]} {doing or 'rolling ' + phrases.ROLLS[bet.on]}"


def _side_bet_settled(
    match: Match, fact: e.SideBetSettled, names: phrases.Names, by_id: Mapping[str, str]
) -> str:
    bet = match.side_bet(fact.bet)
    whose = f"{by_id[bet.player]}'s side bet of {bet.amount} on {_subject(bet, names)}"
    name, dice = names.seats[bet.seat], match.dice[bet.seat]
    on_contest = bet.on not in rolls.DECISIVE
    if fact.outcome == side_bets.REFUNDED:
        pushed = on_contest and match.game.contest_chances(match, bet.seat) is None
        why = "the contest pushed" if pushed else "the round ended before it was decided"
        return f"{whose} is refunded: {why}."
    won = fact.outcome == side_bets.WON
    if on_contest or dice is None:
        why = f"{name} {'won' if won == (bet.on == odds.WINS) else 'lost'} the contest"
    else:
        why = f"{name}'s {phrases.faces(dice)} is {match.game.reading(dice)}"
    if not won:
        return f"{whose} loses: {why}."
    return f"{whose} wins {fact.payout - bet.amount}, paying {fact.payout} in all: {why}."
