"""Drives `ceelo warehouse` and `ceelo query` on one file."""

import json

import duckdb

from tests.support.docs import each_block
from tests.support.forks import key_of, saved
from tests.support.tools import ceelo

GUIDE = "docs/guides/sql.md"


def questions():
    """Returns the guide's queries, in order."""
    return each_block(GUIDE, "sql")


class Warehouse:
    def __init__(self, api, folder, name="audit.duckdb"):
        folder.mkdir(exist_ok=True)
        self.api, self.file, self.state = api, folder / name, folder / f"{name}.state"
        self.url, self.token, self.key = api.url, api.auditor.token, key_of(api)

    def export(self, api=None):
        api = api or self.api
        return saved(api, "/v1/audit/log", self.file.parent.with_name("log.jsonl"), api.auditor)

    def run(self, *flags):
        """With no flags, it updates from the server."""
        source = flags or ("--url", self.url, "--token", self.token)
        return ceelo("warehouse", self.file, "--key", self.key, *source)

    def update(self, *flags):
        ran = self.run(*flags)
        assert (ran.status, ran.err) == (0, ""), ran
        return ran.out

    def refuses(self, status, said, *flags):
        before = self.content()
        ran = self.run(*flags)
        assert (ran.status, said in ran.out + ran.err) == (status, True), ran
        assert self.content() == before
        return ran.out + ran.err

    def content(self):
        return self.file.read_bytes() if self.file.is_file() else None

    def query(self, sql, *flags):
        return ceelo("query", self.file, sql, *flags)

    def rows(self, sql):
        ran = self.query(sql, "--format", "json")
        assert ran.status == 0, ran
        return json.loads(ran.out)

    def tuples(self, sql):
        return [tuple(row.values()) for row in self.rows(sql)]

    def value(self, sql):
        ((value,),) = self.tuples(sql)
        return value

    def everything(self):
        """Returns every row of every table."""
        with duckdb.connect(self.file, read_only=True) as db:
            return {
                table: db.execute(f"FROM {table} ORDER BY ALL").fetchall()
                for (table,) in db.execute("SHOW TABLES").fetchall()
            }
