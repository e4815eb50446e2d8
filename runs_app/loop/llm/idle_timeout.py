"""The timeout for a model that sends nothing. Any byte restarts it, also one of a keep-alive that the SDK drops."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar

import httpx2

from runs_app.loop.budget import Budget
from runs_app.loop.endpoints import ModelEndpoint

# The default for a server that sends nothing while it reads the prompt or writes a call.
SILENT_WORK_SECONDS = 600

_restart: ContextVar[Callable[[], None] | None] = ContextVar("restart", default=None)


def allowed(budget: Budget, endpoint: ModelEndpoint) -> float:
    """The seconds for which this model may be silent."""
    if endpoint.silent_while_working and "turn_timeout" not in budget.model_fields_set:
        return SILENT_WORK_SECONDS
    return budget.turn_timeout


@asynccontextmanager
async def timeout(seconds: float) -> AsyncIterator[Callable[[], None]]:
    """Raise TimeoutError once so many seconds pass with no byte, and with no call of the function that this yields."""
    clock = asyncio.get_running_loop().time
    slack = seconds / 50  # Lets the timer move now and then, instead of with every word.
    restarted, running = clock(), True

    def restart() -> None:
        nonlocal restarted
        if (now := clock()) - restarted > slack and running and not timer.expired():
            timer.reschedule((restarted := now) + seconds + slack)

    async with asyncio.timeout(seconds + slack) as timer:
        token = _restart.set(restart)
        try:
            yield restart
        finally:
            running = False
            _restart.reset(token)


async def watch(response: httpx2.Response) -> None:
    """An HTTP client's hook for responses, which reports their bytes to the timeout around the request."""
    if restart := _restart.get():
        restart()
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Watched(response.stream, restart)


class _Watched(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, restart: Callable[[], None]) -> None:
        self._stream, self._restart = stream, restart

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for block in self._stream:
            self._restart()
            yield block

    async def aclose(self) -> None:
        await self._stream.aclose()
