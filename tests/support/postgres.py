"""Runs a private PostgreSQL server for the tests, on the loopback interface."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.tools import eventually, fast_temporary_folder, free_port, missing, need

# These settings matter only if the machine itself goes down. A killed PostgreSQL still recovers
# every commit without them, because the operating system has all that it wrote.
_NOT_DURABLE = "-c fsync=off -c full_page_writes=off"


class Cluster:
    """A server that runs until its `with` block ends. Only benchmarks need a `durable` one."""

    def __init__(self, durable=False, standby_of=None):
        self._durable, self._primary = durable, standby_of
        self.bin = Path(subprocess.check_output([need("pg_config"), "--bindir"], text=True).strip())
        if not (self.bin / "initdb").exists():
            missing("the PostgreSQL server")
        self.port = free_port()
        self._numbers = itertools.count()
        self._scratch = None
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.

    def __enter__(self):
        parent = None if self._durable else fast_temporary_folder()
        self.folder = Path(tempfile.mkdtemp(prefix="ceelo-pg-", dir=parent))
        if self.user:
            shutil.chown(self.folder, self.user)
        if self._primary:
            self._start_as_synchronous_standby(self._primary)
            return self
        self._run("initdb", "--username=ceelo", "--auth=trust", "--encoding=UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        if (self.folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder}"
        if not self._durable:
            options += f" {_NOT_DURABLE}"
        self._run("pg_ctl", "start", "--wait", "-l", self.folder / "log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def promote(self):
        self._run("pg_ctl", "promote", "--wait")

    def url(self, name):
        return f"postgresql://ceelo@127.0.0.1:{self.port}/{name}"

    def new_database(self, encoding="UTF8"):
        """Creates an empty database, and returns its URL."""
        return self._create_database(f"TEMPLATE template0 ENCODING {encoding}")

    def scratch_database(self, copy_of=None):
        """Creates a database for one test, and drops the previous one to free its memory.

        It is empty, unless `copy_of` is the URL of a database that nobody is connected to.
        """
        if self._scratch:
            self._drop_database(self._scratch)
        template = _name_in(copy_of) if copy_of else "template0"
        self._scratch = self._create_database(f"TEMPLATE {template}")
        return self._scratch

    def _drop_database(self, url):
        self.run(self.url("postgres"), f"DROP DATABASE {_name_in(url)} WITH (FORCE)")

    def _create_database(self, options):
        name = f"ceelo{next(self._numbers)}"
        self.run(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def run(self, url, sql):
        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def copy_as(self, name):
        """Saves a copy of the data, like a replica that then stops receiving changes."""
        self.crash()
        subprocess.run(["cp", "-a", "data", name], cwd=self.folder, check=True)
        self.start()

    def switch_to(self, name):
        """Fails over to the copy that `copy_as` saved under this name."""
        self.crash()
        shutil.rmtree(self.folder / "data")
        (self.folder / name).rename(self.folder / "data")
        self.start()

    def _start_as_synchronous_standby(self, primary):
        url = primary.url("postgres")
        self._run(
            "pg_basebackup", "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "-d", url
        )
        self.start()
        primary.run(url, "ALTER SYSTEM SET synchronous_standby_names = '*'")
        primary.run(url, "SELECT pg_reload_conf()")
        eventually(
            lambda: primary.run(url, "SELECT sync_state FROM pg_stat_replication") == [("sync",)]
        )

    def _run(self, program, *arguments):
        subprocess.run(
            [self.bin / program, "-D", self.folder / "data", *arguments],
            user=self.user,
            cwd=self.folder,
            env={**os.environ, "LC_ALL": "C"},
            check=True,
            stdout=subprocess.DEVNULL,
        )


def _name_in(url):
    return url.rpartition("/")[2]
