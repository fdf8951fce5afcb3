"""The identity providers with which a player can sign in."""

from api.http.routing import Call, Routes
from api.schemas import account_replies
from api.schemas.serializers import Json

routes = Routes("providers", "Players can sign in with these OpenID Connect providers.")


@routes.read("/v1/providers", account_replies.ProviderList, checks_token=False)
def list_providers(call: Call) -> Json:
    """List the identity providers that the server trusts.

    The list comes from the server's options, so it does not show whether a provider is up.
    """
    settings = call.services.settings
    return {"items": settings.oidc, "registration": settings.registration}
