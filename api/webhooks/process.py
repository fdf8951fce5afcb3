"""The background process that delivers webhooks.

Every server process runs it, but only the holder of a lease sends anything. Each webhook has a
thread of its own, so a slow receiver delays no other. No lock is held during a request.
"""

import threading
from contextlib import closing
from typing import TYPE_CHECKING

from api.bootstrap import Services
from api.http.metrics import Metrics
from api.live.feeds import Feeds
from api.webhooks.messages import MessageReader
from ceelo_es import limits
from ceelo_es.application.processes.failure_log import FailureLog
from ceelo_es.application.processes.process import TickResult
from ceelo_es.store.lease import Lease
from ceelo_es.store.webhooks import Webhook

if TYPE_CHECKING:
    from api.webhooks.deliverer import Deliverer

POLL_SECONDS = 0.04


class WebhookProcess:
    name = "delivering webhooks"
    every_seconds = 0.5

    def __init__(self, services: Services, feeds: Feeds, metrics: Metrics) -> None:
        self._services, self._store, self._metrics = services, services.store, metrics
        self._reader = MessageReader(services, feeds)
        self._lease = Lease(self._store.db, "webhooks", limits.WEBHOOK_LEASE_SECONDS)
        self._workers: dict[str, _Worker] = {}  # `poll` reads this, so it is replaced whole.
        self._has_workers = threading.Event()
        self._head = 0
        self._is_stopped = False
        self._lock = threading.Lock()  # It keeps a tick from taking the lease during `stop`.

    def tick(self) -> TickResult:
        """Keeps the lease, saves the positions, and matches the threads to the stored webhooks."""
        with self._lock:
            webhooks = self._store.webhooks.all()
            if self._is_stopped or not (webhooks or self._workers):
                return TickResult()
            # A server with outdated keys or an outdated store leaves the lease to another.
            self._services.keyring.follow(self._store.continuity.check())
            self._lease.keep()
            self._save_positions(webhooks)
            self._update_workers(webhooks)
        self._wake_workers()  # A retry may be due.
        return TickResult()

    def poll(self) -> None:
        """Wakes the threads if the log has grown. It blocks while the store has no webhooks."""
        self._has_workers.wait()
        if self._lease.is_held and (head := self._store.head()) != self._head:
            self._head = head
            self._wake_workers()

    def stop(self) -> None:
        """Does not wait for a request in flight, so the next server may repeat that one."""
        with self._lock:
            self._is_stopped = True
            if self._workers:
                self._save_positions(self._store.webhooks.all())
            self._update_workers([])
            self._lease.release()

    def _may_send(self) -> bool:
        return self._lease.is_held and not self._is_stopped

    def _save_positions(self, webhooks: list[Webhook]) -> None:
        """One commit covers many deliveries, since each would otherwise take the write lock."""
        moved = {
            it.id: worker.deliverer.position
            for it in webhooks
            if (worker := self._workers.get(it.id)) and worker.deliverer.position > it.position
        }
        if moved:
            self._store.webhooks.advance(moved)

    def _update_workers(self, webhooks: list[Webhook]) -> None:
        workers = {it.id: self._workers.get(it.id) or self._start_worker(it) for it in webhooks}
        for id in self._workers.keys() - workers.keys():
            self._workers[id].stop()
        self._workers = workers
        if workers:
            self._has_workers.set()
        else:
            self._has_workers.clear()

    def _start_worker(self, webhook: Webhook) -> "_Worker":
        # Importing here means that a server with no webhooks never loads httpx.
        from api.webhooks.deliverer import Deliverer

        deliverer = Deliverer(self._services, self._reader, self._metrics, webhook, self._may_send)
        return _Worker(f"the webhook {webhook.id}", deliverer)

    def _wake_workers(self) -> None:
        for worker in self._workers.values():
            worker.wake()


class _Worker:
    """The thread of one webhook. It runs the deliverer each time that it is woken."""

    def __init__(self, name: str, deliverer: "Deliverer") -> None:
        self.deliverer = deliverer
        self._is_woken, self._is_stopped = threading.Event(), False
        threading.Thread(target=self._run, args=(name,), name=name, daemon=True).start()

    def wake(self) -> None:
        self._is_woken.set()

    def stop(self) -> None:
        self._is_stopped = True
        self.wake()

    def _run(self, name: str) -> None:
        failures = FailureLog()
        with closing(self.deliverer):
            while self._is_woken.wait():
                self._is_woken.clear()
                if self._is_stopped:
                    return
                failures.attempt(name, self.deliverer.deliver)
