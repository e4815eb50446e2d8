"""Server-sent events."""

import json
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from rest_framework.fields import IntegerField
from rest_framework.request import Request

from agentsite.api.fields import Query
from agentsite.api.schema import extend_schema
from agentsite.auth import rate_limits
from runs_app import access
from sessions_app.payloads import Frame

KEEP_ALIVE_SECONDS = 10  # Checked when a watcher polls, which makes it 15 at the most.


class AfterQuery(Query):
    after = IntegerField(min_value=0, max_value=2**63 - 1, default=0, help_text="The last `seq` that you have.")


_FRAME = {"contentMediaType": "application/json", "contentSchema": {"$ref": "#/components/schemas/Frame"}}
_EVENT = {"id": {"type": "string"}, "event": {"type": "string"}, "data": {"type": "string", **_FRAME}}
_LAST_SEEN = OpenApiParameter("Last-Event-ID", str, OpenApiParameter.HEADER, description="Takes the place of `after`.")

STREAM = OpenApiResponse({"type": "object", "properties": _EVENT}, "Server-sent events, each of this shape.")
documented = extend_schema(
    parameters=[AfterQuery, _LAST_SEEN],
    responses={(200, "text/event-stream"): STREAM},
)


def resume_point(request: Request) -> int:
    """The header wins: a browser that reconnects sends it with the URL that it first used."""
    last = request.headers.get("Last-Event-ID")
    query = AfterQuery(data={"after": last} if last else request.query_params)
    query.is_valid(raise_exception=True)
    return int(query.validated_data["after"])


def respond(caller: access.Caller, batches: AsyncGenerator[list[Frame]]) -> StreamingHttpResponse:
    return respond_with_events(caller, _encode(batches))


def respond_with_events(caller: access.Caller, events: AsyncGenerator[str]) -> StreamingHttpResponse:
    """Stream text that is spelt as server-sent events. An empty one sends a comment, if it has long been quiet."""
    rate_limits.require_stream_room(caller)
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(_kept_alive(caller, events), content_type="text/event-stream", headers=headers)


async def _kept_alive(caller: access.Caller, events: AsyncGenerator[str]) -> AsyncIterator[bytes]:
    wrote_at = float("-inf")
    with rate_limits.open_stream(caller):
        async with aclosing(events):
            async for text in events:
                if text or time.monotonic() - wrote_at >= KEEP_ALIVE_SECONDS:
                    wrote_at = time.monotonic()
                    yield text.encode() or b": keep-alive\n\n"


async def _encode(batches: AsyncGenerator[list[Frame]]) -> AsyncGenerator[str]:
    async with aclosing(batches):
        async for batch in batches:
            yield "".join(map(_event, batch))


def _event(frame: Frame) -> str:
    # As ASCII, since some readers also end a line at U+2028 or U+0085.
    data = json.dumps(frame, separators=(",", ":"))
    number = f"id: {frame['seq']}\n" if "seq" in frame else ""
    return f"{number}event: {frame['type']}\ndata: {data}\n\n"
