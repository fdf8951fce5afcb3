"""The side bets that the house offers, their odds and their payouts."""

import math
from fractions import Fraction

from ceelo_es import limits
from ceelo_es.domain.games import odds, rolls
from ceelo_es.domain.games.game import Settlement
from ceelo_es.domain.games.table import ROLL, DiceRolled
from ceelo_es.domain.match.commands import PlaceSideBet
from ceelo_es.domain.match.events import SideBetPlaced, SideBetSettled
from ceelo_es.domain.match.state import Match
from ceelo_es.errors import Refusal

OPEN = "open"
WON = "won"
LOST = "lost"
REFUNDED = "refunded"
STATUSES = (OPEN, WON, LOST, REFUNDED)


def check_allowed(match: Match) -> None:
    # In a sealed match, the operator knows the dice as soon as they can be thrown.
    if match.options.sealed:
        raise Refusal("bet_not_offered", "A sealed match has no side bets.")
    if not match.game.has_side_bets:
        raise Refusal("bet_not_offered", f"The game {match.rules} has no side bets.")


def price(match: Match, seat: int, on: str) -> Fraction:
    """Returns the current odds against `on` for the seat. Refuses a bet that is not on offer."""
    check_allowed(match)
    turn = match.turn
    if turn is None or turn.action != ROLL:
        raise Refusal(
            "betting_closed", "Side bets open once the players have placed this round's bets."
        )
    if on in rolls.DECISIVE:
        if not match.game.oddsmaker.takes_bets_on(match, seat):
            raise Refusal(
                "bet_not_offered",
                f"Seat {seat} has no throw left in this round that you can bet on.",
            )
        return odds.odds_on_result(on)
    chances = match.game.oddsmaker.contest_chances(match, seat)
    if on not in odds.SIDE_BETS or chances is None:
        raise Refusal("bet_not_offered", f"Seat {seat} has no open contest to win or lose.")
    if not (chances.banker and chances.challenger):
        raise Refusal("bet_not_offered", f"Only one side can still win seat {seat}'s contest.")
    return odds.odds_on_contest(on, chances)


def offers(match: Match, bettor: str | None = None) -> list[tuple[int, str, Fraction]]:
    """Returns the seat, subject and odds of each bet that `bettor` or a watcher may place now."""
    offered = []
    for number, seat in enumerate(match.seats):
        for on in odds.SIDE_BETS if seat.player != bettor else ():
            try:
                _check_limits(match, bettor)
                offered.append((number, on, price(match, number, on)))
            except Refusal:
                continue
    return offered


def payout(amount: int, odds_against: Fraction) -> int:
    """Returns what a winning bet pays, including its stake."""
    return amount + odds.winnings(amount, odds_against)


def accept(match: Match, bet: PlaceSideBet) -> SideBetPlaced:
    """Checks a side bet, and returns the event that records it at the current odds."""
    if match.seat_of(bet.player) == bet.seat:
        raise Refusal("own_seat", "You cannot place a side bet on your own seat.")
    if any(placed.bet == bet.bet for placed in match.side_bets):
        raise Refusal("bet_exists", "An open side bet already has that id.")
    odds_against = price(match, bet.seat, bet.on)
    quoted = odds.as_text(odds_against)
    if bet.odds is not None and Fraction(bet.odds) != odds_against:
        raise Refusal("odds_changed", f"The odds are now {quoted}, not {bet.odds}.", odds=quoted)
    if odds.winnings(bet.amount, odds_against) < 1 or bet.amount > limits.AMOUNT:
        minimum = math.ceil(1 / odds_against)
        raise Refusal(
            "amount_out_of_range",
            f"At odds of {quoted} a bet must be from {minimum:,} to {limits.AMOUNT:,}: "
            "a smaller one would win nothing.",
        )
    _check_limits(match, bet.player)
    return SideBetPlaced(bet.bet, bet.player, bet.seat, bet.on, bet.amount, quoted)


def on_throw(match: Match, throw: DiceRolled) -> list[SideBetSettled]:
    """Settles the bets on the seat's next result, or refunds them if it is bust."""
    if throw.result == rolls.NO_POINT and not throw.bust:
        return []
    return [
        _settle(bet, won=None if throw.bust else bet.on == throw.result)
        for bet in match.side_bets
        if bet.seat == throw.seat and bet.on in rolls.DECISIVE
    ]


def on_contest(match: Match, contest: Settlement) -> list[SideBetSettled]:
    """Settles the bets on whether the contest's challenger wins or loses."""
    winning = {rolls.CHALLENGER: odds.WINS, rolls.BANKER: odds.LOSES}.get(contest.outcome)
    return [
        _settle(bet, won=None if winning is None else bet.on == winning)
        for bet in match.side_bets
        if bet.seat == contest.challenger and bet.on not in rolls.DECISIVE
    ]


def refunds(match: Match) -> list[SideBetSettled]:
    return [_settle(bet, won=None) for bet in match.side_bets]


def _settle(bet: SideBetPlaced, won: bool | None) -> SideBetSettled:
    """Returns the event that settles a bet. `won` is None for a refund."""
    if won is None:
        return SideBetSettled(bet.bet, REFUNDED, bet.amount)
    if not won:
        return SideBetSettled(bet.bet, LOST, 0)
    return SideBetSettled(bet.bet, WON, payout(bet.amount, Fraction(bet.odds)))


def _check_limits(match: Match, bettor: str | None) -> None:
    own_bets = match.bettors.count(bettor)
    for placed, maximum, where in (
        (own_bets, limits.SIDE_BETS_PER_PLAYER_PER_ROUND, "by one player in a round"),
        (len(match.bettors), limits.SIDE_BETS_PER_ROUND, "in a round"),
        (match.side_bets_placed, limits.SIDE_BETS_PER_MATCH, "in a match"),
    ):
        if placed >= maximum:
            raise Refusal(
                "limit_reached", f"The house accepts at most {maximum:,} side bets {where}."
            )
