"""Whether this server takes commands."""

from api.routing import Call, Routes
from api.schemas import replies
from api.showing import Json
from ceelo_es import __version__
from ceelo_es.errors import Unavailable

routes = Routes("health", "For load balancers and monitors.")


@routes.read("/healthz", replies.Health, checks_token=False)
def get_health(call: Call) -> Json:
    """200 while the store takes durable writes, else 503."""
    call.site.service.writer.probe()
    try:
        with call.site.follower.view():
            pass  # a nearly full disk can take a command and not its projections
    except Unavailable as trouble:
        if trouble.code == "store_unavailable":
            raise
    halted = call.site.store.checkpoints.halted()
    return {"status": "ok", "version": __version__, "signing": halted is None}
