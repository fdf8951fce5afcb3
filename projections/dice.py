"""Every throw, and whether the throws of a period look like fair dice."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from ceelo_es.domain.games import odds, rolls
from ceelo_es.domain.games.table import DiceRolled
from ceelo_es.store.database import Database
from projections.engine.batch import Batch
from projections.engine.projection import Projection, SqlTable
from projections.engine.view import View
from projections.queries import (
    Filters,
    equal,
    period,
)

_TABLE = SqlTable("throws", "position INTEGER, player TEXT, dice INTEGER", "position")
_LEAST_EXPECTED = 5  # in every cell, for the chi-square law to hold
_SUSPICIOUS_BELOW = 0.001


def _project(db: Database, batch: Batch) -> None:
    rows = [
        (
            it.position,
            it.match.seats[it.event.data.seat].player,
            rolls.NUMBER_OF[it.event.data.dice],
        )
        for it in batch.of(DiceRolled)
        if it.match
    ]
    db.insert("throws", rows)


DICE = Projection("dice", [_TABLE], _project)


def report(view: View, filters: Filters) -> dict[str, Any]:
    where = [("position >= ? AND position < ?", period(view, filters)), *equal(filters, "player")]
    counted = view.db.rows(
        f"SELECT dice, COUNT(*) FROM throws WHERE {' AND '.join(sql for sql, _ in where)} "
        "GROUP BY dice",
        [value for _, values in where for value in values],
    )
    return judge({rolls.THROWS[number]: count for number, count in counted})


def judge(thrown: Mapping[rolls.Dice, int]) -> dict[str, Any]:
    faces: Counter[object] = Counter()
    results: Counter[object] = Counter()
    for dice, count in thrown.items():
        results[rolls.RESULT_OF[dice]] += count
        for face in dice:
            faces[face] += count
    tests = {
        "faces": _test("face", faces, dict.fromkeys(range(1, 7), 1)),
        "results": _test("result", results, {name: odds.WAYS[name] for name in rolls.RESULTS}),
    }
    throws, p_values = results.total(), [test["p_value"] for test in tests.values()]
    if any(p is not None and p < _SUSPICIOUS_BELOW for p in p_values):
        verdict, says = "suspicious", "Fair dice stray this far less than once in a thousand times."
    elif None in p_values:
        least = _LEAST_EXPECTED * len(rolls.THROWS) // min(odds.WAYS.values())
        verdict, says = "too_few", f"Too few throws to judge: {throws}, and it takes {least}."
    else:
        verdict, says = "fair", "These throws are within what fair dice give."
    return {"throws": throws, **tests, "verdict": verdict, "says": says}


def _test(name: str, seen: Counter[object], ways: Mapping[Any, int]) -> dict[str, Any]:
    expected = {cell: seen.total() * share / sum(ways.values()) for cell, share in ways.items()}
    counts = [
        {name: cell, "count": seen[cell], "expected": round(due, 2)}
        for cell, due in expected.items()
    ]
    if min(expected.values()) < _LEAST_EXPECTED:
        return {"counts": counts, "chi_square": None, "p_value": None}
    statistic = sum((seen[cell] - due) ** 2 / due for cell, due in expected.items())
    return {
        "counts": counts,
        "chi_square": round(statistic, 4),
        "p_value": chi_square_tail(statistic, len(ways) - 1),
    }


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The chance of a value this large or larger. For whole degrees it is a finite series."""
    half, odd = statistic / 2, freedom % 2
    powers = (step + odd / 2 for step in range(freedom // 2))
    series = sum(half**power / math.gamma(power + 1) for power in powers)
    return min(1.0, odd * math.erfc(math.sqrt(half)) + math.exp(-half) * series)
