"""/healthz, /readyz and /metrics, for web processes and workers alike.

They are answered ahead of Django. Their callers use plain HTTP and bare addresses, and must get an answer even while
every request thread waits for the database.
"""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from django.utils.crypto import constant_time_compare
from django.utils.module_loading import import_string

from agentsite.conf import app_settings
from agentsite.ops.monitoring import readiness
from agentsite.ops.monitoring.cached_probe import CachedProbe

PATHS = ("/healthz", "/readyz", "/metrics")
PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"

Application = Callable[[Any, Any, Any], Awaitable[None]]


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    content_type: str = "application/json"
    more_headers: dict[str, str] = field(default_factory=dict)

    @property
    def headers(self) -> dict[str, str]:
        return {"Content-Type": self.content_type, "Cache-Control": "no-store"} | self.more_headers


def ahead_of(site: Application) -> Application:
    async def application(scope: Any, receive: Any, send: Any) -> None:
        if scope["path"] not in PATHS:
            await site(scope, receive, send)
            return
        reply = await answer(scope["path"], dict(scope["headers"]).get(b"authorization", b""))
        headers = reply.headers | {"Content-Length": str(len(reply.body))}
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        await send({"type": "http.response.start", "status": reply.status, "headers": encoded})
        await send({"type": "http.response.body", "body": reply.body})

    return application


async def answer(path: str, authorization: bytes) -> Reply:
    if path == "/metrics":
        return await _metrics(authorization)
    if path == "/readyz":
        report = await readiness.report()
    elif readiness.is_stalled():
        report = {"status": "unavailable", "worker": readiness.STALLED}
    else:
        report = {"status": readiness.OK}
    return Reply(503 if report["status"] == "unavailable" else 200, json.dumps(report).encode())


async def _metrics(authorization: bytes) -> Reply:
    """The token is no user's, so a scraper can read nothing else."""
    if not app_settings.AGENTSITE_METRICS_TOKEN:
        return _error(404, "not_found", "Metrics are off. Set AGENTSITE_METRICS_TOKEN to turn them on.")
    scheme, _, token = authorization.partition(b" ")
    if scheme.lower() != b"bearer" or not constant_time_compare(token.strip(), app_settings.AGENTSITE_METRICS_TOKEN):
        message = "Send AGENTSITE_METRICS_TOKEN as a bearer token."
        return _error(401, "not_authenticated", message, {"WWW-Authenticate": "Bearer"})
    if (text := await _figures.result()) is None:
        return _error(503, "database_unavailable", "The database is unavailable. Try again shortly.")
    return Reply(200, text, PROMETHEUS_TEXT)


def _error(status: int, code: str, message: str, headers: dict[str, str] | None = None) -> Reply:
    return Reply(status, json.dumps({"error": {"code": code, "message": message}}).encode(), more_headers=headers or {})


# By name, so that a site that nobody scrapes never loads the Prometheus client.
_figures: CachedProbe[bytes] = CachedProbe(
    lambda: import_string("agentsite.ops.monitoring.metrics.render")(), timeout=8
)
