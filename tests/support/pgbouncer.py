"""Runs PgBouncer in front of the tests' PostgreSQL, with its default settings."""

import shutil
import subprocess

from tests.support.tools import eventually, free_port, is_listened_on, need


class PgBouncer:
    def __init__(self, cluster, mode, **settings):
        self._cluster, self.port = cluster, free_port()
        self._settings = {
            "listen_addr": "127.0.0.1",
            "listen_port": self.port,
            "unix_socket_dir": "",
            "auth_type": "any",
            "pool_mode": mode,
            # The default of 15 s would only make each crash of PostgreSQL last longer.
            "server_login_retry": 1,
            **settings,
        }

    def __enter__(self):
        cluster = self._cluster
        file = cluster.folder / f"pgbouncer-{self.port}.ini"
        file.write_text(
            f"[databases]\n* = host=127.0.0.1 port={cluster.port} user=ceelo\n[pgbouncer]\n"
            + "".join(f"{name} = {value}\n" for name, value in self._settings.items())
        )
        program = shutil.which("pgbouncer", path="/usr/sbin") or need("pgbouncer")
        self._process = subprocess.Popen([program, "--quiet", file], user=cluster.user)
        eventually(lambda: is_listened_on(self.port))
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def before(self, url):
        """Returns the URL that reaches the same database through the pooler."""
        return url.replace(f":{self._cluster.port}/", f":{self.port}/")
