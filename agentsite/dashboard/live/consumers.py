import asyncio
import json
from contextlib import aclosing, suppress
from functools import partial

from django.core.exceptions import PermissionDenied
from django.template.loader import render_to_string

from agentsite.dashboard import listing
from agentsite.dashboard.live.page_state import PageState
from agentsite.dashboard.live.rendering import View
from agentsite.dashboard.live.swaps import swap
from agentsite.dashboard.teams import switcher
from agentsite.http.consumers import PageFeed
from runs_app import access
from runs_app.streams import poller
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
        found = Session.objects.filter(id=self.session_id).only("owner", "project", "source", "parent").first()
        if found is None:
            return False
        self._current_audience = partial(access.audience, self.viewer.user, found)
        self._audience = self._current_audience()
        view = View(self.session_id, tip, int(floor), int(mark), bool(self.query.get("reading")))
        self.state = PageState(self.viewer.user, self._audience, view)
        return self.viewer.may_read(self.session_id)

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
        if farewell := await threads.read(self._farewell):
            await self.send(json.dumps({"content": farewell}))

    def _match_relays(self, group: asyncio.TaskGroup) -> None:
        for session_id in self._relays.keys() - self.state.seqs.keys():
            self._relays.pop(session_id).cancel()
        for session_id in self.state.seqs.keys() - self._relays.keys():
            self._relays[session_id] = group.create_task(self._relay(group, session_id, self.state.seqs[session_id]))

    async def _relay(self, group: asyncio.TaskGroup, session_id: str, after: int) -> None:
        with suppress(Session.DoesNotExist):
            async with aclosing(watch(session_id, after, allowed=self._is_unchanged)) as batches:
                async for batch in batches:
                    async with self._render_lock:
                        for message in await self.state.follow(batch):
                            await self.send(json.dumps(message))
                        self._match_relays(group)
                    await asyncio.sleep(SESSION_PAUSE)

    def _is_unchanged(self) -> bool:
        """Whether the reader still has the rights that the page's controls were drawn for."""
        key = ("audience", self.viewer.user.pk, self.session_id)
        return self.viewer.may_read(self.session_id) and (
            poller.once_per_poll(key, self._current_audience) == self._audience
        )

    def _farewell(self) -> str:
        """Say why the feed ends, if that is a change of the reader's rights."""
        if not (self.viewer.is_signed_in() and Session.objects.filter(id=self.session_id).exists()):
            return ""
        if self.viewer.may_read(self.session_id):
            return swap("#connection-over", "innerHTML", render_to_string("agentsite/teams/role_changed.html"))
        return _closed("session")


class ListFeed(PageFeed):
    """Changes to one's own sessions show at once, and those to colleagues' at the next poll."""

    async def feed(self) -> None:
        changed, shown = asyncio.Event(), ""
        try:
            async with hub.listening(hub.owner_group(self.viewer.user.pk), lambda hint: changed.set()):
                while html := await threads.read(self._render):
                    if html != shown:
                        await self.send(json.dumps({"content": swap("#sessions", "outerMorph", shown := html)}))
                    await asyncio.sleep(LIST_PAUSE)
                    with suppress(TimeoutError):
                        await asyncio.wait_for(changed.wait(), SEARCH_POLL if self.query.get("q") else LIST_POLL)
                    changed.clear()
        except PermissionDenied:
            await self.send(json.dumps({"content": _closed("project")}))

    def _render(self) -> str:
        if not self.viewer.is_signed_in():
            return ""
        user = User.objects.get(pk=self.viewer.user.pk)  # A right to review may have been taken.
        context = listing.context(user, self.query, switcher.named(user, self.query))
        return render_to_string("agentsite/home/sessions.html", context)


def _closed(what: str) -> str:
    """Return the swap that puts a notice in the place of the whole page."""
    return swap("#closed", "innerHTML", render_to_string("agentsite/teams/closed.html", {"what": what}))
