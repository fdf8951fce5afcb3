"""The real `ceelo serve`, in a process group of its own."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from ceelo_es import system
from tests.support import seeding
from tests.support.client import HttpApi
from tests.support.tools import environment_of, eventually, flags_of, free_port, is_listened_on

CEELO = [str(Path(sys.executable).with_name("ceelo"))]
_SEEDED = [sys.executable, "-P", seeding.__file__]


class Server(HttpApi):
    def __init__(self, location, *flags, command=None, rate_limit=0, **popen):
        """Unless a `command` stands for `ceelo`, each launch is seeded from the test's seed."""
        super().__init__(location, free_port())
        self.log = location.data.parent / f"server-{self.port}.log"
        limits = ["--port", str(self.port), "--rate-limit", str(rate_limit)]
        self.command = command
        self.arguments = ["serve", *flags_of(location), *limits, *flags]
        self.popen = popen
        self.process = None

    def launch(self):
        command = self.command or [*_SEEDED, system.random_bytes(16).hex()]
        environment = self.popen.get("env", os.environ) | environment_of(self.location)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*command, *self.arguments],
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self.popen | {"env": environment},
            )

    def run(self):
        self.launch()
        eventually(lambda: self.healthy() or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def healthy(self):
        with contextlib.suppress(OSError):
            return self.get("/healthz").status == 200

    def kill(self):
        """kill -9, of the workers too."""
        if self.process and self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            eventually(lambda: not is_listened_on(self.port))

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def pids(self):
        """Returns the main process's id, and then those of any workers, oldest first."""
        children = psutil.Process(self.process.pid).children()
        workers = [it for it in children if "--multiprocessing-fork" in _command_line(it)]
        return [
            self.process.pid,
            *(it.pid for it in sorted(workers, key=psutil.Process.create_time)),
        ]

    def megabytes(self):
        """The resident memory of all its processes, shared pages counted in each."""
        return sum(psutil.Process(pid).memory_info().rss for pid in self.pids()) / 2**20

    def peak_megabytes(self):
        """Like `megabytes`, with each process at the most that it has held. Linux keeps that."""
        status = (Path(f"/proc/{pid}/status").read_text() for pid in self.pids())
        return sum(int(re.search(r"VmHWM:\s*(\d+)", text)[1]) / 1024 for text in status)


def _command_line(process):
    with contextlib.suppress(psutil.Error):
        return process.cmdline()
    return []
