"""Chi-square tests of whether a sample of throws looks like fair dice."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from ceelo_es.domain.games import odds, rolls

# The chi-square approximation holds only if every cell expects at least this many observations.
_MIN_EXPECTED = 5
_SIGNIFICANCE_LEVEL = 0.001


def judge(thrown: Mapping[rolls.Dice, int]) -> dict[str, Any]:
    """Tests the faces and the results of the throws, given how often each throw came up."""
    faces: Counter[object] = Counter()
    results: Counter[object] = Counter()
    for dice, count in thrown.items():
        results[rolls.RESULT_OF[dice]] += count
        for face in dice:
            faces[face] += count
    ways_by_result = {name: odds.WAYS[name] for name in rolls.RESULTS}
    tests = {
        "faces": _goodness_of_fit("face", faces, dict.fromkeys(range(1, 7), 1)),
        "results": _goodness_of_fit("result", results, ways_by_result),
    }
    throws, p_values = results.total(), [test["p_value"] for test in tests.values()]
    if any(p is not None and p < _SIGNIFICANCE_LEVEL for p in p_values):
        verdict = "suspicious"
        says = "Fair dice would give counts this uneven in under 1 of 1,000 tests."
    elif None in p_values:
        needed = _MIN_EXPECTED * len(rolls.THROWS) // min(odds.WAYS.values())
        verdict = "too_few"
        says = f"Too few throws to judge: the test needs {needed:,}, and has {throws:,}."
    else:
        verdict, says = "fair", "These throws are consistent with fair dice."
    return {"throws": throws, **tests, "verdict": verdict, "says": says}


def _goodness_of_fit(
    label: str, observed: Counter[object], weights: Mapping[Any, int]
) -> dict[str, Any]:
    total_weight = sum(weights.values())
    expected = {cell: observed.total() * weight / total_weight for cell, weight in weights.items()}
    counts = [
        {label: cell, "count": observed[cell], "expected": round(mean, 2)}
        for cell, mean in expected.items()
    ]
    if min(expected.values()) < _MIN_EXPECTED:
        return {"counts": counts, "chi_square": None, "p_value": None}
    statistic = sum((observed[cell] - mean) ** 2 / mean for cell, mean in expected.items())
    return {
        "counts": counts,
        "chi_square": round(statistic, 4),
        "p_value": chi_square_tail(statistic, len(weights) - 1),
    }


def chi_square_tail(statistic: float, degrees_of_freedom: int) -> float:
    """Returns the probability of a statistic that is this large or larger.

    For a whole number of degrees of freedom, that probability is a finite series.
    """
    half, odd = statistic / 2, degrees_of_freedom % 2
    powers = (step + odd / 2 for step in range(degrees_of_freedom // 2))
    series = sum(half**power / math.gamma(power + 1) for power in powers)
    return min(1.0, odd * math.erfc(math.sqrt(half)) + math.exp(-half) * series)
