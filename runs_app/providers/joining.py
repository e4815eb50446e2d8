"""Joins frames that arrive together and only continue one text.

An SDK spends as long on a frame of one word as on a frame of a hundred. Nothing is held back, so a word is never late;
but a process that falls behind finds more in each read, and so catches up.
"""

import re
from collections.abc import AsyncIterator

import httpx2

_TEXT = re.compile(rb'"(?:content|reasoning|reasoning_content|arguments|delta)": ?"((?:[^"\\]++|\\.)++)"')
_VARYING = re.compile(rb'"(?:created|sequence_number)": ?\d+|"obfuscation": ?"\w*"')
# Frames with these say more than their text. A blank one stays apart, since blanks that open an answer are dropped.
_MORE = re.compile(rb'"(?:usage|logprobs|annotations|reasoning_details)": ?(?:\{|\[[^]])|"(?:name|error)"')
_BLANK = re.compile(rb"(?: |\\[nrt])+")


async def attach(response: httpx2.Response) -> None:
    """A client's hook for responses."""
    headers = response.headers
    if headers.get("content-type", "").startswith("text/event-stream") and "content-encoding" not in headers:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Joined(response.stream)


def join(block: bytes) -> bytes:
    """The first and the last piece may be parts of frames, so they stay as they are."""
    if len(frames := block.split(b"\n\n")) < 4:
        return block
    joined, rest, last_form = [frames[0]], b"", None
    for frame in frames[1:-1]:
        found = list(_TEXT.finditer(frame))
        start, end = found[0].span(1) if len(found) == 1 else (0, 0)
        text = frame[start:end]
        plain = text and not _BLANK.fullmatch(text) and not _MORE.search(frame)
        form = _VARYING.sub(b"", frame[:start] + b"\0" + frame[end:]) if plain else None
        if form and form == last_form:
            joined.append(text)
        else:
            joined += [rest, b"\n\n", frame[:end]]
            rest, last_form = frame[end:], form
    return b"".join([*joined, rest, b"\n\n", frames[-1]])


class _Joined(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for block in self._stream:
            yield join(block)

    async def aclose(self) -> None:
        await self._stream.aclose()
