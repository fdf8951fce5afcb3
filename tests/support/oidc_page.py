"""Calls the routes under /browser as one of the server's own pages would."""

from http.cookies import SimpleCookie

from tests.support.client import HttpApi


class Page:
    def __init__(self, api, origin=None, path=""):
        self.origin, self.path = origin or api.url, path
        self.cookies = {}
        self.use(api)

    def use(self, api):
        """Sends the next requests to another server, as a load balancer might."""
        self._http = HttpApi(api.location, api.port)

    def post(self, route, body=None, **headers):
        """A header whose value is None is left out."""
        jar = "; ".join(f"{name}={it.value}" for name, it in self.cookies.items())
        headers = {"Origin": self.origin, "Cookie": jar} | headers
        sent = {name: value for name, value in headers.items() if value is not None}
        reply = self._http.post(f"{self.path}/browser/{route}", None, body or {}, **sent)
        assert reply.status != 500
        self.cookies |= SimpleCookie(reply.headers.get("Set-Cookie", ""))
        self.cookies = {name: it for name, it in self.cookies.items() if it["max-age"] != "0"}
        return reply

    def authorize(self, provider, subject, **claims):
        """Goes to the provider and back, and returns the redirect's parameters."""
        url = self.post("authorization", {"issuer": provider.issuer}).ok()["url"]
        return provider.authorize(url, subject, **claims)
