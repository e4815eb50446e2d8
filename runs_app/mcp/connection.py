"""One connection to one server. Every Failure that leaves here has had the server's secrets taken out."""

import asyncio
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import httpx2
import mcp_types as types
import pydantic
from mcp.client import Client
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.shared.exceptions import ConnectionClosedError, MCPError

from runs_app.mcp import describing, listing, transports
from runs_app.mcp.endpoint import ServerEndpoint
from runs_app.mcp.failures import Broken, Declined, Failure, Lost, Unreachable
from runs_app.mcp.wire import Wire, http_failure
from runs_app.tools import File, ToolError
from sessions_app.text import clean, clip

CONNECT_SECONDS = 20
LIST_SECONDS = 10
FRESH_SECONDS = 30
CLOSE_SECONDS = 4
MAX_PAGES = 100
LONGEST_INSTRUCTIONS = 8000

_IDENTITY = types.Implementation(name="agentsite", version=version("agentsite"))


class Connection:
    """A task of its own holds the SDK's client, which must be entered and left in one task and outlives any run."""

    def __init__(self, endpoint: ServerEndpoint) -> None:
        self.endpoint = endpoint
        self.tools: list[listing.Listed] = []
        self.instructions = ""
        self.usable = True
        self.timed_out = False
        self._fresh_until = 0.0
        self._calls = 0
        self._errors = bytearray()
        self._client: Client | None = None
        self._failure: Failure = Unreachable("was disconnected")
        self._settled, self._finished = asyncio.Event(), asyncio.Event()
        self.task = asyncio.create_task(self._hold())

    @property
    def stale(self) -> bool:
        """Never during a call: a server that does one thing at a time would seem to be down."""
        return not self._calls and time.monotonic() > self._fresh_until

    @property
    def last_words(self) -> str:
        """The end of the program's standard error."""
        return clean(self.endpoint.redact(self._errors.decode(errors="replace")))[-1000:].strip()

    async def opened(self) -> None:
        await self._settled.wait()
        if self._client is None:
            raise self._failure

    async def refresh(self) -> None:
        assert self._client
        try:
            async with asyncio.timeout(LIST_SECONDS):
                await self._list(self._client)
        except Exception as error:
            raise self._explain(error) from None

    async def call(self, name: str, arguments: dict[str, Any], show: Callable[[str], None]) -> str | list[str | File]:
        """Raises a Failure, or ToolError for a result marked as an error. Cancelling it tells the server."""

        async def progress(progress: float, total: float | None, message: str | None) -> None:
            if message:
                show(f"{self.endpoint.redact(message)}\n")

        if not (self.usable and self._client):
            raise Unreachable("closed the connection")
        self._calls += 1
        try:
            reply = await self._client.call_tool(name, arguments, progress_callback=progress)
        except Exception as error:
            if isinstance(failure := self._explain(error), Unreachable | Lost):
                self.usable = False
            raise failure from None
        finally:
            self._calls -= 1
            if not self.usable:
                self.retire()
        text, files = describing.result(reply)
        if reply.is_error:
            raise ToolError(self.endpoint.redact(text) or "The tool failed and gave no reason.")
        return [*filter(None, [text]), *files] if files else text

    def retire(self) -> None:
        """Take no more calls, and close once those in flight have ended."""
        self.usable = False
        if not self._calls:
            self._finished.set()

    async def close(self) -> None:
        self.usable = False
        self._finished.set()
        if not self._settled.is_set():
            self.task.cancel()
        await asyncio.wait([self.task], timeout=CLOSE_SECONDS)
        self.task.cancel()

    async def _hold(self) -> None:
        endpoint, wire = self.endpoint, Wire(self.retire)
        transport = transports.stdio(endpoint, self._errors) if endpoint.command else transports.http(endpoint, wire)
        client = Client(
            wire.around(transport),
            client_info=_IDENTITY,
            message_handler=self._hear,
            validate_tool_results=False,
            cache=None,
            mode="legacy" if endpoint.sse else "auto",
        )
        try:
            async with asyncio.timeout(CONNECT_SECONDS) as limit, client:
                await self._list(client)
                limit.reschedule(None)
                self.instructions = clean(clip(client.instructions or "", LONGEST_INSTRUCTIONS)).strip()
                self._client = client
                self._settled.set()
                await self._finished.wait()
                limit.reschedule(asyncio.get_running_loop().time() + CONNECT_SECONDS)
        except Exception as error:
            self._failure = self._explain(error)
        finally:
            self.usable = False
            self._settled.set()

    async def _list(self, client: Client) -> None:
        pages = [await client.list_tools()]
        while cursor := pages[-1].next_cursor:
            if len(pages) == MAX_PAGES:
                raise Broken(f"lists more than {MAX_PAGES} pages of tools")
            pages.append(await client.list_tools(cursor=cursor))
        tools = [tool for page in pages for tool in page.tools]
        self.tools = await asyncio.to_thread(
            lambda: [listing.read(tool.name, tool.description, tool.input_schema) for tool in tools]
        )
        self._fresh_until = time.monotonic() + FRESH_SECONDS

    async def _hear(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._fresh_until = 0

    def _explain(self, error: BaseException) -> Failure:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        self.timed_out = isinstance(error, TimeoutError) or isinstance(error.__cause__, httpx2.ConnectTimeout)
        failure = _classify(error)
        return type(failure)(clean(clip(self.endpoint.redact(str(failure)), 2000)))


def _classify(error: BaseException) -> Failure:
    match error:
        case Failure():
            return error
        case MCPError(error=types.ErrorData(data=Failure() as failure)):
            return failure
        case AuthorizationRequiredError() | MCPError(__cause__=AuthorizationRequiredError()):
            return Unreachable("needs staff to sign in to it, under Settings")
        case OAuthError() | MCPError(__cause__=OAuthError()):
            return Unreachable(
                f"could not be signed in to: {error if isinstance(error, OAuthError) else error.__cause__}"
            )
        case httpx2.ConnectError() | httpx2.ConnectTimeout():
            return Unreachable(f"cannot be reached: {str(error) or 'timed out'}")
        case httpx2.HTTPStatusError():
            return http_failure(error.response.status_code)
        # The same cause under another message is a failure to resume a reply, after the request had arrived.
        case ConnectionClosedError(__cause__=httpx2.ConnectError() | httpx2.ConnectTimeout() as cause) if (
            error.message.startswith("HTTP request failed")
        ):
            return Unreachable(f"cannot be reached: {str(cause) or 'timed out'}")
        case ConnectionClosedError():
            return Lost("closed the connection")
        case MCPError() if error.message.startswith(("Connection closed", "SSE stream")):
            return Lost("closed the connection")
        case MCPError():
            return Declined(f"answered with the error {error.code}: {error.message}")
        case pydantic.ValidationError():
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the result"
            return Broken(f"broke the protocol: it sent {describing.shape(first['input'])} ({place}: {first['msg']})")
        case TimeoutError():
            return Lost("did not answer in time")
        case OSError():
            return Unreachable(f"cannot be started: {error}")
    return Lost(f"failed: {type(error).__name__}: {error}")
