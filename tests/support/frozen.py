"""Reads and writes the frozen stores in `tests/fixtures`, which released versions made.

A frozen store is a folder with these files:

- `store.tar.gz` is its data folder, with the keys and the SQLite files.
- `postgres.sql.gz` is the same store on PostgreSQL, as a plain SQL dump.
- `known.json.gz` has its users' tokens, and what the release answered about it.
"""

import gzip
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from ceelo_es.store.keys import FILES
from tests.support.client import User
from tests.support.tools import ROOT, need

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMATS = sorted(FIXTURES.glob("format-*"))
FORMAT_2 = FIXTURES / "format-2"
SERVER_URL = "https://dice.invalid"  # A frozen file has this in place of its server's address.
FILE_VAULT = (ROOT / "api/web/client/src/sealed/file-vault.js").as_uri()


def each_format(first=1, last=None):
    """Runs a test once for each of these formats, and passes it that format's `folder`."""
    return pytest.mark.parametrize("folder", FORMATS[first - 1 : last], ids=lambda it: it.name)


def read_known(folder):
    return json.loads(gzip.decompress((folder / "known.json.gz").read_bytes()))


def write_known(folder, known):
    (folder / "known.json.gz").write_bytes(gzip.compress(json.dumps(known).encode(), mtime=0))


def pack(source, archive):
    base_name = str(archive).removesuffix(".tar.gz")
    shutil.make_archive(base_name, "gztar", source, owner="root", group="root")


def unpack(archive, target):
    shutil.unpack_archive(archive, target, filter="data")
    return target


def thaw(folder, location):
    """Puts a copy of the frozen store at an empty location, and returns the location."""
    unpack(folder / "store.tar.gz", location.data)
    if location.url:
        for file in location.data.glob("*.sqlite"):
            file.unlink()
        subprocess.run(
            [need("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", "-1", "-f-", location.url],
            input=gzip.decompress((folder / "postgres.sql.gz").read_bytes()),
            stdout=subprocess.DEVNULL,
            check=True,
        )
    return location


def write_data_folder(folder, location):
    """Archives the keys, the checkpoint and any SQLite files. The store must be closed."""
    with tempfile.TemporaryDirectory() as copy:
        for file in location.data.iterdir():
            if file.name in (*FILES, "checkpoint", "ceelo.sqlite", "views.sqlite"):
                shutil.copy(file, copy)
        pack(copy, folder / "store.tar.gz")


def write_dump(folder, location):
    dump = subprocess.check_output([need("pg_dump"), "--no-owner", "--no-acl", location.url])
    # Older releases of psql do not know these two commands.
    dump = re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", dump)
    (folder / "postgres.sql.gz").write_bytes(gzip.compress(dump, mtime=0))


def holds(now, then):
    """Returns whether two JSON values are equal, apart from fields that were added since."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def repeat_keyed_requests(api, known):
    """Sends again each request that had an idempotency key, and expects the first response."""
    for request in known["keyed"]:
        who = request["who"] and User(*request["who"])
        response = api.post(request["path"], who, request["body"], Idempotency_Key=request["key"])
        assert holds(response.ok(), request["response"]), request["path"]


def openapi_names(document):
    """Returns the names after which a generated client calls its classes and functions.

    There is a line for each schema, for each operation, and for each schema that an operation uses.
    """
    names = {f"schema {name}" for name in document["components"]["schemas"]}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            names.add(f"{route} is {operation['tags'][0]} {operation['operationId']}")
            responses = [it for status, it in operation["responses"].items() if status < "300"]
            for part in (operation.get("requestBody"), *responses):
                schemas = re.findall(r'/schemas/(\w+)"', json.dumps(part))
                names.update(f"{route} uses {name}" for name in schemas)
    return names
