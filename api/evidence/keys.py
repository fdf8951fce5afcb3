"""The evidence on a sealed seat's key: whether it is that of the player's other sealed matches."""

from collections.abc import Container
from typing import NamedTuple

from api.http.routing import Call
from api.showing import Json
from ceelo_es.cash.own_words import all_quoted
from ceelo_es.match.state import Match
from ceelo_es.proof import signers
from projections import seat_keys


class Keys(NamedTuple):
    rows: list[Json]
    lines: list[str]


def of(call: Call, match: Match, players: Container[str]) -> Keys:
    """Of a match that has started."""
    seated = [it for it in signers.of(match) if it.player in players]
    rows = [_compared(call, it.player, it.key) for it in seated]
    names = all_quoted(call.wiring.service.names(it.player for it in seated)) if seated else {}
    return Keys(rows, [_line(names[row["player"]], row) for row in rows])


def _compared(call: Call, player: str, key: str) -> Json:
    with call.wiring.followers.view(seat_keys.SEAT_KEYS) as view:
        with_this_match, others, most = seat_keys.uses(view, player, key)
    same = with_this_match - 1
    usual = same > most if same or others else None
    return {"player": player, "key": key, "same_key": same, "other_keys": others, "usual": usual}


def _line(name: str, row: Json) -> str:
    if row["usual"] is None:
        return f"{name} has played no other sealed match, so nothing ties this key to them."
    verdict = "is their usual one" if row["usual"] else "IS NOT THEIR USUAL ONE"
    return (
        f"The key of {name} {verdict}. Their other sealed matches: {row['same_key']} with this "
        f"key, and {row['other_keys']} with another."
    )
