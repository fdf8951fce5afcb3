"""How each event changes a match. No rule is enforced here: old events must always load."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec.structs import replace

from ceelo_es.events import AnyEvent, Event, Fact
from ceelo_es.match import events as e
from ceelo_es.match.state import CANCELLED, FINISHED, OPEN, PLAYING, Match, Seat
from ceelo_es.rules import rolls

T = TypeVar("T")


def evolve(match: Match | None, event: AnyEvent) -> Match:
    return EVOLVERS[type(event.data)](match, event)


def _put(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    changed = list(items)
    changed[index] = item
    return tuple(changed)


def _paid(seats: tuple[Seat, ...], seat: int, amount: int) -> tuple[Seat, ...]:
    return _put(seats, seat, replace(seats[seat], stack=seats[seat].stack + amount))


def _created(_: None, event: Event[e.MatchCreated]) -> Match:
    fact = event.data
    return Match(
        id=event.stream,
        version=event.version,
        rules=fact.rules,
        options=fact.options,
        commitment=fact.commitment,
        rematch_of=fact.rematch_of,
        created=event.time,
        moved_at=event.time,
    )


def _seated(match: Match, event: Event[e.PlayerSeated]) -> Match:
    fact = event.data
    return replace(
        match,
        version=event.version,
        seats=(*match.seats, Seat(fact.player, fact.bot, fact.seed, fact.buy_in, fact.buy_in)),
        dice=(*match.dice, None),
        seatings=match.seatings + 1,
    )


def _left(match: Match, event: Event[e.PlayerLeft]) -> Match:
    seat = event.data.seat
    if match.status == OPEN:
        seats = match.seats[:seat] + match.seats[seat + 1 :]
        return replace(match, version=event.version, seats=seats, dice=match.dice[1:])
    seats = _put(match.seats, seat, replace(match.seats[seat], left=True))
    return replace(match, version=event.version, seats=seats)


def _started(match: Match, event: Event[e.MatchStarted]) -> Match:
    return replace(match, version=event.version, status=PLAYING, seeds=event.data.seeds)


def _round_started(match: Match, event: Event[e.RoundStarted]) -> Match:
    banker = event.data.banker
    playing, fades = match.in_the_game(after=banker), match.game.fades
    return replace(
        match,
        version=event.version,
        moved_at=event.time,
        round=event.data.round,
        banker=banker,
        players=len(playing),
        to_post=fades,
        to_fade=playing[:-1] if fades else (),
        throws=0,
        dice=(None,) * len(match.seats),
        outcomes=(),
        takers=(),
        bettors=(),
    )


def _bank_posted(match: Match, event: Event[e.BankPosted]) -> Match:
    fact = event.data
    return replace(
        match,
        version=event.version,
        moved_at=event.time,
        seats=_paid(match.seats, fact.seat, -fact.amount),
        bank=match.bank + fact.amount,
        to_post=False,
    )


def _bet_placed(match: Match, event: Event[e.BetPlaced]) -> Match:
    number, amount = event.data.seat, event.data.amount
    seat = match.seats[number]
    seats = _put(match.seats, number, replace(seat, stack=seat.stack - amount, bet=amount))
    bank, to_fade, contests = match.bank, match.to_fade, (*match.contests, number)
    if match.game.fades:
        to_fade = to_fade[1:] if match.faded + amount < bank else ()
        contests = contests if amount else match.contests
    elif match.banker is not None:
        seats, bank = _paid(seats, match.banker, -amount), bank + amount
    return replace(
        match,
        version=event.version,
        moved_at=event.time,
        seats=seats,
        bank=bank,
        to_fade=to_fade,
        contests=contests,
    )


def _rolled(match: Match, event: Event[e.DiceRolled]) -> Match:
    fact = event.data
    sets_point = fact.result == rolls.POINT and fact.seat == match.banker
    return replace(
        match,
        version=event.version,
        moved_at=event.time,
        last_roll=fact,
        throws=match.throws + 1,
        dice=_put(match.dice, fact.seat, fact.dice),
        point=rolls.odd_die(fact.dice) if sets_point else match.point,
    )


def _settled(match: Match, event: Event[e.ContestSettled]) -> Match:
    fact, seats = event.data, list(match.seats)
    won, lost = fact.outcome == rolls.CHALLENGER, fact.outcome == rolls.BANKER
    challenger, banker = seats[fact.challenger], seats[fact.banker]
    # Both stakes are on the table. These are the two sides' shares of them.
    to_challenger = fact.stake * (1 + won - lost)
    to_banker = 2 * fact.stake - to_challenger
    to_bank = to_banker if match.game.fades else 0
    seats[fact.challenger] = replace(
        challenger, stack=challenger.stack + to_challenger, bet=0, score=challenger.score + won
    )
    seats[fact.banker] = replace(
        banker, stack=banker.stack + to_banker - to_bank, score=banker.score + lost
    )
    dice = match.dice[fact.challenger]
    takes = won and dice and rolls.RESULT_OF[dice] in (rolls.FOUR_FIVE_SIX, rolls.TRIPS)
    return replace(
        match,
        version=event.version,
        seats=tuple(seats),
        bank=match.bank - fact.stake + to_bank,
        contests=match.contests[1:],
        outcomes=(*match.outcomes, fact.outcome),
        takers=(*match.takers, fact.challenger) if takes else match.takers,
    )


def _side_bet_placed(match: Match, event: Event[e.SideBetPlaced]) -> Match:
    return replace(
        match,
        version=event.version,
        side_bets=(*match.side_bets, event.data),
        bettors=(*match.bettors, event.data.player),
        side_bets_placed=match.side_bets_placed + 1,
    )


def _side_bet_settled(match: Match, event: Event[e.SideBetSettled]) -> Match:
    still_open = tuple(bet for bet in match.side_bets if bet.bet != event.data.bet)
    return replace(match, version=event.version, side_bets=still_open)


def _round_ended(match: Match, event: Event[e.RoundEnded]) -> Match:
    return replace(match, version=event.version, point=None)


def _bank_passed(match: Match, event: Event[e.BankPassed]) -> Match:
    seats = _paid(match.seats, event.data.from_seat, match.bank) if match.bank else match.seats
    return replace(match, version=event.version, seats=seats, bank=0, banker=event.data.to_seat)


def _cashed_out(match: Match, event: Event[e.CashedOut]) -> Match:
    number = event.data.seat
    seat = replace(match.seats[number], stack=match.cash_of(number), bet=0, cashed_out=True)
    bank = 0 if number == match.banker else match.bank
    return replace(match, version=event.version, seats=_put(match.seats, number, seat), bank=bank)


def _finished(match: Match, event: Event[e.MatchFinished]) -> Match:
    winners = event.data.winners
    return replace(match, version=event.version, status=FINISHED, ended=event.time, winners=winners)


def _cancelled(match: Match, event: Event[e.MatchCancelled]) -> Match:
    return replace(match, version=event.version, status=CANCELLED, ended=event.time, point=None)


EVOLVERS: dict[type[Fact], Callable[[Any, AnyEvent], Match]] = {
    e.MatchCreated: _created,
    e.PlayerSeated: _seated,
    e.PlayerLeft: _left,
    e.MatchStarted: _started,
    e.RoundStarted: _round_started,
    e.BankPosted: _bank_posted,
    e.BetPlaced: _bet_placed,
    e.DiceRolled: _rolled,
    e.ContestSettled: _settled,
    e.SideBetPlaced: _side_bet_placed,
    e.SideBetSettled: _side_bet_settled,
    e.RoundEnded: _round_ended,
    e.BankPassed: _bank_passed,
    e.CashedOut: _cashed_out,
    e.MatchFinished: _finished,
    e.MatchCancelled: _cancelled,
}
