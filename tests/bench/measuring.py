"""Timing side by side, and printing against a target."""

import operator
import time
from contextlib import contextmanager
from statistics import median

from tests.support.server import CEELO, Server

_HOLDS = {"≥": operator.ge, "≤": operator.le, "<": operator.lt}
missed = []


def seconds_of(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def p99_ms(seconds):
    return sorted(seconds)[int(len(seconds) * 0.99)] * 1000


def interleaved(repeats, *measures):
    """The median of each measure, taken in turns so that they share the machine's moods."""
    turns = [[measure() for measure in measures] for _ in range(repeats)]
    return [median(column) for column in zip(*turns, strict=True)]


def paired(repeats, ours, theirs):
    """Two rates, as figures, and the median of their ratio in each of many short turns."""
    turns = []
    for turn in range(repeats):
        rates = {measure: measure() for measure in (ours, theirs)[:: 1 if turn % 2 else -1]}
        turns.append((rates[ours], rates[theirs], rates[ours] / rates[theirs]))
    one, other, ratio = map(median, zip(*turns, strict=True))
    return f"{one:,.0f} / {other:,.0f}", ratio


def report(measure, figures, value=None, target=None, unit="×", the_rest_holds=True):
    result = "" if value is None else f"{value:.2f}{unit}"
    if target:
        sign, bound = target.split()
        target = f"{target}{unit}"
        if not (the_rest_holds and _HOLDS[sign](value, float(bound))):
            missed.append(measure)
            target += " MISSED"
    print(f"| {measure} | {figures} | {result} | {target or ''} |", flush=True)


@contextmanager
def serving(location, *flags, command=CEELO, rate_limit=0):
    server = Server(location, *flags, command=command, rate_limit=rate_limit)
    try:
        yield server.run()
        server.stop()
    finally:
        server.kill()
