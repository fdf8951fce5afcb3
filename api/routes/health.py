"""The health check, which says whether this server can accept commands."""

from api.http.routing import Call, Routes
from api.schemas import replies
from api.schemas.serializers import Json
from ceelo_es import __version__
from ceelo_es.errors import Unavailable
from projections.tree import TREE

routes = Routes("health", "The health check is for load balancers and monitoring.")


@routes.read("/healthz", replies.Health, checks_token=False, pool="health")
def get_health(call: Call) -> Json:
    """Check the server's health.

    The status is 200 if the server can write durably to its store, and 503 if it cannot.

    A 200 response can still report a problem. Alert if `signing` is false, if `broken` is not
    empty, if `clock_skew_seconds` is more than a few, or if the `status` of a witness or a
    webhook is not `ok`.
    """
    services = call.services
    services.bus.writer.probe()
    try:
        # A nearly full disk can have room for a command but not for its projections.
        with services.projections.view(TREE):
            pass
    except Unavailable as error:
        if error.code == "store_unavailable":
            raise
    return {
        "status": "ok",
        "version": __version__,
        "signing": services.store.checkpoints.halted() is None,
        "broken": list(services.projections.broken()),
        "clock_skew_seconds": services.store.time.skew_seconds(),
        "witnesses": services.witnesses.standings(),
        "webhooks": services.store.webhooks.all(),
    }
