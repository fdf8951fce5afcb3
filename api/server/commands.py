"""Group commit: one thread answers all the commands that are waiting, under one durable commit."""

import asyncio
import logging
import queue
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from flask import Flask

from api.routing import FAILURE
from api.server import wsgi
from api.server.wsgi import Environ, Reply
from ceelo_es import limits
from ceelo_es.errors import CeeloError, Unavailable
from ceelo_es.store.writer import Writer

_MOST_IN_ONE_COMMIT = 64
# A store that says nothing at all is given this much longer than one that says it is busy.
_GRACE_SECONDS = 0.5


class Job(NamedTuple):
    environ: Environ
    arrived: float
    answer: "asyncio.Future[Reply]"


class CommandLane:
    """Running whole requests on one thread also spares them a fight over the GIL."""

    def __init__(self, app: Flask, writer: Writer, on_commit: Callable[[], None]) -> None:
        self._app = app
        self._writer = writer
        self._on_commit = on_commit
        self._waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
        threading.Thread(target=self._work, name="commands", daemon=True).start()

    async def answer(self, environ: Environ) -> Reply:
        loop = asyncio.get_running_loop()
        job = Job(environ, time.monotonic(), loop.create_future())
        self._waiting.put(job)
        timer = loop.call_later(limits.STORE_WAIT_SECONDS + _GRACE_SECONDS, self._give_up, job)
        try:
            return await job.answer
        finally:
            timer.cancel()

    def _work(self) -> None:
        while True:
            first = self._waiting.get()
            if not first.answer.done():
                jobs = [first]
                replies = self._run(jobs)
                first.answer.get_loop().call_soon_threadsafe(self._deliver, jobs, replies)

    def _run(self, jobs: list[Job]) -> list[Reply]:
        """Adds to `jobs` those that arrive meanwhile.

        No reply leaves before the commit: even a refusal may rest on a command in this one.
        """
        patience = jobs[0].arrived + limits.STORE_WAIT_SECONDS - time.monotonic()
        try:
            with self._writer.together(patience):
                replies = [wsgi.call(self._app, jobs[0].environ)]
                while len(jobs) < _MOST_IN_ONE_COMMIT and not self._waiting.empty():
                    if not (job := self._waiting.get()).answer.done():
                        jobs.append(job)
                        replies.append(wsgi.call(self._app, job.environ))
            return replies
        except Exception as failure:
            if not isinstance(failure, CeeloError):
                logging.getLogger("ceelo").exception("a commit failed")
            return [self._failed(job.environ, failure) for job in jobs]

    def _deliver(self, jobs: list[Job], replies: list[Reply]) -> None:
        for job, reply in zip(jobs, replies, strict=True):
            if not job.answer.done():
                job.answer.set_result(reply)
        self._on_commit()

    def _give_up(self, job: Job) -> None:
        if not job.answer.done():
            silent = Unavailable("store_unavailable", "The store did not answer in time.")
            job.answer.set_result(self._failed(dict(job.environ), silent))

    def _failed(self, environ: Environ, failure: Exception) -> Reply:
        environ[FAILURE] = failure
        return wsgi.call(self._app, environ)
