"""A plain sentence for each event of a match, in the table's own talk."""

from collections.abc import Mapping

from ceelo_es.events import CLOCK, STAFF, AnyEvent
from ceelo_es.match import events as e
from ceelo_es.match import side_bets
from ceelo_es.match.state import OPEN, Match
from ceelo_es.rules import odds, rolls

_ROLLS = {
    rolls.FOUR_FIVE_SIX: "4-5-6",
    rolls.TRIPS: "trips",
    rolls.PAIR_SIX: "a pair and a six",
    rolls.POINT: "a point",
    rolls.PAIR_ONE: "a pair and a one",
    rolls.ONE_TWO_THREE: "1-2-3",
}
_PASSES = {
    "rotation": "The bank moves on from {old} to {new}.",
    "broken": "The bank is broken: every challenger beat {old}. It passes to {new}.",
    "taken": "{new} takes the bank from {old}, having won with 4-5-6 or trips.",
    "unfaded": "Nobody faded {old}, so nobody rolled. The bank passes to {new}.",
    "left": "{old} has left, so the bank passes to {new}.",
}
_CANCELLATIONS = {
    "host_left": "the host left",
    "expired": "it was not started within an hour",
    "restored": "the store was restored from a backup",
}


def says(match: Match, event: AnyEvent, names: Mapping[str, str]) -> str:
    """`match` is the state just before the event; `names` are by player id."""
    return _Narrator(match, names).tell(event)


class _Narrator:
    def __init__(self, match: Match, names: Mapping[str, str]) -> None:
        self.match = match
        self.names = names

    def at(self, seat: int) -> str:
        return self.names[self.match.seats[seat].player]

    def tell(self, event: AnyEvent) -> str:
        match, fact = self.match, event.data
        match fact:
            case e.MatchCreated(options=options):
                cash = f"a stake of {options.stake} and " if options.stake is not None else ""
                return (
                    f"A table opens for {match.game.title}: {options.seats} seats, "
                    f"{_count(options.rounds, 'round')}, {cash}a buy-in of {options.buy_in}."
                )
            case e.PlayerSeated():
                return f"{self.names[fact.player]} takes seat {fact.seat} with {fact.buy_in}."
            case e.PlayerLeft():
                return self.left(fact, by_staff=event.actor.startswith(STAFF))
            case e.MatchStarted():
                return "The match starts. The seeds are in, and the first banker is drawn by lot."
            case e.RoundStarted():
                return f"Round {fact.round}: {self.at(fact.banker)} has the bank."
            case e.BankPosted():
                return self.posted(fact, self.mover(event))
            case e.BetPlaced():
                return self.bet(fact, self.mover(event))
            case e.DiceRolled():
                return self.rolled(fact, self.mover(event))
            case e.ContestSettled():
                return self.settled(fact)
            case e.SideBetPlaced():
                return (
                    f"Ass betting: {self.names[fact.player]} puts {fact.amount} on "
                    f"{self.subject(fact)}, at {fact.odds.replace('/', ' to ')}."
                )
            case e.SideBetSettled():
                return self.side_bet_settled(fact)
            case e.RoundEnded():
                return f"Round {fact.round} ends, and the server reveals its seed."
            case e.BankPassed():
                old, new = self.at(fact.from_seat), self.at(fact.to_seat)
                pocketed = f" {old} pockets the {match.bank} left in it." if match.bank else ""
                return _PASSES[fact.reason].format(old=old, new=new) + pocketed
            case e.CashedOut():
                return f"{self.names[fact.player]} cashes out {fact.amount}."
            case e.MatchFinished():
                return self.finished([self.at(seat) for seat in fact.winners])
            case _:
                return f"The match is cancelled: {_CANCELLATIONS[fact.reason]}."

    def mover(self, event: AnyEvent) -> str:
        name = self.at(event.data.seat)
        return f"The clock, playing for {name}," if event.actor == CLOCK else name

    def left(self, fact: e.PlayerLeft, by_staff: bool) -> str:
        leaves = f"{self.names[fact.player]} {'is suspended and ' if by_staff else ''}leaves"
        if self.match.status == OPEN:
            return f"{leaves} the table."
        end = "round" if self.match.game.seats_drop_out else "match"
        return f"{leaves}. The clock plays the seat to the end of the {end}."

    def posted(self, fact: e.BankPosted, mover: str) -> str:
        bank = self.match.bank
        if not bank:
            return f"{mover} posts a center bet of {fact.amount}."
        if not fact.amount:
            return f"{mover} lets the bank of {bank} stand."
        return f"{mover} adds {fact.amount} to the bank, making it {bank + fact.amount}."

    def bet(self, fact: e.BetPlaced, mover: str) -> str:
        if not self.match.game.fades:
            stake = f"for {fact.amount}" if fact.amount else "for score alone"
            return f"{self.at(fact.seat)} challenges {stake}."
        if not fact.amount:
            return f"{mover} passes."
        rest = self.match.bank - self.match.faded - fact.amount
        cover = f"{rest} of the bank is uncovered" if rest else "the bank is covered"
        return f"{mover} fades {fact.amount}: {cover}."

    def rolled(self, fact: e.DiceRolled, mover: str) -> str:
        match, result = self.match, rolls.RESULT_OF[fact.dice]
        throw = f"{mover} rolls {_faces(fact.dice)}"
        banks = fact.seat == match.banker
        if result == rolls.NO_POINT:
            return f"{throw}: no point, roll again."
        if banks and result == rolls.PAIR_ONE and match.ace_rerolled:
            return f"{throw}: an ace, which the banker rolls again with more than two in the game."
        if banks and result == rolls.POINT:
            return f"{throw} and sets the point at {rolls.odd_die(fact.dice)}."
        if result == match.game.head_crack:
            high = ": two alike six high" if result == rolls.PAIR_SIX else ""
            return f"{throw}{high}. Head crack!"
        return f"{throw}: {self.reading(fact.dice)}."

    def reading(self, dice: rolls.Dice) -> str:
        result = rolls.RESULT_OF[dice]
        if result == self.match.game.head_crack:
            return "a head crack"
        if result == rolls.POINT:
            return f"a point of {rolls.odd_die(dice)}"
        if result in rolls.ACES:
            return "an ace"
        return "the straight" if result == rolls.FOUR_FIVE_SIX else _ROLLS.get(result, "no point")

    def settled(self, fact: e.ContestSettled) -> str:
        banker, challenger = self.at(fact.banker), self.at(fact.challenger)
        dice = self.match.dice[fact.banker if self.match.point is None else fact.challenger]
        reason = self.reason(dice, banker) if dice else "no roll is on record"
        if fact.outcome == rolls.PUSH:
            back = f", and the {fact.stake} goes back" if fact.stake else ""
            return f"{challenger} and {banker} push{back}: {reason}."
        won = fact.outcome == rolls.BANKER
        winner, loser = (banker, challenger) if won else (challenger, banker)
        wins = f"wins {fact.stake} from" if fact.stake else "beats"
        aced = self.match.game.fades and dice and rolls.RESULT_OF[dice] in rolls.ACES
        return f"{winner} {wins} {loser}: {reason}." + (f" {loser} is aced out." if aced else "")

    def reason(self, dice: rolls.Dice, banker: str) -> str:
        """Read from the dice, not from the outcome, so that a false outcome shows."""
        point, result = self.match.point, rolls.RESULT_OF[dice]
        reading = f"{_faces(dice)} is {self.reading(dice)}"
        if point is not None and result == rolls.POINT:
            his = rolls.odd_die(dice)
            side = "over" if his > point else "under" if his < point else "equal to"
            return f"{reading}, {side} {banker}'s {point}"
        if point is None and dice == (1, 1, 1) and self.match.options.triple_aces_push:
            return "the banker's 1-1-1 is triple aces, which push at this table"
        whose = "the banker's " if point is None else ""
        return f"{whose}{reading}, which {'wins' if result in rolls.WINNING else 'loses'} outright"

    def subject(self, bet: e.SideBetPlaced) -> str:
        doing = {odds.WINS: "winning", odds.LOSES: "losing"}.get(bet.on)
        return f"{self.at(bet.seat)} {doing or 'rolling ' + _ROLLS[bet.on]}"

    def side_bet_settled(self, fact: e.SideBetSettled) -> str:
        bet = self.match.side_bet(fact.bet)
        whose = f"{self.names[bet.player]}'s side bet of {bet.amount} on {self.subject(bet)}"
        name, dice = self.at(bet.seat), self.match.dice[bet.seat]
        on_contest = bet.on not in rolls.DECISIVE
        if fact.outcome == side_bets.REFUNDED:
            pushed = on_contest and bet.seat not in self.match.contests
            why = "the contest pushed" if pushed else "the round ended before it was decided"
            return f"{whose} is refunded: {why}."
        won = fact.outcome == side_bets.WON
        if on_contest or dice is None:
            why = f"{name} {'won' if won == (bet.on == odds.WINS) else 'lost'} the contest"
        else:
            why = f"{name}'s {_faces(dice)} is {self.reading(dice)}"
        if not won:
            return f"{whose} loses: {why}."
        return f"{whose} wins {fact.payout - bet.amount}, paying {fact.payout} in all: {why}."

    def finished(self, winners: list[str]) -> str:
        if len(winners) < 2:
            return f"The match is over. {winners[0] if winners else 'Nobody'} wins."
        return f"The match is over. {', '.join(winners[:-1])} and {winners[-1]} share the victory."


def _faces(dice: rolls.Dice) -> str:
    return "-".join(map(str, sorted(dice)))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
