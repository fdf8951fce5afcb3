"""The evidence on a sealed seat's key: whether it is that of the player's earlier matches."""

from collections import Counter
from typing import NamedTuple

from api.http.routing import Call
from api.schemas.serializers import Json
from ceelo_es import limits
from ceelo_es.application.replay import Replay
from ceelo_es.domain.match import sealed
from ceelo_es.domain.match.events import SeatSealed
from ceelo_es.domain.times import to_micros, to_the_second
from projections import seat_keys


class Sealing(NamedTuple):
    player: str
    key: str
    time: str


def sealings(replay: Replay) -> dict[str, Sealing]:
    """The last of each player, which is the one that they played under."""
    found: dict[str, Sealing] = {}
    if sealed.is_sealed(replay.latest):
        for after, event, _ in replay.steps(None, 0):
            if type(event.data) is SeatSealed:
                player = after.seats[event.data.seat].player
                found[player] = Sealing(player, event.data.key, event.time)
    return found


def compared(call: Call, sealing: Sealing, token_changes: list[Json]) -> Json:
    """Later matches do not count, or whoever took the token could make their own key the usual."""
    player, key, time = sealing
    before = to_micros(min([time, *(change["time"] for change in token_changes)]))
    with call.services.projections.view(seat_keys.SEAT_KEYS) as view:
        others = Counter(seat_keys.latest_before(view, player, before, limits.EVIDENCE_ROWS))
    same = others.pop(key, 0)
    usual = same > max(others.values(), default=0) if same or others else None
    counts = {"same_key": same, "other_keys": others.total(), "usual": usual}
    return {"player": player, "key": key, "sealed": time, **counts}


def lines(name: str, row: Json, token_changes: list[Json]) -> list[str]:
    said = []
    if any(change["time"] <= row["sealed"] for change in token_changes):
        said.append(
            f"The seat was sealed AFTER a replacement, at {to_the_second(row['sealed'])}, so "
            "whoever held the new token chose its key."
        )
    elif token_changes:
        said.append("The seat was sealed before that: the new token could roll or leave, not bet.")
    if row["usual"] is None:
        return [*said, f"{name} has no earlier sealed match, so nothing ties this key to them."]
    verdict = "is their usual one" if row["usual"] else "IS NOT THEIR USUAL ONE"
    return [
        *said,
        f"The key of {name} {verdict}. Their earlier sealed matches: {row['same_key']} with this "
        f"key, and {row['other_keys']} with another.",
    ]
