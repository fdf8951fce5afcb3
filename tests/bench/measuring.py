"""Times things side by side, and reports each result against its target."""

import operator
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from statistics import median

from tests.support.server import CEELO, Server
from tests.support.tools import environment_of, flags_of

_HOLDS = {"≥": operator.ge, "≤": operator.le, "<": operator.lt}
# Linux counts the memory of a process's parent into its peak, so a small parent starts it.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
missed = []


def seconds_of(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def peak_megabytes(*arguments, at=None):
    """Returns the peak memory of one run of `ceelo`, on the store at the location `at`."""
    flags, variables = (flags_of(at), environment_of(at)) if at else ([], {})
    command = [sys.executable, "-c", _PEAK, *CEELO, *arguments, *flags]
    return int(subprocess.check_output(command, env=os.environ | variables)) / 1024


def p99_ms(seconds):
    return sorted(seconds)[int(len(seconds) * 0.99)] * 1000


def interleaved(repeats, *measures):
    """Returns each measure's median. They alternate, so the machine's noise affects all alike."""
    turns = [[measure() for measure in measures] for _ in range(repeats)]
    return [median(column) for column in zip(*turns, strict=True)]


def paired(repeats, ours, theirs):
    """Alternates two measures. Returns their medians as text, and the median of their ratios."""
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


def compare(measure, pair, target, unit="ms"):
    """Reports the second of a pair against the first."""
    scale = 1000 if unit == "ms" else 1
    figures = f"{pair[1] * scale:,.1f} / {pair[0] * scale:,.1f} {unit}"
    report(measure, figures, pair[1] / pair[0], target)


class _Server(Server):
    def staff(self, role, name):
        """A store is served many times, and no two of its operators may share a name."""
        return super().staff(role, f"{name} {secrets.token_hex(4)}")


@contextmanager
def serving(location, *flags, command=CEELO, rate_limit=0):
    server = _Server(location, *flags, command=command, rate_limit=rate_limit)
    try:
        yield server.run()
        server.stop()
    finally:
        server.kill()
