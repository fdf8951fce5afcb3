"""The health check, which says whether this server can accept commands."""

from api.http.routing import Call, Routes
from api.schemas import replies
from api.schemas.serializers import Json
from ceelo_es import __version__
from ceelo_es.errors import Unavailable
from projections.tree import TREE

routes = Routes("health", "For load balancers and monitors.")


@routes.read("/healthz", replies.Health, checks_token=False, pool="health")
def get_health(call: Call) -> Json:
    """200 while the store takes durable writes, else 503."""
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
    }
