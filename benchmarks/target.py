"""A server under measurement, and what surrounds it."""

import json
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp

from benchmarks import model
from benchmarks.meters import Meter
from benchmarks.model import Play


class Spoiled(Exception):
    """The work was not done, so its figures would mean nothing."""


@dataclass
class Bench:
    """A scratch folder, a model server and an HTTP client. What is put on `cleanup` ends with them."""

    folder: Path
    model_url: str
    http: aiohttp.ClientSession
    cleanup: ExitStack

    async def gate(self, name: str) -> Any:
        async with self.http.get(f"{self.model_url}/gates/{name}") as response:
            return await response.json()

    async def open_gate(self, name: str) -> None:
        (await self.http.post(f"{self.model_url}/gates/{name}")).release()


@asynccontextmanager
async def new_bench() -> AsyncIterator[Bench]:
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="agentsite-benchmark-")))
        model_url = cleanup.enter_context(model.serving(folder))
        unlimited = aiohttp.TCPConnector(limit=0)
        async with aiohttp.ClientSession(connector=unlimited, raise_for_status=True, read_bufsize=2**24) as http:
            yield Bench(folder, model_url, http, cleanup)


class Target(ABC):
    """Making one starts the server, with one agent that has the scripted model and the tool `add`."""

    meter: Meter

    def __init__(self, bench: Bench) -> None:
        self.bench, self.http = bench, bench.http

    @abstractmethod
    async def new_session(self) -> str: ...

    @abstractmethod
    def ask(self, session: str, text: str) -> AsyncIterator[str]:
        """The answer in the pieces in which it arrives. It ends when the run has."""

    @abstractmethod
    async def cancel(self, session: str) -> None: ...

    @abstractmethod
    def stored_bytes(self) -> int: ...

    async def exchange(self, session: str, play: Play, padding: str = "") -> float:
        """The seconds from sending a message to the end of its run."""
        began = time.perf_counter()
        pieces = [piece async for piece in self.ask(session, f"{play} {padding}")]
        seconds = time.perf_counter() - began
        expect("words", play.words, len("".join(pieces).split()))
        return seconds

    async def converse(self, session: str, numbers: range) -> list[float]:
        """Exchanges that each say 1,000 bytes, half of them in the message and half in the answer."""
        return [await self.exchange(session, Play(words=100), f"{number:04} " * 95) for number in numbers]


def expect(what: str, wanted: object, got: object) -> None:
    if got != wanted:
        raise Spoiled(f"Expected {wanted} {what}, and got {got}.")


async def events(response: aiohttp.ClientResponse) -> AsyncIterator[tuple[str, Any]]:
    """Server-sent events whose data is one line of JSON, with their names."""
    name = b""
    async for line in response.content:
        label, _, value = line.partition(b":")
        if label == b"event":
            name = value.strip()
        elif label == b"data":
            yield name.decode(), json.loads(value)
            name = b""
