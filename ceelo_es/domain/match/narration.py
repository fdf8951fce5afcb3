"""Describes each event of a match in a sentence. Games and dice schemes describe their own."""

from collections.abc import Mapping

from ceelo_es.domain.events import CLOCK, STAFF_PREFIX, AnyEvent
from ceelo_es.domain.games import odds, phrases, rolls
from ceelo_es.domain.games.table import DiceRolled, SeatForfeited
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match import side_bets
from ceelo_es.domain.match.state import OPEN, Match

_CANCELLATION_REASONS = {
    "host_left": "the host left",
    "expired": "it was not started within an hour",
    "no_show": "a player did not sit down in time",
    "restored": "the store was restored from a backup",
}


def narrate(match: Match, event: AnyEvent, player_names: Mapping[str, str]) -> str:
    """Returns the plain sentence for an event, with no slang.

    `match` is the state just before the event. `player_names` is keyed by player id.
    """
    return _plain_sentence(match, event, _seat_names(match, event, player_names), player_names)


def table_talk(match: Match, event: AnyEvent, player_names: Mapping[str, str]) -> str:
    """Returns what a live view says: the plain sentence, followed by any remark in slang."""
    names = _seat_names(match, event, player_names)
    sentence = _plain_sentence(match, event, names, player_names)
    if isinstance(event.data, e.SideBetPlaced):
        remark = "Ass betting!"
    else:
        remark = match.game.slang(match, event.data, names)
    return f"{sentence} {remark}" if remark else sentence


def _seat_names(match: Match, event: AnyEvent, player_names: Mapping[str, str]) -> phrases.Names:
    return phrases.Names([player_names[seat.player] for seat in match.seats], event.actor == CLOCK)


def _plain_sentence(
    match: Match, event: AnyEvent, names: phrases.Names, player_names: Mapping[str, str]
) -> str:
    data, game = event.data, match.game
    match data:
        case DiceRolled():
            throw = f"{names.mover(data.seat)} rolls {phrases.faces(data.dice)}"
            if rolls.RESULT_OF[data.dice] == rolls.NO_POINT:
                return f"{throw}: no point, roll again."
            return throw + game.narrate_throw(match, data)
        case e.MatchCreated():
            return _narrate_created(match, player_names)
        case e.PlayerSeated():
            return f"{player_names[data.player]} takes seat {data.seat} with {data.buy_in:,}."
        case e.PlayerLeft():
            by_staff = event.actor.startswith(STAFF_PREFIX)
            return _narrate_left(match, player_names[data.player], by_staff)
        case e.MatchStarted():
            return (
                f"The match starts. The seeds for the dice are fixed, and the {game.first_role} "
                "is drawn at random."
            )
        case e.RoundStarted():
            return f"Round {data.round}: {game.narrate_round_start(names.seats[data.banker])}."
        case SeatForfeited():
            why = (
                "has left"
                if match.seats[data.seat].left
                else "did not reveal their share of the dice in time"
            )
            return f"{names.seats[data.seat]} {why}, and forfeits the round."
        case e.SideBetPlaced():
            return (
                f"Side bet: {player_names[data.player]} puts {data.amount:,} on "
                f"{_describe_bet(data, names)}, at {data.odds.replace('/', ' to ')}."
            )
        case e.SideBetSettled():
            return _narrate_side_bet_settled(match, data, names, player_names)
        case e.RoundEnded():
            return f"Round {data.round} ends, and the server reveals its seed."
        case e.CashedOut():
            return f"{player_names[data.player]} cashes out {data.amount:,}."
        case e.MatchFinished():
            winners = phrases.listed([names.seats[seat] for seat in data.winners]) or "Nobody"
            verb = "share the victory" if len(data.winners) > 1 else "wins"
            return f"The match is over. {winners} {verb}."
        case e.MatchCancelled():
            return f"The match is cancelled: {_CANCELLATION_REASONS[data.reason]}."
    if type(data) in game.events:
        return game.narrate(match, data, names)
    return match.scheme.narrate(match, data, names)


def _narrate_created(match: Match, player_names: Mapping[str, str]) -> str:
    options, cash = match.options, match.game.cash_option
    rounds = phrases.counted(options.rounds, "round")
    guests = phrases.listed([player_names[guest] for guest in options.guests])
    if options.tournament:
        return (
            f"A tournament's table opens for {guests}: {rounds} of {match.game.title}. "
            f"Whoever does not sit down within "
            f"{phrases.counted(match.wait_seconds, 'second')} is out."
        )
    stake = "" if cash == "buy_in" else f"a {cash} of {getattr(options, cash):,} and "
    table = "sealed table" if options.sealed else "table"
    reserved = f" {'Seats are' if options.guests[1:] else 'A seat is'} kept for {guests}."
    return (
        f"A {table} opens for {match.game.title}: {options.seats} seats, {rounds}, "
        f"{stake}a buy-in of {options.buy_in:,}.{reserved if guests else ''}"
    )


def _narrate_left(match: Match, name: str, by_staff: bool) -> str:
    leaves = f"{name} {'is suspended and ' if by_staff else ''}leaves"
    if match.status == OPEN:
        return f"{leaves} the table."
    if match.options.tournament:
        return f"{leaves}, and is out of the tournament. The clock plays the seat to the end."
    end = match.game.plays_for_leavers_until
    forfeits = (
        ", and forfeits each round in which the seat must reveal its share of the dice"
        if match.options.sealed
        else ""
    )
    return f"{leaves}. The clock plays the seat to the end of the {end}{forfeits}."


def _describe_bet(bet: e.SideBetPlaced, names: phrases.Names) -> str:
    doing = {odds.WINS: "winning", odds.LOSES: "losing"}.get(bet.on)
    return f"{names.seats[bet.seat]} {doing or 'rolling ' + phrases.ROLLS[bet.on]}"


def _narrate_side_bet_settled(
    match: Match, data: e.SideBetSettled, names: phrases.Names, player_names: Mapping[str, str]
) -> str:
    bet = match.side_bet(data.bet)
    whose = (
        f"{player_names[bet.player]}'s side bet of {bet.amount:,} on {_describe_bet(bet, names)}"
    )
    name, dice = names.seats[bet.seat], match.dice[bet.seat]
    on_contest = bet.on not in rolls.DECISIVE
    if data.outcome == side_bets.REFUNDED:
        pushed = on_contest and match.game.contest_chances(match, bet.seat) is None
        why = "the contest pushed" if pushed else "the round ended before it was decided"
        return f"{whose} is refunded: {why}."
    won = data.outcome == side_bets.WON
    if on_contest or dice is None:
        why = f"{name} {'won' if won == (bet.on == odds.WINS) else 'lost'} the contest"
    else:
        why = f"{name}'s {phrases.faces(dice)} is {match.game.describe_dice(dice)}"
    if not won:
        return f"{whose} loses: {why}."
    return f"{whose} wins {data.payout - bet.amount:,}, paying {data.payout:,} in all: {why}."
