"""A real OpenID Connect provider, from the npm package oidc-provider. It checks the client's secret and PKCE."""

from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, Popen

import httpx2

from tests.support.probes import unique
from tests.support.processes import free_port
from tests.support.requirements import require
from tests.support.waiting import wait_until

SERVER = Path(__file__).parent / "oidc_provider/server.js"


class Issuer:
    def __init__(self):
        self.port = free_port()
        self.url = f"http://localhost:{self.port}"
        self.settings = {
            "AGENTSITE_OIDC_ISSUER": self.url,
            "AGENTSITE_OIDC_CLIENT_ID": "agentsite",
            "AGENTSITE_OIDC_CLIENT_SECRET": "client-secret",
        }

    @contextmanager
    def serving(self, site_url):
        require("node")
        command = ["node", SERVER, str(self.port), f"{site_url}/accounts/sso/callback/"]
        self.http = httpx2.Client(base_url=self.url, trust_env=False)
        with Popen(command, stdout=DEVNULL) as process, self.http:
            try:
                wait_until(self._is_up)
                yield self
            finally:
                process.kill()

    def person(self, subject=None, **claims):
        """Add a person, or replace their claims. Returns their subject."""
        subject = subject or unique("subject")
        self.http.put(f"/people/{subject}", json=claims).raise_for_status()
        return subject

    def answer(self, url, subject):
        """Sign in at this address as a new browser, or without a subject refuse. Returns where it is sent then."""
        self.http.cookies.clear()
        form = self.http.get(url).headers["location"]
        return self.http.get(self.http.post(form, data={"sub": subject}).headers["location"]).headers["location"]

    def _is_up(self):
        with suppress(httpx2.TransportError):
            return self.http.get("/jwks").is_success
