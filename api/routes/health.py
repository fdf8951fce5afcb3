"""Whether this server takes commands."""

from api.http.routing import Call, Routes
from api.schemas import replies
from api.showing import Json
from ceelo_es import __version__
from ceelo_es.errors import Unavailable
from ceelo_es.following.tree import TREE

routes = Routes("health", "For load balancers and monitors.")


@routes.read("/healthz", replies.Health, checks_token=False)
def get_health(call: Call) -> Json:
    """200 while the store takes durable writes, else 503."""
    wiring = call.wiring
    wiring.service.writer.probe()
    try:
        with wiring.followers.view(TREE):
            pass  # a nearly full disk can take a command and not its projections
    except Unavailable as trouble:
        if trouble.code == "store_unavailable":
            raise
    return {
        "status": "ok",
        "version": __version__,
        "signing": wiring.store.checkpoints.halted() is None,
        "broken": list(wiring.followers.broken()),
        "clock_skew_seconds": wiring.store.time.skew_seconds(),
        "witnesses": wiring.witnesses.standings(),
    }
