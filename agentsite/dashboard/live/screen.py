"""What one open session page shows, and the swaps that bring it up to date.

Events only say when to look: the page is drawn from the rows, so a missed or repeated event does no harm.
"""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils.http import urlencode

from agentsite.dashboard import activity, listing, surroundings, transcript
from agentsite.dashboard.live.answer import Answer, stream
from agentsite.dashboard.live.swaps import swap
from agentsite.dashboard.steps import Step
from sessions_app import tree
from sessions_app.models import Session, Snapshot
from sessions_app.shapes import Frame

REGIONS = ("heading", "alerts", "line", "progress", "controls", "contents")
REGIONS_WHEN_READING = ("heading", "contents")


def address(session_id: str, tip: str, floor: int, mark: int = 0, reading: bool = False) -> str:
    """Where a page connects that shows the branch from depth `floor` to the snapshot `tip`."""
    query = {"tip": tip, "floor": str(floor), "mark": str(mark), "reading": "1" if reading else ""}
    return f"/ws/pages/sessions/{session_id}/?{urlencode(query)}"


def regions_context(user: User, session: Session) -> dict[str, Any]:
    around = surroundings.context(user, session)
    return around | activity.context(session, around["line"]) | {"tip": surroundings.tip(session)}


class Screen:
    """`seqs` names the last event drawn, for the session and for each subagent's that is nested in the page.

    A page that is `reading` a branch keeps its transcript wherever the head goes.
    """

    def __init__(self, user: User, session_id: str, tip: str, floor: int, mark: int = 0, reading: bool = False) -> None:
        self.seqs: dict[str, int] = {}
        self._user, self._session_id, self._tip, self._floor = user, session_id, tip, floor
        self._mark, self._reading = mark, reading
        self._shown: dict[str, int] = {}
        self._answers: dict[str, Answer] = {}

    def follow(self, frames: Sequence[Frame]) -> list[dict[str, Any]]:
        """The messages for the page. Words come in one of their own, after the one that makes their place."""
        is_stale = any(frame.get("seq", 0) > self.seqs.get(frame["session"], 0) for frame in frames)
        messages = [self.refresh()] if is_stale else []
        if not self._reading and (swaps := stream(frames, self._answers)):
            messages.append({"content": swaps})
        return messages

    def refresh(self) -> dict[str, Any]:
        """Raises Session.DoesNotExist."""
        session = surroundings.sessions(self._user).get(id=self._session_id)
        context = regions_context(self._user, session) | {"mark": self._mark, "reading": self._reading}
        before, self._shown = self._shown, {}
        self.seqs = {session.id: session.last_seq}
        swaps = "" if self._reading else self._transcript(session, context, before)
        for region in REGIONS_WHEN_READING if self._reading else REGIONS:
            swaps += self._morph(region, render_to_string(f"session/{region}.html", context), before)
        resume = address(session.id, self._tip, self._floor, self._mark, self._reading)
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
        self._tip = tip.id
        self._listen_to(list(steps[-1].with_nested()))
        return swaps

    def _listen_to(self, steps: list[Step]) -> None:
        streaming = [step.turn.id for step in steps if step.turn and step.is_streaming]
        self._answers = {turn: self._answers.get(turn) or Answer(turn) for turn in streaming}
        children = [card.child.session for step in steps for card in step.cards if card.child and card.awaits_child]
        self.seqs |= {child.id: child.last_seq for child in children}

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
