"""Runs `ceelo` with a fault injected into its process."""

import itertools
import os
import sys
from contextlib import contextmanager

import pytest


def planted(program):
    """Returns the command line that runs `program`, and then `ceelo`."""
    return [sys.executable, "-P", "-c", f"{program}\nfrom api.cli import main\nmain()"]


class Killed(BaseException):
    """Stands for `kill -9`, so nothing in the product may catch it."""


@contextmanager
def killed_at_write(countdown, *other_writes):
    """Lets `countdown` syncs and renames pass, and raises Killed in place of the next one.

    Each of `other_writes` is an object and the name of a function of it, which counts too.
    """
    steps = itertools.count()

    def dying(real):
        def step(*arguments):
            if next(steps) == countdown:
                raise Killed
            return real(*arguments)

        return step

    with pytest.MonkeyPatch.context() as patches:
        for owner, name in ((os, "fsync"), (os, "replace"), *other_writes):
            patches.setattr(owner, name, dying(getattr(owner, name)))
        yield


class WallClock:
    """Shifts a real server's wall clock, which freezegun cannot do, but not its monotonic one."""

    def __init__(self, folder):
        self._file = folder / "wall-clock"
        self.set_ahead(0)
        self.command = planted(f"""
from ceelo_es import system
true = system.now_micros
def wrong():
    with open({str(self._file)!r}) as ahead:
        return true() + int(ahead.read()) * 10**6
system.now_micros = wrong""")

    def set_ahead(self, seconds):
        draft = self._file.with_suffix(".new")
        draft.write_text(str(seconds))
        draft.replace(self._file)
