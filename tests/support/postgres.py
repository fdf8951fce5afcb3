"""A PostgreSQL of the tests' own, on loopback."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.tools import free_port, missing, need


class Cluster:
    def __init__(self):
        self.bin = Path(subprocess.check_output([need("pg_config"), "--bindir"], text=True).strip())
        if not (self.bin / "initdb").exists():
            missing("the PostgreSQL server")
        self.port = free_port()
        self._numbers = itertools.count()
        self._user = "nobody" if os.geteuid() == 0 else None  # it will not run as root

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="ceelo-pg-"))
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--username=ceelo", "--auth=trust", "--encoding=UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        if (self.folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder}"
        self._run("pg_ctl", "start", "--wait", "-l", self.folder / "log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def url(self, name):
        return f"postgresql://ceelo@127.0.0.1:{self.port}/{name}"

    def new_database(self, encoding="UTF8"):
        name = f"ceelo{next(self._numbers)}"
        self.run(
            self.url("postgres"), f"CREATE DATABASE {name} TEMPLATE template0 ENCODING {encoding}"
        )
        return self.url(name)

    def run(self, url, sql):
        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def copy_as(self, name):
        """As a replica that gets nothing more."""
        self.crash()
        subprocess.run(["cp", "-a", "data", name], cwd=self.folder, check=True)
        self.start()

    def switch_to(self, name):
        self.crash()
        shutil.rmtree(self.folder / "data")
        (self.folder / name).rename(self.folder / "data")
        self.start()

    def _run(self, program, *arguments):
        subprocess.run(
            [self.bin / program, "-D", self.folder / "data", *arguments],
            user=self._user,
            cwd=self.folder,
            env={**os.environ, "LC_ALL": "C"},
            check=True,
            stdout=subprocess.DEVNULL,
        )
