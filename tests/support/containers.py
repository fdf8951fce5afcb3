"""Builds the Dockerfile with buildah, and runs the image with no container engine or registry.

A container is a chroot with mounts of its own. It shares this machine's network and process ids.
"""

import json
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.client import HttpApi
from tests.support.tools import eventually, free_port, need

_TRUSTED_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


def output_of(command, **options):
    ran = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout.strip()


class Image:
    """All of buildah's storage is in `folder`."""

    def __init__(self, folder, context):
        storage = ["--root", folder / "storage", "--runroot", folder / "run"]
        self._buildah = [need("buildah"), *storage, "--storage-driver", "vfs"]
        self._environment = os.environ | {"BUILDAH_ISOLATION": "chroot", "TMPDIR": str(folder)}
        self._build_base()
        # Only Docker's format has a place for the health check.
        options = ["--format", "docker", "--pull-never", "--build-arg", "BASE_IMAGE=localhost/base"]
        self._call("build", *options, "--tag", "localhost/ceelo", context)
        inspected = json.loads(self._call("inspect", "--type", "image", "localhost/ceelo"))
        self.config = inspected["Docker"]["config"]
        self._container = self._call("from", "--pull-never", "localhost/ceelo")
        # Otherwise buildah mounts volumes of its own, and ignores those that a test gives it.
        removals = [f"--volume={path}-" for path in self.config["Volumes"]]
        self._call("config", *removals, self._container)
        self.root = Path(self._call("mount", self._container))

    def _build_base(self):
        """Debian with Python stands in for the official image, which needs a registry."""
        base = self._call("from", "scratch")
        root = Path(self._call("mount", base))
        packages = ["--variant=apt", "--include=passwd,python3-venv,python-is-python3"]
        # In a mount namespace of its own, mmdebstrap leaves no mount behind even if it fails.
        output_of([need("unshare"), "--mount", need("mmdebstrap"), *packages, "bookworm", root])
        # The package index may be a mirror, whose certificate only this machine trusts.
        shutil.copy(_TRUSTED_CERTIFICATES, root / "etc/trusted.crt")
        (root / "etc/pip.conf").write_text("[global]\ncert = /etc/trusted.crt\n")
        self._call("config", "--env", "PATH=/usr/sbin:/usr/bin", base)
        self._call("commit", "--rm", base, "localhost/base")

    def _call(self, *arguments):
        return output_of([*self._buildah, *arguments], env=self._environment)

    def files_admitted_from(self, context):
        """Returns the names of the files that get past the context's .dockerignore."""
        empty = self._call("from", "scratch")
        self._call("copy", "--contextdir", context, empty, context, "/")
        root = Path(self._call("mount", empty))
        return {str(file.relative_to(root)) for file in root.rglob("*")}

    def new_volume(self, folder, target):
        """As an engine does, gives a new volume the content and owner of the image's folder."""
        if not folder.exists():
            output_of(["cp", "--archive", self.root / target.lstrip("/"), folder])
        return f"{folder}:{target}"

    def start(self, options, command, **popen):
        """`options` are those of `buildah run`, which applies no entrypoint."""
        run = [*self._buildah, "run", *options, self._container, "--", *command]
        return subprocess.Popen(run, env=self._environment, **popen)

    def run(self, options, command, stdin=b""):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self.start(options, command, **pipes)
        try:
            output = process.communicate(stdin, timeout=300)
        finally:
            _kill(process)
        return subprocess.CompletedProcess(command, process.returncode, *output)


def _kill(process):
    if process.poll() is None:
        for member in (*psutil.Process(process.pid).children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


class ContainerServer(HttpApi):
    """The image's default command, on a free port of the loopback interface."""

    def __init__(self, image, options, log_folder):
        super().__init__(None, free_port())
        address = ["--env", "CEELO_HOST=127.0.0.1", "--env", f"CEELO_PORT={self.port}"]
        self._image, self._options = image, [*options, *address]
        self.log = log_folder / f"container-{self.port}.log"
        command = [*image.config["Entrypoint"], *image.config["Cmd"]]
        with self.log.open("wb") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = image.start(self._options, command, **streams)

    def wait_until_up(self):
        eventually(lambda: self._answers() or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def _answers(self):
        with suppress(OSError):
            return self.get("/healthz").status == 200

    def health_check(self):
        """Runs the image's health check, and returns its exit status."""
        form, *command = self._image.config["Healthcheck"]["Test"]
        assert form == "CMD"
        return self._image.run(self._options, command).returncode

    def main_process(self):
        descendants = psutil.Process(self.process.pid).children(recursive=True)
        return next(it for it in descendants if it.name() == "ceelo")

    def stop(self):
        self.main_process().send_signal(signal.SIGTERM)
        return self.process.wait(60)

    def kill(self):
        _kill(self.process)
