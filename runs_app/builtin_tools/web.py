"""Reading the web."""

import asyncio
from typing import Annotated

import aiohttp
from pydantic import Field

from runs_app.builtin_tools.viewing import view
from runs_app.conf import app_settings
from runs_app.media import BINARY, TEXT, media_type
from runs_app.tools import File, ToolError, tool
from runs_app.web import guard, media

MAX_REDIRECTS = 5
CONVERTING_SECONDS = 90
HEADERS = {"User-Agent": "Agentsite", "Accept": "text/markdown, text/html;q=0.9, */*;q=0.8"}


@tool(effect="repeatable", read_only=True, timeout=app_settings.AGENTSITE_FETCH_SECONDS + CONVERTING_SECONDS)
async def fetch_url(
    url: Annotated[str, Field(description="The whole address, such as https://example.com/page.")],
) -> str | File:
    """Fetch a public http or https URL: a web page as Markdown, other text or JSON, an image or a document."""
    seconds = app_settings.AGENTSITE_FETCH_SECONDS
    try:
        async with asyncio.timeout(seconds), guard.session(headers=HEADERS, timeout=aiohttp.ClientTimeout()) as client:
            response = await client.get(guard.check_url(url.strip()), max_redirects=MAX_REDIRECTS + 1)
            async with response:
                media.check_type(response.content_type)
                body = await _download(response)
        text = await asyncio.to_thread(_read, response, body)
    except media.NotText:
        if response.ok:
            raise ToolError(
                f"That URL holds binary data ({response.content_type}), not text, an image or a document."
            ) from None
        text = ""
    except guard.Refused as error:
        raise ToolError(str(error)) from None
    except TimeoutError:
        raise ToolError(f"The response did not arrive within the limit of {seconds:g} s.") from None
    except aiohttp.TooManyRedirects:
        raise ToolError(f"That URL redirects more than {MAX_REDIRECTS} times.") from None
    except aiohttp.RedirectClientError as error:
        raise ToolError(f"That URL redirects to something other than an http or https URL: {error}") from None
    except aiohttp.ClientError as error:
        raise ToolError(f"That URL could not be fetched: {error}") from None
    if not response.ok:
        raise ToolError(f"The server answered {response.status} {response.reason}.\n\n{str(text)[:2000]}".strip())
    return text or "The response holds no text."


async def _download(response: aiohttp.ClientResponse) -> bytes:
    """The limit counts decompressed bytes."""
    body, limit = bytearray(), app_settings.AGENTSITE_FETCH_BYTES
    async for chunk in response.content.iter_chunked(2**16):
        body += chunk
        if len(body) > limit:
            raise ToolError(f"The response is larger than the limit of {limit:,} bytes.")
    return bytes(body)


def _read(response: aiohttp.ClientResponse, body: bytes) -> str | File:
    from runs_app.web.reading import readable  # noqa: PLC0415 - its parsers would take 6 MB of every process

    if response.ok and media_type(body) not in (TEXT, BINARY):
        return view(body, response.url.name or str(response.url.host), None)
    return readable(body, response.content_type, response.charset, str(response.url))
