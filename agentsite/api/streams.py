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


def respond(user_id: int, batches: AsyncGenerator[list[Frame]]) -> StreamingHttpResponse:
    rate_limits.require_stream_room(user_id)
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(_encode(user_id, batches), content_type="text/event-stream", headers=headers)


async def _encode(user_id: int, batches: AsyncGenerator[list[Frame]]) -> AsyncIterator[bytes]:
    wrote_at = float("-inf")
    with rate_limits.open_stream(user_id):
        async with aclosing(batches):
            async for batch in batches:
                if batch or time.monotonic() - wrote_at >= KEEP_ALIVE_SECONDS:
                    wrote_at = time.monotonic()
                    yield "".join(map(_event, batch)).encode() or b": keep-alive\n\n"


def _event(frame: Frame) -> str:
    # As ASCII, since some readers also end a line at U+2028 or U+0085.
    data = json.dumps(frame, separators=(",", ":"))
    number = f"id: {frame['seq']}\n" if "seq" in frame else ""
    return f"{number}event: {frame['type']}\ndata: {data}\n\n"
