"""Agentsite as a target: `agentsite serve`, with the default settings."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from benchmarks.meters import Meter, sqlite_size
from benchmarks.model import Play
from benchmarks.target import Bench, Target, events
from tests.support.site import Site


def new_site(bench: Bench, **env: str) -> Any:
    """A home and a port, with nothing running yet."""
    site = bench.cleanup.enter_context(Site(bench.folder, None, env={"AGENTSITE_MODULES": "benchmarks.tools", **env}))
    del site.env["AGENTSITE_LEASE_SECONDS"]
    site.forked = False
    return site


class Agentsite(Target):
    def __init__(self, bench: Bench, *flags: str, context_window: int = 1_000_000, **env: str) -> None:
        super().__init__(bench)
        self.site = new_site(bench, **env)
        self.serve(*flags)
        self.database: Path = self.site.home / "agentsite.sqlite3"
        self.url: str = self.site.url
        self.authorization: dict[str, str] = self.site.api.authorization
        endpoint = {"provider": "openai-compatible", "base_url": f"{bench.model_url}/v1", "api_key": "none"}
        self.site.api.post("models/", name="scripted", model_id="scripted", context_window=context_window, **endpoint)
        self.site.api.post("agents/", name="bench", model="scripted", tools=["add"])
        self.site.api.post("agents/", name="payer", model="scripted", tools=["pay"])

    def serve(self, *flags: str) -> None:
        self.meter = Meter(self.site.serve(*flags).pid)

    async def post(self, path: str, **body: Any) -> Any:
        async with self.http.post(f"{self.url}/api/v1/{path}", json=body, headers=self.authorization) as response:
            return await response.json()

    async def get(self, path: str, **query: str | int) -> Any:
        async with self.http.get(f"{self.url}/api/v1/{path}", params=query, headers=self.authorization) as response:
            return await response.json()

    async def new_session(self, agent: str = "bench") -> str:
        """It has a title, since no peer asks the model for one."""
        return str((await self.post("sessions/", agent=agent, title="bench"))["id"])

    async def ask(self, session: str, text: str) -> AsyncIterator[str]:
        url = f"{self.url}/api/v1/sessions/{session}/runs/"
        async with self.http.post(url, json={"input": text, "stream": True}, headers=self.authorization) as response:
            async for name, event in events(response):
                if name == "text.delta":
                    yield event["data"]["text"]

    async def start(self, play: Play, agent: str = "bench") -> None:
        """A run in a new session, which nobody watches."""
        await self.post(f"sessions/{await self.new_session(agent)}/runs/", input=str(play))

    async def start_waiting(self) -> None:
        await self.start(Play(calls=1, tool="pay", words=1), "payer")

    async def until_waiting(self, calls: int) -> None:
        while len((await self.get("tool-calls/", status="waiting"))["results"]) < calls:  # noqa: ASYNC110
            await asyncio.sleep(0.1)

    async def cancel(self, session: str) -> None:
        await self.post(f"sessions/{session}/cancel/")

    def stored_bytes(self) -> int:
        return sqlite_size(self.database)
