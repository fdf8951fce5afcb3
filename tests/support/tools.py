"""Helpers that find and run programs, choose ports, and wait for other processes."""

import contextlib
import io
import os
import random
import resource
import shutil
import socket
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import psutil
import pytest

from api.cli import main
from ceelo_es.application.callers import Caller
from ceelo_es.store.location import Location

ROOT = Path(__file__).parents[2]
# This caller needs no token. Its name is that of `Api.operator`.
AN_OPERATOR = Caller("olu", "operator", "staff:Olu")
PACKAGES = ("api", "projections", "ceelo_es")


def missing(what):
    """Skips the test, or fails it if REQUIRE_TOOLS is set, as it is in `.ci/run`."""
    if os.environ.get("REQUIRE_TOOLS"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


def need(*names):
    """Returns the path of the first of these programs that is installed."""
    return next(filter(None, map(shutil.which, names)), None) or missing(names[0])


def in_long_suite(*values):
    """Returns these values of a test's parameter, marked to run only in the long suite."""
    return [pytest.param(value, marks=pytest.mark.long) for value in values]


def fast_temporary_folder():
    """Returns a folder in memory if the machine has a usable one, or else the usual folder.

    Stores sync every commit to disk, which costs nothing in memory. Containers often have a
    /dev/shm that is too small for the tests, or in which no program may run.
    """
    if os.access("/dev/shm", os.W_OK):
        memory = os.statvfs("/dev/shm")
        if memory.f_blocks * memory.f_frsize >= 3 * 2**30 and not memory.f_flag & os.ST_NOEXEC:
            return "/dev/shm"
    return tempfile.gettempdir()


def _ports_of_this_worker():
    """Each of pytest's workers has ports of its own, below the ephemeral range."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    ports = range(11_000 + worker % 32, 32_000, 32)
    return random.sample(ports, len(ports))  # Another run of the tests picks another order.


_PORTS = _ports_of_this_worker()


def free_port():
    """Returns a port that stays free while a server starts, which an ephemeral one may not."""
    for _ in range(len(_PORTS)):
        _PORTS.append(port := _PORTS.pop(0))
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


def is_listened_on(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def allow_many_connections():
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, 20_000), hard_limit))


def eventually(check, seconds=30):
    """Polls until `check` is true. Use it only for real servers, which freezegun cannot reach."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str


def flags_of(location):
    flags = {"--data": location.data, "--database": location.url, "--keys": location.keys}
    return [word for flag, value in flags.items() if value for word in (flag, str(value))]


def on_its_own_machine(data, url=None):
    """Returns a location with its own state folder, so that a copy is not taken for a rollback."""
    return Location(data, url, state=data.with_name(f"{data.name}-state") / "ceelo")


def environment_of(location):
    """Returns the variable that makes a command use the location's state folder."""
    return {"XDG_STATE_HOME": str(location.state.parent)}


def ceelo(*arguments, at=None):
    """Runs the `ceelo` command in this process, on the store at the location `at`."""
    arguments = [*map(str, arguments), *(flags_of(at) if at else ())]
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        mock.patch.dict(os.environ, environment_of(at) if at else {}),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as exit_,
    ):
        main(arguments)
    return CommandResult(
        exit_.value.code, *(text.buffer.getvalue().decode() for text in (out, err))
    )


def ceelo_ok(*arguments, at=None):
    """Like `ceelo`, for a command that must succeed."""
    ran = ceelo(*arguments, at=at)
    assert ran.status == 0, ran
    return ran


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def rotate(api, kind="signing"):
    """Rotates a key of the server's store, and returns what the command printed."""
    return ceelo_ok("keys", "rotate", kind, "--yes", at=api.location).out
