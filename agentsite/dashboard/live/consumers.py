import asyncio
import json
from contextlib import aclosing, suppress

from django.template.loader import render_to_string

from agentsite.dashboard import listing
from agentsite.dashboard.live.page_state import PageState
from agentsite.dashboard.live.rendering import View
from agentsite.dashboard.live.swaps import swap
from agentsite.http.consumers import PageFeed
from runs_app.streams.watch import watch
from sessions_app.db import threads
from sessions_app.models import Session
from sessions_app.pubsub import hub
from sessions_app.users import User

# What arrives during a pause is rendered at once, which bounds the cost of a fast model or of many sessions.
SESSION_PAUSE = 0.04
LIST_PAUSE = 0.25
LIST_POLL = 5
SEARCH_POLL = 30


class SessionFeed(PageFeed):
    def admits(self) -> bool:
        self.session_id: str = self.scope["url_route"]["kwargs"]["session_id"]
        tip, floor, mark = self.query.get("tip", ""), self.query.get("floor", ""), self.query.get("mark", "0")
        if not (tip.isalnum() and floor.isdecimal() and len(floor) < 10 and mark.isdecimal() and len(mark) < 19):
            return False
        if (owner_id := Session.objects.filter(id=self.session_id).values_list("owner", flat=True).first()) is None:
            return False
        view = View(self.session_id, tip, int(floor), int(mark), bool(self.query.get("reading")))
        self.state = PageState(self.viewer.user, owner_id, view)
        return self._may_read()

    async def feed(self) -> None:
        """Run one relay for the session, and one for each subagent while it is nested in the page."""
        self._render_lock = asyncio.Lock()
        self._relays: dict[str, asyncio.Task[None]] = {}
        with suppress(Session.DoesNotExist):
            await self.send(json.dumps(await self.state.open()))
            async with asyncio.TaskGroup() as group:
                self._match_relays(group)
                await asyncio.wait([self._relays[self.session_id]])
                for relay in self._relays.values():
                    relay.cancel()

    def _match_relays(self, group: asyncio.TaskGroup) -> None:
        for session_id in self._relays.keys() - self.state.seqs.keys():
            self._relays.pop(session_id).cancel()
        for session_id in self.state.seqs.keys() - self._relays.keys():
            self._relays[session_id] = group.create_task(self._relay(group, session_id, self.state.seqs[session_id]))

    async def _relay(self, group: asyncio.TaskGroup, session_id: str, after: int) -> None:
        with suppress(Session.DoesNotExist):
            async with aclosing(watch(session_id, after, allowed=self._may_read)) as batches:
                async for batch in batches:
                    async with self._render_lock:
                        for message in await self.state.follow(batch):
                            await self.send(json.dumps(message))
                        self._match_relays(group)
                    await asyncio.sleep(SESSION_PAUSE)

    def _may_read(self) -> bool:
        return self.viewer.may_read(self.session_id)


class ListFeed(PageFeed):
    async def feed(self) -> None:
        changed, shown = asyncio.Event(), ""
        async with hub.listening(hub.owner_group(self.viewer.user.pk), lambda hint: changed.set()):
            while html := await threads.read(self._render):
                if html != shown:
                    await self.send(json.dumps({"content": swap("#sessions", "outerMorph", shown := html)}))
                await asyncio.sleep(LIST_PAUSE)
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), SEARCH_POLL if self.query.get("q") else LIST_POLL)
                changed.clear()

    def _render(self) -> str:
        if not self.viewer.is_signed_in():
            return ""
        user = User.objects.get(pk=self.viewer.user.pk)  # A right to review may have been taken.
        return render_to_string("agentsite/home/sessions.html", listing.context(user, self.query))
