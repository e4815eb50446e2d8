"""A response that is known only after a wait, which holds no thread."""

from collections.abc import AsyncIterator, Awaitable, Callable

from asgiref.sync import async_to_sync
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

SETTLES = "agentsite.settles"  # In the scope of a request whose handler calls `DeferredResponse.settle`.


def defer(request: HttpRequest, make: Callable[[], Awaitable[HttpResponse]]) -> HttpResponseBase:
    """Answer with what `make` returns. Under Django's own handler, which gives each request a thread, wait on that."""
    return DeferredResponse(make) if SETTLES in getattr(request, "scope", ()) else async_to_sync(make)()


class DeferredResponse(StreamingHttpResponse):
    """Takes the status, headers and body of what `make` returns, once it is settled."""

    def __init__(self, make: Callable[[], Awaitable[HttpResponse]]) -> None:
        self._make = make
        self._made: HttpResponse | None = None
        super().__init__(self._body())

    async def settle(self) -> HttpResponse:
        if self._made is None:
            self._made = await self._make()
            self.status_code = self._made.status_code
            for name, value in self._made.items():
                self[name] = value
        return self._made

    async def _body(self) -> AsyncIterator[bytes]:
        yield (await self.settle()).content
