"""A real OpenID Connect provider on loopback: npm's `oidc-provider`, with its development forms.

The first form has the fields `login` and `password`, and takes any values. The login becomes the
subject. The second form asks for consent. Each has one `button[type=submit]`. A browser that has
been through both is sent straight back the next time.
"""

import json
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import httpx

from api.oidc.config import ProviderConfig
from tests.support.tools import ROOT, eventually, free_port, is_listened_on, missing, need

CLIENT_ID = "ceelo-pages"


class RealProvider(NamedTuple):
    issuer: str
    client_id: str
    secret: str | None

    @property
    def config(self):
        return ProviderConfig(self.issuer, (self.client_id,), self.secret)

    @property
    def flags(self):
        """The options with which `ceelo serve` trusts this provider."""
        secret = ["--oidc-secret", f"{self.client_id}={self.secret}"] if self.secret else []
        return ["--oidc", f"{self.issuer}={self.client_id}", *secret]

    def authorize(self, url, subject):
        """Fills in both forms without a browser, and returns the redirect's parameters."""
        forms = [{"prompt": "login", "login": subject, "password": "any"}, {"prompt": "consent"}]
        with httpx.Client(trust_env=False) as client:
            while url.startswith(f"{self.issuer}/"):
                is_form = "/interaction/" in url
                response = client.post(url, data=forms.pop(0)) if is_form else client.get(url)
                assert response.is_redirect, response.text
                url = str(response.next_request.url)
        return dict(parse_qsl(urlsplit(url).query))


@contextmanager
def oidc_provider(*redirect_uris, secret=None):
    """Runs the provider with one client, which must use PKCE. It is public without a secret."""
    if not (ROOT / ".ci/pages/node_modules/oidc-provider").exists():
        missing("oidc-provider")
    port = free_port()
    client = {"client_id": CLIENT_ID, "redirect_uris": redirect_uris}
    client |= {"client_secret": secret} if secret else {"token_endpoint_auth_method": "none"}
    script, settings = Path(__file__).with_suffix(".mjs"), {"port": port, "client": client}
    command = [need("node"), script, json.dumps(settings)]
    with (
        tempfile.NamedTemporaryFile("w") as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log) as process,
    ):
        try:
            eventually(lambda: is_listened_on(port) or process.poll() is not None)
            assert process.poll() is None, Path(log.name).read_text()
            yield RealProvider(f"http://127.0.0.1:{port}", CLIENT_ID, secret)
        finally:
            process.kill()
