"""Applies events to a match. No rule is enforced here, because stored events must always load."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ceelo_es.domain.events import AnyEvent, Event, EventData
from ceelo_es.domain.games.registry import GAMES
from ceelo_es.domain.games.table import DiceRolled, Seat, SeatExcused, SeatForfeited, replace_at
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.schemes import SCHEMES
from ceelo_es.domain.match.state import CANCELLED, FINISHED, OPEN, PLAYING, Match


def evolve(match: Match | None, event: AnyEvent) -> Match:
    return EVOLVERS.get(type(event.data), delegate_event)(match, event)


def delegate_event(match: Match | None, event: AnyEvent) -> Match:
    """Applies an event that is not in EVOLVERS by passing it to the game or the dice scheme."""
    assert match
    data, game = event.data, match.game
    if type(data) in game.events:
        seats, play = game.evolve(match, data)
        return replace(match, version=event.version, moved_at=event.time, seats=seats, play=play)
    if type(data) in match.scheme.events:
        state = match.scheme.evolve(match, data)
        # Events before the start must not postpone the expiry of the table.
        moved_at = match.moved_at if match.status == OPEN else event.time
        return replace(match, version=event.version, moved_at=moved_at, scheme_state=state)
    raise LookupError(f"{game.name} has no {event.type}")


def _apply_created(_: None, event: Event[e.MatchCreated]) -> Match:
    data = event.data
    return Match(
        id=event.stream,
        version=event.version,
        rules=data.rules,
        revision=data.revision,
        dice_scheme=data.dice_scheme,
        options=data.options,
        play=GAMES[data.rules, data.revision].round_type(),
        scheme_state=SCHEMES[data.dice_scheme].first_state(event),
        commitment=data.commitment,
        dice_key=data.dice_key,
        rematch_of=data.rematch_of,
        status=OPEN,
        created=event.time,
        moved_at=event.time,
    )


def _apply_seated(match: Match, event: Event[e.PlayerSeated]) -> Match:
    data = event.data
    return replace(
        match,
        version=event.version,
        seats=(*match.seats, Seat(data.player, data.bot, data.seed, data.buy_in, data.buy_in)),
        dice=(*match.dice, None),
        seatings=match.seatings + 1,
    )


def _apply_declined(match: Match, event: Event[e.SeatDeclined]) -> Match:
    return replace(match, version=event.version, declined=(*match.declined, event.data.player))


def _apply_left(match: Match, event: Event[e.PlayerLeft]) -> Match:
    seat = event.data.seat
    if match.status == OPEN:
        seats = match.seats[:seat] + match.seats[seat + 1 :]
        unseated = (*match.unseated, event.data.player)
        dice = (None,) * len(seats)
        return replace(match, version=event.version, seats=seats, dice=dice, unseated=unseated)
    seats = replace_at(match.seats, seat, replace(match.seats[seat], left=True))
    return replace(match, version=event.version, seats=seats)


def _apply_started(match: Match, event: Event[e.MatchStarted]) -> Match:
    seeds = event.data.seeds
    return replace(match, version=event.version, moved_at=event.time, status=PLAYING, seeds=seeds)


def _apply_round_started(match: Match, event: Event[e.RoundStarted]) -> Match:
    first, earlier = event.data.banker, match.earlier_bettors
    return replace(
        match,
        version=event.version,
        moved_at=event.time,
        round=event.data.round,
        first=first,
        play=match.game.round_started(match, first),
        throws=0,
        dice=(None,) * len(match.seats),
        forfeited=(),
        bettors=(),
        earlier_bettors=(*earlier, match.bettors) if match.bettors else earlier,
    )


def _apply_rolled(match: Match, event: Event[DiceRolled]) -> Match:
    data = event.data
    return replace(
        match,
        version=event.version,
        moved_at=event.time,
        last_roll=data,
        throws=match.throws + 1,
        dice=replace_at(match.dice, data.seat, data.dice),
        play=match.game.thrown(match, data),
    )


def _apply_forfeited(match: Match, event: Event[SeatForfeited]) -> Match:
    number = event.data.seat
    seat = match.seats[number]
    seat = replace(seat, forfeits=seat.forfeits + 1, dropped=match.game.drops_absent_seats(match))
    return replace(
        match,
        version=event.version,
        moved_at=event.time,
        seats=replace_at(match.seats, number, seat),
        forfeited=(*match.forfeited, number),
        play=match.game.sealing.forfeited(match, number),
    )


def _apply_excused(match: Match, event: Event[SeatExcused]) -> Match:
    number = event.data.seat
    seats = replace_at(match.seats, number, replace(match.seats[number], dropped=True))
    return replace(match, version=event.version, moved_at=event.time, seats=seats)


def _apply_side_bet_placed(match: Match, event: Event[e.SideBetPlaced]) -> Match:
    return replace(
        match,
        version=event.version,
        side_bets=(*match.side_bets, event.data),
        bettors=(*match.bettors, event.data.player),
        side_bets_placed=match.side_bets_placed + 1,
    )


def _apply_side_bet_settled(match: Match, event: Event[e.SideBetSettled]) -> Match:
    still_open = tuple(bet for bet in match.side_bets if bet.bet != event.data.bet)
    return replace(match, version=event.version, side_bets=still_open)


def _apply_round_ended(match: Match, event: Event[e.RoundEnded]) -> Match:
    return replace(match, version=event.version, play=match.game.round_ended(match))


def _apply_cashed_out(match: Match, event: Event[e.CashedOut]) -> Match:
    number = event.data.seat
    seat = replace(match.seats[number], stack=match.cash_of(number), bet=0, cashed_out=True)
    play = match.game.cashed_out(match, number)
    seats = replace_at(match.seats, number, seat)
    return replace(match, version=event.version, seats=seats, play=play)


def _apply_finished(match: Match, event: Event[e.MatchFinished]) -> Match:
    winners = event.data.winners
    return replace(match, version=event.version, status=FINISHED, ended=event.time, winners=winners)


def _apply_cancellation_ordered(match: Match, event: Event[e.MatchCancellationOrdered]) -> Match:
    return replace(match, version=event.version)


def _apply_cancelled(match: Match, event: Event[e.MatchCancelled]) -> Match:
    play = match.game.round_ended(match)
    return replace(match, version=event.version, status=CANCELLED, ended=event.time, play=play)


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Match]] = {
    e.MatchCreated: _apply_created,
    e.PlayerSeated: _apply_seated,
    e.SeatDeclined: _apply_declined,
    e.PlayerLeft: _apply_left,
    e.MatchStarted: _apply_started,
    e.RoundStarted: _apply_round_started,
    DiceRolled: _apply_rolled,
    SeatExcused: _apply_excused,
    SeatForfeited: _apply_forfeited,
    e.SideBetPlaced: _apply_side_bet_placed,
    e.SideBetSettled: _apply_side_bet_settled,
    e.RoundEnded: _apply_round_ended,
    e.CashedOut: _apply_cashed_out,
    e.MatchFinished: _apply_finished,
    e.MatchCancellationOrdered: _apply_cancellation_ordered,
    e.MatchCancelled: _apply_cancelled,
}
