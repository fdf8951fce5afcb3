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


def interleaved(repeats, *measures):
    """The median of each measure, taken in turns so that they share the machine's moods."""
    turns = [[measure() for measure in measures] for _ in range(repeats)]
    return [median(column) for column in zip(*turns, strict=True)]


def report(measure, figures, value=None, target=None, unit="×"):
    result = "" if value is None else f"{value:.2f}{unit}"
    if target:
        sign, bound = target.split()
        target = f"{target}{unit}"
        if not _HOLDS[sign](value, float(bound)):
            missed.append(measure)
            target += " MISSED"
    print(f"| {measure} | {figures} | {result} | {target or ''} |", flush=True)


@contextmanager
def serving(location, *flags, command=CEELO):
    server = Server(location, *flags, command=command)
    try:
        yield server.run()
        server.stop()
    finally:
        server.kill()
