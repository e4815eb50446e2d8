"""What one open session page shows, and the messages that bring it up to date.

Events only say when to look: the page is rendered from the rows, so a missed or repeated event does no harm.
"""

import asyncio
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

from agentsite.dashboard.live.answer import Answer, only_appends, stream
from agentsite.dashboard.live.rendering import Rendering, View, render
from sessions_app.db import threads
from sessions_app.models import Session
from sessions_app.payloads import Frame
from sessions_app.users import User

SHARED_SECONDS = 2

_latest: dict[Hashable, asyncio.Task[Rendering]] = {}


class PageState:
    """Tracks what one open page shows. Its coroutines raise Session.DoesNotExist."""

    def __init__(self, user: User, audience: Hashable, view: View) -> None:
        self.seqs: dict[str, int] = {}
        self._user, self._audience, self._view = user, audience, view
        self._shown: dict[str, int] = {}
        self._answers: dict[str, Answer] = {}

    async def open(self) -> dict[str, Any]:
        """Render the page's first update. It is not shared, since an older one would undo what the page has loaded."""
        return self.show(await threads.read(render, self._user, self._view))

    async def follow(self, frames: Sequence[Frame]) -> list[dict[str, Any]]:
        """The messages for the page. Words come in one of their own, after the one that makes their place."""
        news = {
            frame["session"]: frame["seq"]
            for frame in frames
            if frame.get("seq", 0) > self.seqs.get(frame["session"], 0)
        }
        messages = [self.show(await self._rendering(self.seqs | news))] if news else []
        if self._view.reading:
            return messages
        if only_appends(frames):
            swaps = stream(frames, self._answers)
        else:
            swaps = await threads.read(stream, frames, self._answers)
        return [*messages, {"content": swaps}] if swaps else messages

    def show(self, rendering: Rendering) -> dict[str, Any]:
        changed = [part.swap for part in rendering.parts if self._shown.get(part.element) != part.fingerprint]
        self._shown = {part.element: part.fingerprint for part in rendering.parts if part.element}
        self._answers = {turn: self._answers.get(turn) or Answer(turn) for turn in rendering.streaming}
        self._view, self.seqs = rendering.view, rendering.seqs
        return {"content": "".join(changed), "resume": rendering.address, "title": rendering.title}

    async def _rendering(self, seqs: dict[str, int]) -> Rendering:
        """Get a rendering with these events in it: another page's with the same view and rights, or a new one."""
        key, tried = (self._audience, self._view), None
        while (task := _latest.get(key)) and task is not tried:
            tried = task
            with suppress(Session.DoesNotExist):  # It may only be the other page's reader who has lost it.
                if self._suits(rendering := await asyncio.shield(task), seqs):
                    return rendering
        task = _latest[key] = asyncio.create_task(threads.read(render, self._user, self._view))
        task.add_done_callback(lambda done: done.get_loop().call_later(SHARED_SECONDS, _forget, key, done))
        return await asyncio.shield(task)

    def _suits(self, rendering: Rendering, seqs: dict[str, int]) -> bool:
        """The other page's reader may have got another role since that page was opened."""
        if rendering.audience != self._audience or rendering.only_for not in (None, self._user.pk):
            return False
        return all(rendering.seqs.get(session_id, seq) >= seq for session_id, seq in seqs.items())


def _forget(key: Hashable, task: asyncio.Task[Rendering]) -> None:
    if _latest.get(key) is task:
        del _latest[key]
