"""Sends one webhook's messages, one at a time and in order."""

import logging
from collections.abc import Callable

from api.bootstrap import Services
from api.http.metrics import Metrics
from api.webhooks import backoff, receiver, signing
from api.webhooks.messages import MessagePage, MessageReader, has_revoked_club
from api.webhooks.receiver import Failure
from ceelo_es import system
from ceelo_es.bounded_http import Session
from ceelo_es.domain.times import SECOND
from ceelo_es.store.webhooks import OK, PAUSED, Health, Webhook

# An older page is read again, so that a slow receiver gets no text that was erased meanwhile.
_MAX_PAGE_AGE_MICROS = SECOND
_CLUB_REVOKED = Failure("The club's token was revoked.", is_final=True)

_log = logging.getLogger("ceelo")


class Deliverer:
    """Only one thread may use it, but any may read `position`."""

    def __init__(
        self,
        services: Services,
        reader: MessageReader,
        metrics: Metrics,
        webhook: Webhook,
        may_send: Callable[[], bool],
    ) -> None:
        self.position = webhook.position  # This is usually a little ahead of the saved position.
        self._id, self._may_send = webhook.id, may_send
        self._services, self._store = services, services.store
        self._reader, self._metrics = reader, metrics
        self._session = Session(webhook.url)
        # An event and its TurnBegan share a position, so only this shows that the first was sent.
        self._last_accepted_id = ""

    def close(self) -> None:
        self._session.close()

    def deliver(self) -> None:
        """Sends messages until none is left, or until the next attempt is not yet due."""
        while self._may_send() and (webhook := self._store.webhooks.find(self._id)):
            if not backoff.is_due(webhook.health, self._store.time.now_micros()):
                return
            self.position = max(self.position, webhook.position)
            page = self._reader.read(webhook, self.position)
            if failure := self._check_club(webhook) or self._send(webhook, page):
                self._record_failure(failure)
                return
            if self.position >= page.end and not page.has_more:
                return

    def _check_club(self, webhook: Webhook) -> Failure | None:
        """This runs after the read, so that nothing from after a revocation gets out."""
        return _CLUB_REVOKED if has_revoked_club(self._store, webhook) else None

    def _send(self, webhook: Webhook, page: MessagePage) -> Failure | None:
        if not page.messages:  # Reading the keys costs a query, and filters empty many pages.
            self.position = max(self.position, page.end)
            return None
        stale_at = system.monotonic_micros() + _MAX_PAGE_AGE_MICROS
        secret = signing.secret_of(self._services.keyring.refresh(), webhook.id)
        is_failing = webhook.health.status != OK
        for message in page.messages:
            if message.id == self._last_accepted_id:
                continue
            self.position = message.position - 1
            if not self._may_send() or system.monotonic_micros() > stale_at:
                return None
            headers = signing.signed_headers(secret, message.id, message.body)
            failure = receiver.post(self._session, headers, message.body)
            outcome = "failed" if failure else "accepted"
            self._metrics.webhook_attempts.labels(self._id, outcome).inc()
            if failure:
                return failure
            self._last_accepted_id = message.id
            if is_failing:
                is_failing = False
                self._record_recovery()
        self.position = max(self.position, page.end)
        return None

    def _record_recovery(self) -> None:
        self._store.webhooks.set_health(self._id, Health())
        _log.warning("the webhook %s is delivering again", self._id)

    def _record_failure(self, failure: Failure) -> None:
        with self._store.db.write():
            # The webhook may have been removed, retried or taken over during the request.
            webhook = self._store.webhooks.find(self._id)
            if webhook is None or not self._may_send():
                return
            health = backoff.after_failure(webhook.health, failure, self._store.time.now_micros())
            self._store.webhooks.set_health(self._id, health)
        status, problem = health.status, health.problem
        if (status, problem) != (webhook.health.status, webhook.health.problem):
            advice = " See `ceelo webhook list`." if status == PAUSED else ""
            _log.error("the webhook %s is %s. %s%s", self._id, status, problem, advice)
