"""The identity providers with which a player can sign in."""

from api.http.routing import Call, Routes
from api.schemas.builders import list_of, open_enum, schema, string
from api.schemas.serializers import Json

routes = Routes("providers", "Players can sign in with these OpenID Connect providers.")

Provider = schema(
    "Provider",
    issuer=string("The provider's issuer URL, which is the `iss` of its ID tokens."),
    name=string('The name to show on a "Sign in with" button.'),
)
ProviderList = schema(
    "ProviderList",
    items=list_of(Provider),
    registration=open_enum(
        ("open", "oidc"), "With `oidc`, a new player must sign in with a provider."
    ),
)


@routes.read("/v1/providers", ProviderList, checks_token=False)
def list_providers(call: Call) -> Json:
    """List the identity providers that the server trusts.

    The list comes from the server's options, so it does not show whether a provider is up.
    """
    settings = call.services.settings
    return {"items": settings.oidc, "registration": settings.registration}
