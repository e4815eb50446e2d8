"""A scripted model that speaks four providers' protocols and is as strict as they are.

A model id changes its behaviour: one that ends in `-down` always answers 503, and one that holds `-window-N`
refuses a request of more than N tokens, at four bytes a token. One that holds `-caching` has a prompt cache (cache.py),
and one that holds `-binding` ties Claude's thinking to the system prompt. makers.py has the rules of other models.
formats.py has those for schemas; a model with `-no-formats` or `-broken-formats` refuses every output format.
"""

import sys

import httpx2

from tests.support.processes import CHECKOUT, Process, free_port
from tests.support.waiting import wait_until

KEY = "sk-scripted-0123456789abcdef"
PROVIDERS = ("openai-compatible", "openai", "anthropic", "google")
LISTED_MODELS = ("scripted-large", "scripted-small")


class ModelServer:
    """The server's process, as a test sees it."""

    def __init__(self, folder):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx2.Client(base_url=self.url, trust_env=False)
        self.process = Process([sys.executable, "-m", __name__, self.port], folder / "model.log", cwd=CHECKOUT)

    def __enter__(self):
        self.process.wait_ready(lambda: self.http.get("/requests").is_success)
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.kill()

    def base_url(self, provider="openai-compatible", *, locked=False):
        """The address to give a model. A locked one answers 401 to any key but KEY."""
        return f"{self.url}/{'locked' if locked else 'open'}{'/v1' if provider.startswith('openai') else ''}"

    def requests(self, holding=""):
        """The requests whose body holds a script or a piece of ASCII text, oldest first.

        Each has protocol, model, headers, body, key, status, error, script (its tag), step, usage, opened_at
        and closed_at.
        """
        return self.http.get("/requests", params={"holding": getattr(holding, "tag", holding)}).json()

    def wait_requested(self, holding, times=1):
        return wait_until(lambda: len(seen := self.requests(holding)) >= times and seen, f"{times} model request(s)")

    def wait_closed(self, holding):
        """Wait until there are such requests, and none is still open."""
        self.wait_requested(holding)
        wait_until(lambda: all(seen["closed_at"] for seen in self.requests(holding)), "model requests to close")
