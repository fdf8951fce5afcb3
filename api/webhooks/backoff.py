"""When a failed delivery is tried again, and when its webhook is paused instead."""

from api.webhooks.receiver import Failure
from ceelo_es import limits
from ceelo_es.domain.times import SECOND
from ceelo_es.store.webhooks import OK, PAUSED, RETRYING, Health


def is_due(health: Health, now_micros: int) -> bool:
    return health.status == OK or (health.status == RETRYING and now_micros >= health.retry_at)


def after_failure(health: Health, failure: Failure, now_micros: int) -> Health:
    since, failures = health.failing_since or now_micros, health.failures + 1
    if failure.is_final or now_micros - since >= limits.WEBHOOK_RETRY_SECONDS * SECOND:
        return Health(PAUSED, failure.problem, failures, since)
    backoff = min(2**health.failures, limits.WEBHOOK_BACKOFF_SECONDS)
    seconds = max(backoff, min(failure.retry_after_seconds, limits.WEBHOOK_RETRY_SECONDS))
    return Health(RETRYING, failure.problem, failures, since, now_micros + round(seconds * SECOND))
