"""Describes each event of a match in a sentence. Games and dice schemes describe their own."""

from collections.abc import Mapping

from ceelo_es.domain.events import CLOCK, STAFF_PREFIX, AnyEvent
from ceelo_es.domain.games import listing, odds, phrases, rolls
from ceelo_es.domain.games.table import (
    READY,
    REVEAL,
    BetReturned,
    DiceRolled,
    SeatExcused,
    SeatForfeited,
    Turn,
)
from ceelo_es.domain.match import commands as c
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match import pairing, side_bets
from ceelo_es.domain.match.state import Match

_CANCELLATION_REASONS = {
    c.HOST_LEFT: "the host left",
    c.EXPIRED: "it was not started within an hour",
    c.NOT_READY: "{absent} was not there for the first round, so everyone is refunded",
    pairing.NO_SHOW: "a player did not sit down in time",
    c.RESTORED: "the store was restored from a backup",
    c.BY_OPERATOR: "an operator ordered it",
    c.TOURNAMENT_CANCELLED: "an operator cancelled its tournament",
    c.ENTRANT_SUSPENDED: "one of its players is suspended, and is out of the tournament",
}
_SEALED_PROMPTS = {READY: "Confirm that you are ready.", REVEAL: "Reveal your share of the dice."}


def prompt(match: Match, turn: Turn) -> str:
    """Returns what to tell the player whose turn it is."""
    return _SEALED_PROMPTS.get(turn.action) or match.game.narrator.prompt(match, turn)


def idle_seats(match: Match) -> dict[int, str]:
    """Returns what to tell each player who is present but has no move to come in this round."""
    if match.is_over or not match.round:
        return {}
    narrator, out = match.game.narrator, match.game.seats_out(match)
    reasons = {
        number: narrator.out_of_play if number in out else narrator.why_idle(match, number)
        for number, seat in enumerate(match.seats)
        if not (seat.bot or seat.is_absent or number in match.forfeited)
    }
    return {number: reason for number, reason in reasons.items() if reason}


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
        remark = match.game.narrator.slang(match, event.data, names)
    return f"{sentence} {remark}" if remark else sentence


def narrate_invitation(created: Match, player_names: Mapping[str, str]) -> str:
    """Returns the sentence for MatchCreated that its guests get before they have joined.

    A stranger could choose the names of the other guests, so the sentence only counts them.
    """
    guests = created.options.guests
    if len(guests) < 2 or created.rematch_of or created.options.tournament:
        return _narrate_created(created, _list_guests(created, player_names))
    return _narrate_created(created, f"{len(guests)} guests")


def _list_guests(match: Match, player_names: Mapping[str, str]) -> str:
    return phrases.listed([player_names[guest] for guest in match.options.guests])


def _seat_names(match: Match, event: AnyEvent, player_names: Mapping[str, str]) -> phrases.Names:
    return phrases.Names([player_names[seat.player] for seat in match.seats], event.actor == CLOCK)


def _plain_sentence(
    match: Match, event: AnyEvent, names: phrases.Names, player_names: Mapping[str, str]
) -> str:
    data, narrator = event.data, match.game.narrator
    match data:
        case DiceRolled():
            throw = f"{names.mover(data.seat)} rolls {phrases.faces(data.dice)}"
            return throw + narrator.throw(match, data)
        case e.MatchCreated():
            return _narrate_created(match, _list_guests(match, player_names))
        case e.PlayerSeated():
            return f"{player_names[data.player]} takes seat {data.seat} with {data.buy_in:,}."
        case e.SeatDeclined():
            return f"{player_names[data.player]} declines the seat that was kept for them."
        case e.PlayerLeft():
            return _narrate_left(match, player_names[data.player], event.actor)
        case e.MatchStarted():
            return (
                "The match starts. The seeds for the dice are fixed, and the "
                f"{narrator.first_role} is drawn at random."
            )
        case e.RoundStarted():
            return f"Round {data.round}: {narrator.round_start(names.seats[data.banker])}."
        case SeatExcused() | SeatForfeited():
            return _narrate_missed_reveal(match, data, names.seats[data.seat])
        case BetReturned():
            bet = f"bet of {data.amount:,}" if data.amount else "bet"
            return f"{names.seats[data.seat]}'s {bet} goes back, with no throw."
        case e.SideBetPlaced():
            return (
                f"Side bet: {player_names[data.player]} puts {data.amount:,} on "
                f"{_describe_bet(data, names)}, at {odds.in_words(data.odds)}."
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
        case e.MatchCancellationOrdered():
            return "An operator stops the match, and everyone is refunded."
        case e.MatchCancelled():
            return _narrate_cancelled(match, data.reason, names, event.actor)
    if type(data) in match.game.events:
        return narrator.narrate(match, data, names)
    return match.scheme.narrate(match, data, names)


def _narrate_created(match: Match, guests: str) -> str:
    options, cash = match.options, match.game.cash_option
    rounds = phrases.counted(options.rounds, "round")
    house_rules = listing.describe(match.game).narrate_house_rules(options)
    if options.tournament:
        late = f"does not sit down within {phrases.counted(match.wait_seconds, 'second')}"
        is_forgiven = match.game.forgives_absence
        rule = f"The clock throws for whoever {late}" if is_forgiven else f"Whoever {late} is out"
        opens = f"A tournament's table opens for {guests}: {rounds} of {match.game.title}."
        return f"{opens}{house_rules} {rule}."
    stake = "" if cash == "buy_in" else f"a {cash} of {getattr(options, cash):,} and "
    table = "sealed table" if options.sealed else "table"
    reserved = f" {'Seats are' if options.guests[1:] else 'A seat is'} kept for {guests}."
    return (
        f"A {table} opens for {match.game.title}: {options.seats} seats, {rounds}, "
        f"{stake}a buy-in of {options.buy_in:,}.{house_rules}{reserved if guests else ''}"
    )


def _narrate_cancelled(match: Match, reason: str, names: phrases.Names, actor: str) -> str:
    why = _CANCELLATION_REASONS[reason]
    if reason == c.HOST_LEFT and actor.startswith(STAFF_PREFIX):
        why = "an operator removed the host"
    if reason == c.NOT_READY and (turn := match.turn):
        leavers = (number for number, seat in enumerate(match.seats) if seat.left)
        why = why.format(absent=names.seats[next(leavers, turn.seat)])
    return f"The match is cancelled: {why}."


def _narrate_missed_reveal(match: Match, data: SeatExcused | SeatForfeited, name: str) -> str:
    missed = f"{name} did not reveal their share of the dice in time"
    if match.seats[data.seat].left:
        missed = f"{name} is no longer at the table"
    if isinstance(data, SeatExcused):
        return f"{missed}, and is out of the match. Nobody had revealed, so nothing is forfeited."
    if match.game.forgives_absence:
        return f"{missed}, forfeits the round, and is out of the match."
    return f"{missed}, and forfeits the round."


def _narrate_left(match: Match, name: str, actor: str) -> str:
    if actor == CLOCK:
        return f"{name} did not sit down in time, so the clock throws for them."
    removed = "is removed by an operator and " if actor.startswith(STAFF_PREFIX) else ""
    leaves = f"{name} {removed}leaves"
    if not match.round:
        return f"{leaves} the table."
    if match.options.tournament and not match.game.forgives_absence:
        return f"{leaves}, and is out of the tournament. The clock plays the seat to the end."
    if match.game.drops_absent_seats(match):
        return f"{leaves}, and is cashed out when this round ends."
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


def _why_refunded(match: Match, bet: e.SideBetPlaced, name: str) -> str:
    if bet.on in rolls.DECISIVE:
        if (throw := match.last_roll) and throw.bust and throw.seat == bet.seat and match.throws:
            return f"{name} is bust"
    elif match.game.oddsmaker.contest_chances(match, bet.seat) is None:
        return "the contest pushed"
    return "the round ended before it was decided"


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
        return f"{whose} is refunded: {_why_refunded(match, bet, name)}."
    won = data.outcome == side_bets.WON
    if on_contest or dice is None:
        why = f"{name} {'won' if won == (bet.on == odds.WINS) else 'lost'} the contest"
    else:
        why = f"{name}'s {phrases.faces(dice)} is {match.game.narrator.describe_dice(match, dice)}"
    if not won:
        return f"{whose} loses: {why}."
    return f"{whose} wins {data.payout - bet.amount:,}, paying {data.payout:,} in all: {why}."
