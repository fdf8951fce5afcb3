"""The evidence on a sealed seat's key: whether the player used it in earlier matches."""

from collections import Counter
from typing import NamedTuple

from ceelo_es import limits
from ceelo_es.application.replay import Replay
from ceelo_es.domain.match import sealed
from ceelo_es.domain.match.events import SeatSealed
from ceelo_es.domain.times import to_micros, to_the_second
from projections.queries import Record
from projections.reports.evidence.context import EvidenceContext
from projections.seat_keys import SEAT_KEYS, latest_before


class Sealing(NamedTuple):
    player: str
    key: str
    time: str


def sealings(replay: Replay) -> dict[str, Sealing]:
    """Returns each player's last sealing in the match, which is the one that they played under."""
    by_player: dict[str, Sealing] = {}
    if sealed.is_sealed(replay.latest):
        for after, event, _ in replay.steps(None, 0):
            if type(event.data) is SeatSealed:
                player = after.seats[event.data.seat].player
                by_player[player] = Sealing(player, event.data.key, event.time)
    return by_player


def compare_with_earlier(
    context: EvidenceContext, sealing: Sealing, token_changes: list[Record]
) -> Record:
    """Compares the seat's key with those that the player used before.

    Matches after the sealing or after a token change do not count. Otherwise a thief with the token
    could play until their own key became the usual one.
    """
    player, key, time = sealing
    before = to_micros(min([time, *(change["time"] for change in token_changes)]))
    with context.projections.view(SEAT_KEYS) as view:
        others = Counter(latest_before(view, player, before, limits.EVIDENCE_ROWS))
    same = others.pop(key, 0)
    usual = same > max(others.values(), default=0) if same or others else None
    counts = {"same_key": same, "other_keys": others.total(), "usual": usual}
    return {"player": player, "key": key, "sealed": time, **counts}


def describe(name: str, comparison: Record, token_changes: list[Record]) -> list[str]:
    """Puts the result of `compare_with_earlier` into sentences."""
    lines = []
    sealed_at = comparison["sealed"]
    if any(change["time"] <= sealed_at for change in token_changes):
        lines.append(
            f"The seat was sealed AFTER a token replacement, at {to_the_second(sealed_at)}, so "
            "whoever had the new token chose the seat's key."
        )
    elif token_changes:
        lines.append(
            "The seat was sealed before the replacement, so the new token could roll or leave, "
            "but could not bet."
        )
    if comparison["usual"] is None:
        return [*lines, f"{name} has no earlier sealed match, so nothing ties this key to them."]
    verdict = "is their usual one" if comparison["usual"] else "IS NOT THEIR USUAL ONE"
    return [
        *lines,
        f"The key of {name} {verdict}. Their earlier sealed matches: {comparison['same_key']} "
        f"with this key, and {comparison['other_keys']} with another.",
    ]
