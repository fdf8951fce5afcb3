"""The hot replies, made by hand for speed, and the joining of names onto rows.

`schemas/replies.py` defines these too, and the tests hold each to its schema at every depth.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import asdict

from ceelo_es.application.reader import Reader
from ceelo_es.application.replay import Replay, ReplayStep
from ceelo_es.domain.events import AnyEvent
from ceelo_es.domain.match import sealed
from ceelo_es.domain.match.state import Match
from ceelo_es.domain.times import from_micros
from ceelo_es.proof import signers

Json = dict[str, Any]

_encode = msgspec.json.Encoder().encode


def state(match: Match, names: Mapping[str, str]) -> Json:
    turn = match.turn
    shown: Json = {
        "id": match.id,
        "rules": match.rules,
        "status": match.status,
        "version": match.version,
        "options": asdict(match.options),
        "created": match.created,
        "ended": match.ended,
        "commitment": match.commitment,
        "rematch_of": match.rematch_of,
        **_round(match),
        "last_roll": match.last_roll,
        "side_bets": match.side_bets,
        "turn": turn
        and {
            "seat": turn.seat,
            "action": turn.action,
            "min": turn.min_amount,
            "max": turn.max_amount,
            "deadline": from_micros(match.deadline_micros or 0),
        },
        "seats": [
            {
                "seat": number,
                "player": seat.player,
                "name": names[seat.player],
                "bot": seat.bot,
                "left": seat.left,
                "cashed_out": seat.cashed_out,
                "buy_in": seat.buy_in,
                "stack": seat.stack,
                "bet": seat.bet,
                "score": seat.score,
                "dice": match.dice[number],
            }
            for number, seat in enumerate(match.seats)
        ],
        "winners": match.winners,
        "free_seats": match.free_seats(),
        "awaited": match.awaited_guests(),
    }
    if sealed.is_sealed(match):
        _add_seals(shown, match)
    return shown


def _add_seals(shown: Json, match: Match) -> None:
    shown["digest"] = sealed.digest_of(match)
    for number, sitting in enumerate(sealed.sittings_of(match)):
        key, chain = (sitting.key, sitting.chain) if sitting else (None, None)
        shown["seats"][number] |= {
            "key": key,
            "chain": chain,
            "seed": sealed.seed_at(match, number),
        }


def scene(match: Match) -> Json:
    """What a table needs to show one moment of a command."""
    return {
        **_round(match),
        "seats": [
            {
                "stack": seat.stack,
                "bet": seat.bet,
                "score": seat.score,
                "dice": match.dice[number],
                "cash": match.cash_of(number),
            }
            for number, seat in enumerate(match.seats)
        ],
    }


def _round(match: Match) -> Json:
    figures = match.game.figures(match)
    shown: Json = {
        "round": match.round,
        "first": match.first,
        "banker": figures.banker,
        "point": figures.point,
        "bank": figures.bank,
        "pot": figures.pot,
        "out": match.game.seats_out(match),
    }
    if sealed.is_sealed(match):
        shown["forfeited"] = match.forfeited
    return shown


def states(reader: Reader, matches: Sequence[Match]) -> list[Json]:
    names = reader.names(player for match in matches for player in match.people())
    return [state(match, names) for match in matches]


def event(it: AnyEvent) -> Json:
    return {
        "stream": it.stream,
        "version": it.version,
        "type": it.type,
        "time": it.time,
        "command": it.command,
        "actor": it.actor,
        "data": it.data,
    }


def verdict(
    replay: Replay, told: Sequence[ReplayStep], added: Mapping[int, Json] | None = None
) -> Json:
    """`added` has more fields for some steps, by version."""
    shown: Json = {
        "steps": [_step(*it, added.get(it[1].version, {}) if added else {}) for it in told],
        "verified": not replay.findings,
        "unchecked_throws": replay.unchecked_throws,
        "findings": replay.findings,
    }
    if sealed.is_sealed(replay.latest):
        shown["seals"] = signers.of(replay.latest)
    return shown


def _step(after: Match, it: AnyEvent, says: str, added: Json) -> msgspec.Raw:
    """As bytes at once, since a long match's steps take four times the memory as objects."""
    cash = [after.cash_of(seat) for seat in range(len(after.seats))]
    if key := sealed.signing_key_of(after, it):
        added = {**added, "key": key}
    return msgspec.Raw(
        _encode({"event": event(it), "says": says, "round": after.round, "cash": cash, **added})
    )


def replayed(replay: Replay, version: int | None, round: int | None) -> Json:
    (match,) = states(replay.reader, [replay.at(version)])
    return {"match": match, **verdict(replay, replay.steps(version, round))}
