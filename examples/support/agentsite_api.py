"""Calls Agentsite's API from a server."""

import json
from dataclasses import dataclass, field
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

_DIRECT = build_opener(ProxyHandler({}))  # Agentsite is on this machine.


@dataclass(frozen=True)
class Api:
    url: str
    token: str = field(repr=False)

    def call(self, method: str, path: str, **body: Any) -> Any:
        """Return the JSON of the answer. Raises OSError if Agentsite refuses or cannot be reached."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        try:
            with _DIRECT.open(Request(f"{self.url}/api/v1/{path}", data, headers, method=method), timeout=30) as answer:
                return json.load(answer)
        except HTTPError as error:
            with error:
                raise OSError(f"{method} {path} gave {error.code}: {error.read().decode(errors='replace')}") from None
