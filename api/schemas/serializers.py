"""Builds the replies of `structs.py` from domain objects. `msgspec.json.encode` takes each one."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import UNSET, Raw, UnsetType
from msgspec.structs import asdict

from api.schemas import structs
from ceelo_es.application.reader import Reader
from ceelo_es.application.replay import Replay, ReplayStep
from ceelo_es.domain.catalog import APPLY_ERRORS
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.games.table import ROLL, DiceRolled
from ceelo_es.domain.match import narration, sealed
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.times import from_micros
from ceelo_es.proof import signers

Json = dict[str, Any]

_encode = msgspec.json.Encoder().encode


def state(match: Match, names: Mapping[str, str]) -> structs.Match:
    """Serializes a match. `names` has the name of each seated player, by id."""
    figures, roll = match.game.figures(match), match.last_roll
    reply = structs.Match(
        id=match.id,
        rules=match.rules,
        revision=match.revision,
        status=match.status,
        version=match.version,
        options=asdict(match.options),
        created=match.created,
        ended=match.ended,
        commitment=match.commitment,
        rematch_of=match.rematch_of,
        round=match.round,
        first=match.first,
        banker=figures.banker,
        point=figures.point,
        bank=figures.bank,
        pot=figures.pot,
        out=match.seats_out(),
        last_roll=structs.Throw(roll.seat, roll.dice, roll.result, roll.bust) if roll else None,
        side_bets=[
            structs.OpenSideBet(bet.bet, bet.player, bet.seat, bet.on, bet.amount, bet.odds)
            for bet in match.side_bets
        ],
        turn=_turn(match),
        seats=[
            structs.Seat(
                seat=number,
                player=seat.player,
                name=names[seat.player],
                bot=seat.bot,
                left=seat.left,
                cashed_out=seat.cashed_out,
                buy_in=seat.buy_in,
                stack=seat.stack,
                bet=seat.bet,
                score=seat.score,
                dice=match.dice[number],
            )
            for number, seat in enumerate(match.seats)
        ],
        winners=match.winners,
        free_seats=match.free_seats(),
        awaited=match.awaited_guests(),
    )
    if sealed.is_sealed(match):
        _add_sealed_fields(reply, match)
    return reply


def states(reader: Reader, matches: Sequence[Match]) -> list[structs.Match]:
    """Serializes several matches, with one lookup for all their players' names."""
    names = reader.names(player for match in matches for player in match.people())
    return [state(match, names) for match in matches]


def _turn(match: Match) -> structs.Turn | None:
    turn = match.turn
    if turn is None:
        return None
    deadline = from_micros(match.deadline_micros or 0)
    try:
        prompt = narration.prompt(match, turn)
    except APPLY_ERRORS:  # A replay must show even the impossible state of a forged match.
        prompt = ""
    return structs.Turn(
        turn.seat, turn.action, turn.min_amount, turn.max_amount, deadline, prompt, _idle(match)
    )


def _idle(match: Match) -> list[structs.IdleSeat] | UnsetType:
    try:
        reasons = narration.idle_seats(match)
    except APPLY_ERRORS:  # The state of a forged match may be impossible to describe.
        return UNSET
    return [structs.IdleSeat(seat, reason) for seat, reason in reasons.items()] or UNSET


def _add_sealed_fields(reply: structs.Match, match: Match) -> None:
    reply.forfeited = match.forfeited
    reply.digest = sealed.digest_of(match)
    for number, sitting in enumerate(sealed.sittings_of(match)):
        seat = reply.seats[number]
        seat.key = sitting.key if sitting else None
        seat.chain = sitting.chain if sitting else None
        seat.seed = sealed.seed_at(match, number)


def event(event: AnyEvent) -> structs.Event:
    return structs.Event(*_event_fields(event))


def _event_fields(event: AnyEvent) -> tuple[str, int, str, str, str, str, Any]:
    """Returns the fields of `structs.Event` in order, for that class and its subclasses."""
    return (
        event.stream,
        event.version,
        event.type,
        event.time,
        event.command,
        event.actor,
        event.data,
    )


def frame(
    event: AnyEvent, says: str, match_after: Match, names: Mapping[str, str], ends_command: bool
) -> structs.Frame:
    """Serializes one event of a match's stream. Only a command's last event has the full state."""
    return structs.Frame(
        *_event_fields(event),
        says=says,
        scene=_scene(match_after) if match_after.round else UNSET,
        match=state(match_after, names) if ends_command else UNSET,
    )


def frames(items: Sequence[structs.Frame | Raw]) -> structs.Frames:
    return structs.Frames(items)


def _scene(match: Match) -> structs.Scene:
    figures = match.game.figures(match)
    return structs.Scene(
        round=match.round,
        first=match.first,
        banker=figures.banker,
        point=figures.point,
        bank=figures.bank,
        pot=figures.pot,
        out=match.seats_out(),
        forfeited=match.forfeited if sealed.is_sealed(match) else UNSET,
        idle=_idle(match),
        seats=[
            structs.SceneSeat(
                seat.stack, seat.bet, seat.score, match.dice[number], match.cash_of(number)
            )
            for number, seat in enumerate(match.seats)
        ],
    )


def feed_item(position: int, event: AnyEvent, says: str) -> structs.FeedItem:
    return structs.FeedItem(position, structs.FeedEvent(*_event_fields(event)), says)


def turn_began(item: structs.FeedItem, match: Match, says: str) -> structs.TurnBegan:
    """`match` is the state just after the item's event. It must have a turn."""
    turn = _turn(match)
    assert turn
    player, last = match.seats[turn.seat].player, item.event.data
    is_rethrow = isinstance(last, DiceRolled) and (last.seat, ROLL) == (turn.seat, turn.action)
    return structs.TurnBegan(
        item.position, item.event, says, match.id, player, turn.action, turn.deadline, is_rethrow
    )


def feed_page(
    items: Sequence[structs.FeedItem | Raw],
    matches: Mapping[str, structs.Match | Raw],
    after: int,
    log: str,
) -> structs.FeedPage:
    return structs.FeedPage(items, matches, after, log)


def replayed(replay: Replay, version: int | None, round: int | None) -> Json:
    """Returns the value that `replies.Replay` dumps."""
    (match,) = states(replay.reader, [replay.at(version)])
    return {"match": match, **verdict(replay, replay.steps(version, round), deadlines={})}


def verdict(
    replay: Replay, steps: Sequence[ReplayStep], deadlines: Mapping[int, str | None]
) -> Json:
    """Returns the value that `replies.Verdict` dumps.

    `deadlines` has the missed deadline of each step that the clock took, by version.
    """
    reply: Json = {
        "steps": [_encoded_step(step, deadlines) for step in steps],
        "verified": not replay.findings,
        "unchecked_throws": replay.unchecked_throws,
        "findings": replay.findings,
        "caveats": [f"{caveat}." for caveat in replay.caveats],
    }
    if sealed.is_sealed(replay.latest):
        reply["seals"] = signers.of(replay.latest)
    return reply


def _encoded_step(step: ReplayStep, deadlines: Mapping[int, str | None]) -> Raw:
    """Encodes a step immediately, because a long match's steps take less memory as bytes."""
    match_after, step_event, says = step
    reply = structs.Step(
        event=event(step_event),
        says=says,
        round=match_after.round,
        cash=[match_after.cash_of(seat) for seat in range(len(match_after.seats))],
        deadline=deadlines.get(step_event.version, UNSET),
        key=sealed.signing_key_of(match_after, step_event) or UNSET,
    )
    return Raw(_encode(reply))
