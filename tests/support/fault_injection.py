"""Runs `ceelo` with a fault injected into its process."""

import sys


def planted(program):
    """Returns the command line that runs `program`, and then `ceelo`."""
    return [sys.executable, "-P", "-c", f"{program}\nfrom api.cli import main\nmain()"]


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
