"""The webhooks' gauges. They come from the store, so every server reports the same values."""

from api.bootstrap import Services
from api.http.metrics import Metrics
from ceelo_es.store.webhooks import STATUSES
from projections.engine import positions


class WebhookGauges:
    def __init__(self, services: Services, metrics: Metrics) -> None:
        self._services, self._metrics = services, metrics
        self._sampled_ids: set[str] = set()

    def sample(self) -> None:
        webhooks = {it.id: it for it in self._services.store.webhooks.all()}
        # With several workers a series cannot be dropped, so a removed webhook's are set to 0.
        for id in self._sampled_ids - webhooks.keys():
            self._set(id, None, 0)
        self._sampled_ids = set(webhooks)
        if webhooks:
            saved = positions.read_if_any(self._services.projections.db).values()
            last = max((position.size for position in saved), default=0) - 1
            for id, webhook in webhooks.items():
                self._set(id, webhook.health.status, max(0, last - webhook.position))

    def _set(self, id: str, current_status: str | None, lag: int) -> None:
        self._metrics.webhook_lag.labels(id).set(lag)
        for status in STATUSES:
            self._metrics.webhook_status.labels(id, status).set(status == current_status)
