"""Decides whether a match command is legal, and which events it causes.

Live play, replay, `verify` and `audit` all use these functions, so they cannot disagree.
"""

import re
from contextlib import suppress

from ceelo_es import limits
from ceelo_es.domain.events import EventMetadata
from ceelo_es.domain.games.table import READY, Turn
from ceelo_es.domain.ids import bot_id
from ceelo_es.domain.match import commands as c
from ceelo_es.domain.match import events as e
from ceelo_es.domain.match import pairing, side_bets
from ceelo_es.domain.match.dealer import Dealer, DiceSource, OutOfDice, Step
from ceelo_es.domain.match.evolve import evolve
from ceelo_es.domain.match.state import OPEN, Match
from ceelo_es.domain.times import to_micros
from ceelo_es.errors import Forbidden, Invalid, Refusal

SEED_PATTERN = "[A-Za-z0-9_-]{0,64}"

# The state of the match after a command, and the steps that led to it.
Decision = tuple[Match, list[Step]]


def create(
    id: str, created: e.MatchCreated, host: c.Join | None, dice: DiceSource, metadata: EventMetadata
) -> Decision:
    """Creates a match and seats its host. With no host, every seat stays free."""
    first = metadata.new_event(id, 1, created)
    empty = evolve(None, first)
    if empty.rematch_of and empty.game.forgives_absence and empty.free_seats():
        raise Refusal("no_match", "A rematch cannot have a seat for a stranger.")
    match, steps = decide(empty, host, dice, metadata) if host else (empty, [])
    return match, [(empty, first), *steps]


def decide(
    match: Match, command: c.MatchCommand, dice: DiceSource, metadata: EventMetadata
) -> Decision:
    """Returns all the events that the command causes, including bots' turns, or raises an error."""
    dealer = Dealer(match, dice, metadata)
    with suppress(OutOfDice):
        _execute(dealer, command)
        dealer.play_unattended_seats()
    return dealer.match, dealer.steps


def must_throw_again(decision: Decision) -> bool:
    """Returns whether a roll left the turn unchanged. The roll may still have settled side bets."""
    after, ((before, _), *others) = decision
    only_side_bets = all(type(event.data) is e.SideBetSettled for _, event in others)
    return only_side_bets and after.turn == before.turn


def _execute(dealer: Dealer, command: c.MatchCommand) -> None:
    match = dealer.match
    match command:
        case c.Move():
            turn = _check_move(match, command)
            signed = match.scheme.signature_events(match, turn.seat, command)
            dealer.move(turn, command.amount, signed)
        case c.Join():
            _join(dealer, command)
        case c.Start():
            _start(dealer, command)
        case c.PlaceSideBet():
            side_bets.check_allowed(match)
            _current_turn(match, command.round)
            dealer.record(side_bets.accept(match, command))
        case c.Leave():
            _leave(dealer, command.player)
        case c.Decline():
            _decline(dealer, command.player)
        case c.Cancel():
            _cancel_for_operator(dealer, command)
        case c.Timeout():
            _time_out(dealer)
        case c.Abandon():
            _abandon(dealer, command.reason)


def _check_move(match: Match, move: c.Move) -> Turn:
    """Returns the current turn if the move is legal for it, and otherwise refuses the move."""
    seat = _seat_of(match, move.player)
    turn = _current_turn(match, move.round)
    if turn.seat != seat:
        due = _as_verb(turn.action)
        raise Refusal("not_your_turn", f"It is seat {turn.seat}'s turn to {due}; yours is {seat}.")
    if turn.action != move.action:
        due, sent = _as_verb(turn.action), _as_verb(move.action)
        raise Refusal("wrong_action", f"It is your turn to {due}, not to {sent}.")
    if turn.min_amount is not None and not turn.min_amount <= move.amount <= (turn.max_amount or 0):
        verb = match.moves[turn.action].label_for(turn.min_amount).lower()
        raise Refusal(
            "amount_out_of_range",
            f"You may {verb} from {turn.min_amount:,} to {turn.max_amount:,}, not {move.amount:,}.",
        )
    return turn


def _as_verb(action: str) -> str:
    return "be ready" if action == READY else action


def _join(dealer: Dealer, join: c.Join) -> None:
    match, options = dealer.match, dealer.match.options
    _check_not_over(match)
    if match.seat_of(join.player) is not None:
        raise Refusal("already_seated", "You already have a seat in this match.", match=match.id)
    if len(match.seats) >= options.seats - (options.bots if match.status == OPEN else 0):
        raise Refusal("match_full", "Every seat in this match is taken, or kept for a bot.")
    _check_not_started(match)
    if join.player not in match.seats_kept_for():
        _check_room_for_stranger(match)
    seat, seed = len(match.seats), validate_seed(join.seed)
    dealer.record(e.PlayerSeated(seat, join.player, options.buy_in, seed, bot=False))
    # The host sits down before the match exists, so they seal their seat at the start instead.
    if seat or join.seal:
        dealer.record_all(match.scheme.seating_events(dealer.match, seat, seed, join.seal))
    _start_if_due(dealer)


def _start_if_due(dealer: Dealer) -> None:
    """Starts a match with `auto_start` once it has nobody left to wait for."""
    match = dealer.match
    if match.options.auto_start and (not match.seats_to_fill or _is_answered_rematch(match)):
        _seat_bots_and_start(dealer, match.seats[0].seed)


def _is_answered_rematch(match: Match) -> bool:
    """Returns whether every guest of a rematch has answered, and at least one has sat down.

    A host who is alone with bots must call `start`, since no seed has followed the commitment.
    """
    # Under earlier revisions, a rematch may still have seats for strangers.
    is_for_guests_only = bool(match.rematch_of) and match.game.forgives_absence
    return is_for_guests_only and len(match.seats) > 1 and not match.awaited_guests()


def _check_room_for_stranger(match: Match) -> None:
    if not match.free_seats():
        why = (
            "A rematch is only for the players of the earlier match."
            if match.rematch_of
            else "Every free seat in this match is kept for a guest."
        )
        raise Forbidden("seat_reserved", why)
    if match.seatings >= (maximum := limits.SEATINGS_PER_MATCH):
        raise Refusal(
            "limit_reached",
            f"Players have joined this match {maximum:,} times, so now only its guests can.",
        )


def _start(dealer: Dealer, start: c.Start) -> None:
    match, options = dealer.match, dealer.match.options
    if options.tournament:
        raise Forbidden(
            "not_host", "A tournament's match has no host. It starts when both players have joined."
        )
    if _seat_of(match, start.player) != 0:
        raise Forbidden("not_host", "Only the host, in seat 0, can start the match.")
    _check_not_over(match)
    _check_not_started(match)
    if len(match.seats) + options.bots < 2:
        raise Refusal("too_few_players", "A match needs two players. Wait for someone to join.")
    seed = validate_seed(start.seed) or match.seats[0].seed
    dealer.record_all(match.scheme.seating_events(match, 0, seed, start.seal))
    _seat_bots_and_start(dealer, seed)


def _seat_bots_and_start(dealer: Dealer, host_seed: str) -> None:
    match, options = dealer.match, dealer.match.options
    people = len(match.seats)
    for seat in range(people, people + options.bots):
        dealer.record(e.PlayerSeated(seat, bot_id(match.id, seat), options.buy_in, "", bot=True))
    dealer.start((host_seed, *(seat.seed for seat in dealer.match.seats[1:])))


def _leave(dealer: Dealer, player: str) -> None:
    match = dealer.match
    seat = _seat_of(match, player)
    _check_not_over(match)
    if match.seats[seat].left:
        raise Refusal("already_left", "You have already left this match.")
    if match.seats[seat].cashed_out:
        raise Refusal("already_left", "You are already out of this match: you missed a reveal.")
    if match.status == OPEN and player == match.host:
        dealer.cancel(c.HOST_LEFT)
        return
    if match.status == OPEN:
        dealer.cash_out(seat)
    dealer.record(e.PlayerLeft(seat, player))
    if match.turn and match.turn.action == READY:
        dealer.cancel(c.NOT_READY)


def _decline(dealer: Dealer, player: str) -> None:
    match = dealer.match
    _check_not_over(match)
    _check_not_started(match)
    if player not in match.awaited_guests():
        raise Forbidden("not_invited", "You have no invitation to this match to decline.")
    if match.options.tournament:
        raise Refusal(
            "in_tournament", "A tournament's match cannot be declined. Sit down, or stay away."
        )
    dealer.record(e.SeatDeclined(player))
    _start_if_due(dealer)


def _cancel_for_operator(dealer: Dealer, cancel: c.Cancel) -> None:
    match = dealer.match
    _check_not_over(match)
    if cancel.reason == c.BY_OPERATOR:
        _check_not_started(match)
        if match.options.tournament:
            raise Refusal(
                "in_tournament",
                "A tournament's match cannot be cancelled alone. Cancel the tournament instead.",
            )
    elif not (
        match.options.tournament and cancel.reason in (c.TOURNAMENT_CANCELLED, c.ENTRANT_SUSPENDED)
    ):
        raise Refusal("no_move", "An operator cannot cancel this match for that reason.")
    dealer.record(e.MatchCancellationOrdered(cancel.reason, cancel.memo))
    dealer.cancel(cancel.reason)


def _time_out(dealer: Dealer) -> None:
    match = dealer.match
    deadline, turn = match.deadline_micros, match.turn
    if deadline is None or to_micros(dealer.metadata.time) < deadline:
        raise Refusal("not_due", "No deadline has passed.")
    if turn and turn.action == READY:
        dealer.cancel(c.NOT_READY)
    elif turn:
        dealer.take_turn(turn)
    elif not match.options.tournament:
        dealer.cancel(c.EXPIRED)
    elif match.game.forgives_absence:
        _start_without_absent_entrants(dealer)
    else:
        dealer.cancel(pairing.NO_SHOW)


def _start_without_absent_entrants(dealer: Dealer) -> None:
    match = dealer.match
    absent = dict(enumerate(match.awaited_guests(), len(match.seats)))
    for seat, player in absent.items():
        dealer.record(e.PlayerSeated(seat, player, match.options.buy_in, "", bot=False))
    dealer.start(tuple(seat.seed for seat in dealer.match.seats), absent)


def _abandon(dealer: Dealer, reason: str) -> None:
    _check_not_over(dealer.match)
    if reason not in c.REASONS_TO_ABANDON:
        raise Refusal("no_move", "The system cannot cancel a match for that reason.")
    dealer.cancel(reason)


def _seat_of(match: Match, player: str) -> int:
    seat = match.seat_of(player)
    if seat is None or match.seats[seat].bot:
        raise Forbidden("not_your_seat", "You have no seat in this match.")
    return seat


def _current_turn(match: Match, round: int | None) -> Turn:
    """Returns the turn. Refuses if the match is not in play, or is not in the expected round."""
    if round is not None and round < match.round + match.is_over:
        raise Refusal("round_over", f"Round {round} has ended.")
    _check_not_over(match)
    turn = match.turn
    if turn is None:
        raise Refusal("not_started", "The match has not started: the host must start it.")
    if round is not None and round > match.round:
        raise Refusal("wrong_round", f"This is round {match.round}; {round} has not begun.")
    return turn


def _check_not_over(match: Match) -> None:
    if match.is_over:
        raise Refusal("match_over", f"The match is {match.status}.")


def _check_not_started(match: Match) -> None:
    if match.status != OPEN:
        raise Refusal("already_started", "The match has already started.")


def validate_seed(seed: str) -> str:
    if not re.fullmatch(SEED_PATTERN, seed):
        raise Invalid("seed", "Must be at most 64 of the characters A-Z, a-z, 0-9, _ and -.")
    return seed
