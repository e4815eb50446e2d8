"""Keeping runs that stand side by side up to date, over one WebSocket."""

import asyncio
import json
from contextlib import aclosing, suppress
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.template.loader import render_to_string

from agentsite.dashboard.branches import comparing, replaying
from agentsite.dashboard.live.answer import Answer, stream
from agentsite.dashboard.live.swaps import swap
from agentsite.http.consumers import PageFeed
from runs_app.streams.watch import watch
from sessions_app.db import threads
from sessions_app.payloads import Frame

PAUSE = 0.08


class LanesFeed(PageFeed):
    """A subclass gives a `context` whose `live` lanes are followed, and the `regions` that it fills."""

    def context(self, subject: str) -> dict[str, Any]:
        raise NotImplementedError

    def regions(self, context: dict[str, Any]) -> dict[str, str]:
        """HTML by element id."""
        raise NotImplementedError

    def admits(self) -> bool:
        self._subject: str = self.scope["url_route"]["kwargs"]["subject"]
        self._shown: dict[str, int] = {}
        self._seqs: dict[str, int] = {}
        self._answers: dict[str, Answer] = {}
        try:
            self._opening = self._redraw()
        except ObjectDoesNotExist:
            return False
        return True

    async def feed(self) -> None:
        await self.send(json.dumps({"content": self._opening}))
        batches: asyncio.Queue[list[Frame]] = asyncio.Queue(64)
        tasks = [asyncio.create_task(self._watch(session, seq, batches)) for session, seq in self._seqs.items()]
        tasks.append(asyncio.create_task(self._show(batches)))
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            with suppress(ObjectDoesNotExist):
                done.pop().result()
        finally:
            for task in tasks:
                task.cancel()

    async def _watch(self, session_id: str, after: int, batches: asyncio.Queue[list[Frame]]) -> None:
        async with aclosing(watch(session_id, after, allowed=lambda: self.viewer.may_read(session_id))) as found:
            async for batch in found:
                if batch:
                    await batches.put(batch)
                    await asyncio.sleep(PAUSE)

    async def _show(self, batches: asyncio.Queue[list[Frame]]) -> None:
        while True:
            frames = await batches.get()
            while not batches.empty():
                frames += batches.get_nowait()
            for content in filter(None, await threads.read(self._follow, frames)):
                await self.send(json.dumps({"content": content}))
            await asyncio.sleep(PAUSE)

    def _follow(self, frames: list[Frame]) -> list[str]:
        """Words come in a message of their own, after the one that makes their place."""
        is_stale = any(frame.get("seq", 0) > self._seqs[frame["session"]] for frame in frames)
        words = (frame for frame in frames if frame["type"] != "tool.delta")
        return [self._redraw() if is_stale else "", stream(words, self._answers)]

    def _redraw(self) -> str:
        context = self.context(self._subject)
        self._seqs |= {lane.run.session_id: lane.run.session.last_seq for lane in context["live"]}
        streaming = [turn for lane in context["live"] for turn in lane.streaming]
        self._answers = {turn: self._answers.get(turn) or Answer(turn) for turn in streaming}
        changed = {name: html for name, html in self.regions(context).items() if self._shown.get(name) != hash(html)}
        self._shown |= {name: hash(html) for name, html in changed.items()}
        return "".join(swap(f"#{name}", "outerMorph", html) for name, html in changed.items())


class ComparisonFeed(LanesFeed):
    def context(self, subject: str) -> dict[str, Any]:
        return comparing.context(self.viewer.user, subject)

    def regions(self, context: dict[str, Any]) -> dict[str, str]:
        return {
            f"lane-{lane.run.id}": render_to_string("agentsite/branches/lane.html", context | {"lane": lane})
            for lane in context["lanes"]
        }


class ReplayFeed(LanesFeed):
    def context(self, subject: str) -> dict[str, Any]:
        return replaying.context(self.viewer.user, subject, self.query.get("page", ""))

    def regions(self, context: dict[str, Any]) -> dict[str, str]:
        return {"replay": render_to_string("agentsite/branches/pairs.html", context)}
