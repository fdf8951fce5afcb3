"""Runs nginx with the deployment guide's sample, on loopback and with a certificate of its own."""

import re
import shutil
import subprocess

from tests.support.docs import blocks
from tests.support.tools import eventually, free_port, is_listened_on, need

# Debian's nginx.conf has 768, and nginx's own default is this.
STOCK_WORKER_CONNECTIONS = 512


class Nginx:
    def __init__(self, folder, location="/"):
        """`location` is the path under which nginx hosts the server."""
        self.port, self._folder, self._location = free_port(), folder / "nginx", location
        self.url = f"https://127.0.0.1:{self.port}{location}".rstrip("/")
        self.certificate, self._process = self._folder / "fullchain.pem", None

    def start(self, server):
        self._folder.mkdir()
        self._make_certificate()
        sample = (
            blocks("docs/guides/deploying.md", "nginx")
            .replace("listen 443", f"listen 127.0.0.1:{self.port}")
            .replace("/etc/ssl/ceelo", str(self._folder))
            .replace("127.0.0.1:8000", f"127.0.0.1:{server.port}")
            .replace("location / ", f"location {self._location} ")
        )
        temporary = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (self._folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid;\n"
            f"events {{ worker_connections {STOCK_WORKER_CONNECTIONS}; }}\n"
            f"http {{ access_log off; {''.join(f'{it}_temp_path {it};' for it in temporary)}\n"
            f"{sample}}}\n"
        )
        program = shutil.which("nginx", path="/usr/sbin") or need("nginx")
        self._process = subprocess.Popen(
            [program, "-p", self._folder, "-c", "nginx.conf", "-e", "error.log"]
        )
        eventually(lambda: is_listened_on(self.port))
        return self

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def _make_certificate(self):
        request = (
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 2 "
            "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
        )
        subprocess.run(
            [need("openssl"), *request.split()], cwd=self._folder, check=True, capture_output=True
        )


def connections_per_address():
    return int(re.search(r"limit_conn ceelo (\d+)", blocks("docs/guides/deploying.md", "nginx"))[1])
