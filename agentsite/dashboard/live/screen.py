"""What one open session page shows, and the swaps that bring it up to date.

Events only say when to look: the page is drawn from the rows, so a missed or repeated event does no harm.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils.http import urlencode

from agentsite.dashboard import listing, surroundings, transcript
from agentsite.dashboard.live.answer import Answer
from agentsite.dashboard.live.swaps import swap
from sessions_app import tree
from sessions_app.models import Session, Snapshot
from sessions_app.shapes import Frame

REGIONS = ("heading", "alerts", "line", "controls")


def address(session_id: str, tip: str, floor: int) -> str:
    """Where a page connects that shows the branch from depth `floor` to the snapshot `tip`."""
    return f"/ws/pages/sessions/{session_id}/?{urlencode({'tip': tip, 'floor': str(floor)})}"


class Screen:
    def __init__(self, user: User, session_id: str, tip: str, floor: int) -> None:
        self.seq = 0
        self._user, self._session_id, self._tip, self._floor = user, session_id, tip, floor
        self._shown: dict[str, int] = {}
        self._answer: Answer | None = None

    def follow(self, frames: Sequence[Frame]) -> list[dict[str, Any]]:
        """The messages for the page. Words come in one of their own, after the one that makes their place."""
        messages = [self.refresh()] if any(frame.get("seq", 0) > self.seq for frame in frames) else []
        if swaps := self._stream(frames):
            messages.append({"content": swaps})
        return messages

    def refresh(self) -> dict[str, Any]:
        """Raises Session.DoesNotExist."""
        session = surroundings.sessions(self._user).get(id=self._session_id)
        context = surroundings.context(self._user, session)
        before, self._shown = self._shown, {}
        swaps = self._transcript(session, context, before)
        for region in REGIONS:
            swaps += self._morph(region, render_to_string(f"session/{region}.html", context), before)
        self.seq = session.last_seq
        resume = address(session.id, self._tip, self._floor)
        return {"content": swaps, "resume": resume, "title": listing.name(session)}

    def _transcript(self, session: Session, context: dict[str, Any], before: dict[str, int]) -> str:
        tip = surroundings.tip(session)
        shared = self._last_shared_depth(tip)
        if shared is None:
            steps = transcript.window(session, tip)
            self._floor = steps[0].snapshot.depth
            swaps = swap("#steps", "innerMorph", render_to_string("session/steps.html", context | {"steps": steps}))
        else:
            kept, *new = steps = transcript.steps(session, tip, shared)
            name = f"step-{kept.snapshot.id}"
            swaps = self._morph(name, render_to_string("session/step.html", context | {"step": kept}), before)
            if kept.snapshot.id != self._tip:
                swaps += swap(f"#{name} ~ .step", "delete")
            for step in new:
                html = render_to_string("session/step.html", context | {"step": step})
                self._shown[f"step-{step.snapshot.id}"] = hash(html)
                swaps += swap("#steps", "beforeend", html)
        self._tip, turn = tip.id, steps[-1].turn
        if not (turn and steps[-1].is_streaming):
            self._answer = None
        elif not self._answer or self._answer.turn_id != turn.id:
            self._answer = Answer(turn.id)
        return swaps

    def _last_shared_depth(self, tip: Snapshot) -> int | None:
        """Where the page's branch and the session's part, unless that is out of the page's sight or long ago."""
        if tip.id == self._tip:
            return tip.depth
        if tip.parent_id == self._tip:
            return tip.depth - 1
        lowest = max(self._floor, tip.depth - transcript.WINDOW)
        shown = tree.branch(self._tip, lowest).filter(depth__gte=lowest)
        return shown.filter(id__in=tree.lineage(Snapshot, tip.id, lowest)).values_list("depth", flat=True).last()

    def _morph(self, element_id: str, html: str, before: dict[str, int]) -> str:
        self._shown[element_id] = hash(html)
        return "" if before.get(element_id) == hash(html) else swap(f"#{element_id}", "outerMorph", html)

    def _stream(self, frames: Sequence[Frame]) -> str:
        """Join the deltas of each kind, since htmx finds all of a message's targets before it swaps any."""
        if (answer := self._answer) is None:
            return ""
        own = [frame for frame in frames if "seq" not in frame and frame["data"]["turn"] == answer.turn_id]
        swaps = ""
        for kind, group in groupby(sorted(own, key=lambda frame: frame["type"]), lambda frame: frame["type"]):
            deltas = [frame["data"] for frame in group]
            start = max((index for index, delta in enumerate(deltas) if delta["offset"] == 0), default=0)
            show = answer.say if kind == "text.delta" else answer.think
            swaps += show(deltas[start]["offset"], "".join(delta["text"] for delta in deltas[start:]))
        return swaps
