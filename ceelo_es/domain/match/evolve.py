"""How each event changes a match. No rule is enforced here: old events must always load."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ceelo_es.domain.events import AnyEvent, Event, EventData
from ceelo_es.domain.games.registry import GAMES
from ceelo_es.domain.games.table import DiceRolled, Seat, SeatForfeited, put
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match.schemes import SCHEMES
from ceelo_es.domain.match.state import CANCELLED, FINISHED, OPEN, PLAYING, Match


def evolve(match: Match | None, event: AnyEvent) -> Match:
    return EVOLVERS.get(type(event.data), delegate_event)(match, event)


def delegate_event(match: Match | None, event: AnyEvent) -> Match:
    """An event that is not the table's is its game's, or else its dice scheme's."""
    assert match
    fact, game = event.data, match.game
    if type(fact) in game.events:
        seats, play = game.evolve(match, fact)
        return replace(match, version=event.version, moved_at=event.time, seats=seats, play=play)
    if type(fact) in match.scheme.events:
        state = match.scheme.evolve(match, fact)
        # Nothing puts off the expiry of a table that has not started.
        moved_at = match.moved_at if match.status == OPEN else event.time
        return replace(match, version=event.version, moved_at=moved_at, scheme_state=state)
    raise LookupError(f"{game.name} has no {event.type}")


def _created(_: None, event: Event[e.MatchCreated]) -> Match:
    fact = event.data
    return Match(
        id=event.stream,
        version=event.version,
        rules=fact.rules,
        revision=fact.revision,
        dice_scheme=fact.dice_scheme,
        options=fact.options,
        play=GAMES[fact.rules, fact.revision].round_type(),
        scheme_state=SCHEMES[fact.dice_scheme].first_state(event),
        commitment=fact.commitment,
        rematch_of=fact.rematch_of,
        status=OPEN,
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
        unseated = (*match.unseated, event.data.player)
        return replace(
            match, version=event.version, seats=seats, dice=match.dice[1:], unseated=unseated
        )
    seats = put(match.seats, seat, replace(match.seats[seat], left=True))
    return replace(match, version=event.version, seats=seats)


def _started(match: Match, event: Event[e.MatchStarted]) -> Match:
    return replace(match, version=event.version, status=PLAYING, seeds=event.data.seeds)


def _round_started(match: Match, event: Event[e.RoundStarted]) -> Match:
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


def _rolled(match: Match, event: Event[DiceRolled]) -> Match:
    fact = event.data
    return replace(
        match,
        version=event.version,
        moved_at=event.time,
        last_roll=fact,
        throws=match.throws + 1,
        dice=put(match.dice, fact.seat, fact.dice),
        play=match.game.thrown(match, fact),
    )


def _forfeited(match: Match, event: Event[SeatForfeited]) -> Match:
    number = event.data.seat
    seat = match.seats[number]
    return replace(
        match,
        version=event.version,
        moved_at=event.time,
        seats=put(match.seats, number, replace(seat, forfeits=seat.forfeits + 1)),
        forfeited=(*match.forfeited, number),
        play=match.game.forfeited(match, number),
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
    return replace(match, version=event.version, play=match.game.round_ended(match))


def _cashed_out(match: Match, event: Event[e.CashedOut]) -> Match:
    number = event.data.seat
    seat = replace(match.seats[number], stack=match.cash_of(number), bet=0, cashed_out=True)
    play = match.game.cashed_out(match, number)
    return replace(match, version=event.version, seats=put(match.seats, number, seat), play=play)


def _finished(match: Match, event: Event[e.MatchFinished]) -> Match:
    winners = event.data.winners
    return replace(match, version=event.version, status=FINISHED, ended=event.time, winners=winners)


def _cancelled(match: Match, event: Event[e.MatchCancelled]) -> Match:
    play = match.game.round_ended(match)
    return replace(match, version=event.version, status=CANCELLED, ended=event.time, play=play)


EVOLVERS: dict[type[EventData], Callable[[Any, AnyEvent], Match]] = {
    e.MatchCreated: _created,
    e.PlayerSeated: _seated,
    e.PlayerLeft: _left,
    e.MatchStarted: _started,
    e.RoundStarted: _round_started,
    DiceRolled: _rolled,
    SeatForfeited: _forfeited,
    e.SideBetPlaced: _side_bet_placed,
    e.SideBetSettled: _side_bet_settled,
    e.RoundEnded: _round_ended,
    e.CashedOut: _cashed_out,
    e.MatchFinished: _finished,
    e.MatchCancelled: _cancelled,
}
