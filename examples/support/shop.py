"""The shop's backend. It signs customers in, serves their page, and gives the page tokens for Agentsite."""

import json
import logging
import re
import secrets
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import orders
from agentsite_api import Api

AGENT = "support"
# An end user's id must be unique across tenants: Agentsite keeps sessions and memories apart by it.
CUSTOMERS = {
    "alice": {"id": "alice@fern", "name": "Alice", "tenant": "fern", "store": "Fern & Pot"},
    "bob": {"id": "bob@cadence", "name": "Bob", "tenant": "cadence", "store": "Cadence Cycles"},
}


class Shop(ThreadingHTTPServer):
    def __init__(self, port: int, agentsite: Api, token_seconds: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.agentsite, self.token_seconds = agentsite, token_seconds
        self.signed_in: dict[str, dict[str, str]] = {}  # By the value of the cookie.

    def chat_token(self, customer: dict[str, str]) -> dict[str, str]:
        """Make a token that is good for this customer and one agent. The shop's own never leaves the server."""
        made = self.agentsite.call(
            "POST",
            "end-user-tokens/",
            end_user=customer["id"],
            agents=[AGENT],
            context={"tenant": customer["tenant"]},
            expires_in=self.token_seconds,
        )
        return {"token": made["token"], "url": self.agentsite.url, "id": customer["id"]}


def origins(port: int) -> list[str]:
    return [f"http://127.0.0.1:{port}", f"http://localhost:{port}"]


class Handler(SimpleHTTPRequestHandler):
    server: Shop

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments, directory=str(Path(__file__).with_name("static")))

    def do_GET(self) -> None:
        if self.path != "/api/me":
            super().do_GET()
        elif customer := self.server.signed_in.get(self._cookie()):
            self._reply(200, customer | {"orders": orders.of(customer["tenant"], customer["id"])})
        else:
            self._reply(200, None)

    def do_POST(self) -> None:
        route, _, name = self.path.partition("?as=")
        customer = self.server.signed_in.get(self._cookie())
        try:
            if self.headers["Origin"] not in origins(self.server.server_port):
                self._refuse(403, "Only the shop's own page may post here.")
            elif route == "/api/sign-in" and name in CUSTOMERS:  # A real shop checks a password here.
                self.server.signed_in[key := secrets.token_hex(16)] = CUSTOMERS[name]
                self._reply(200, None, cookie=key)
            elif customer is None:
                self._refuse(401, "You are signed out. Reload the page to sign in.")
            elif route == "/api/chat-token":
                self._reply(200, self.server.chat_token(customer))
            elif route == "/api/sign-out":
                self.server.signed_in.pop(self._cookie(), None)
                self.server.agentsite.call("POST", "end-user-tokens/revoke/", end_user=customer["id"])
                self._reply(200, None)
            else:
                self._refuse(404, "There is no such route.")
        except OSError as error:
            logging.warning("The shop's call to Agentsite failed: %s", error)
            self._refuse(503, "Support is not available yet. The terminal that runs the shop says why.")

    def end_headers(self) -> None:
        self.send_header(
            "Content-Security-Policy", f"default-src 'self'; connect-src 'self' {self.server.agentsite.url}"
        )
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_request(self, *_: Any) -> None:
        """Log only errors."""

    def _cookie(self) -> str:
        found = re.search(r"(?:^|; )shop_session=(\w+)", self.headers.get("Cookie", ""))
        return found[1] if found else ""

    def _refuse(self, status: int, message: str) -> None:
        self._reply(status, {"error": {"message": message}})

    def _reply(self, status: int, body: object, cookie: str = "") -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if cookie:
            self.send_header("Set-Cookie", f"shop_session={cookie}; Path=/; HttpOnly; SameSite=Strict")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())
