"""A session's live parts as HTML. It depends on no page's past, so pages that show the same can share one rendering."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlencode

from agentsite.dashboard import activity, listing, session_context, transcript
from agentsite.dashboard.live.swaps import swap
from agentsite.dashboard.steps import Step
from runs_app import access
from sessions_app import tree
from sessions_app.models import Session, Snapshot
from sessions_app.users import User

REGIONS = ("heading", "about", "alerts", "queue", "progress", "controls", "contents")
REGIONS_WHEN_READING = ("heading", "about", "contents")


class View(NamedTuple):
    """A page shows the branch from depth `floor` to the snapshot `tip`. If `reading`, it ignores the head."""

    session_id: str
    tip: str
    floor: int
    mark: int = 0
    reading: bool = False

    @property
    def address(self) -> str:
        """Where the page connects."""
        query = {"tip": self.tip, "floor": str(self.floor), "mark": str(self.mark), "reading": "1" * self.reading}
        return f"{reverse('agentsite:home')}ws/pages/sessions/{self.session_id}/?{urlencode(query)}"


class Part(NamedTuple):
    """One swap of an update. A page whose `element` has this `fingerprint` already is spared the swap."""

    swap: str
    element: str = ""
    fingerprint: int = 0


@dataclass(frozen=True)
class Rendering:
    """A page's update.

    `seqs` names the last event rendered, for the session and for each subagent's that is nested in the page.
    It suits all readers of its `audience`, unless a call in it waits for a second person: then `only_for` is its user.
    """

    view: View
    address: str
    title: str
    parts: list[Part]
    seqs: dict[str, int]
    streaming: list[str]
    audience: Hashable
    only_for: int | None


def render(user: User, view: View) -> Rendering:
    """What takes a page from this view to the present. Raises Session.DoesNotExist."""
    session = session_context.sessions(user).get(id=view.session_id)
    context = regions_context(user, session) | {"mark": view.mark, "reading": view.reading}
    parts: list[Part] = []
    live: list[Step] = []
    if not view.reading:
        tip = session_context.tip(session)
        if (shared := _last_shared_depth(view, tip)) is None:
            steps = transcript.window(session, tip)
            html = render_to_string("agentsite/session/steps.html", context | {"steps": steps})
            parts, view = [Part(swap("#steps", "innerMorph", html))], view._replace(floor=steps[0].snapshot.depth)
        else:
            steps = transcript.steps(session, tip, shared)
            parts = list(_from_shared_step(view, steps, context))
        view, live = view._replace(tip=tip.id), list(steps[-1].with_nested())
    for region in REGIONS_WHEN_READING if view.reading else REGIONS:
        parts.append(_morph(region, render_to_string(f"agentsite/session/{region}.html", context)))
    children = [card.child.session for step in live for card in step.cards if card.child and card.awaits_child]
    seqs = {each.id: each.last_seq for each in (session, *children)}
    streaming = [step.turn.id for step in live if step.turn and step.is_streaming]
    personal = any(card.call and card.call.waits_for_other for step in live for card in step.cards)
    readers = access.audience(user, session), user.pk if personal else None
    return Rendering(view, view.address, listing.name(session), parts, seqs, streaming, *readers)


def regions_context(user: User, session: Session) -> dict[str, Any]:
    around = session_context.context(user, session)
    return around | activity.context(session, around["queue"]) | {"tip": session_context.tip(session)}


def _last_shared_depth(view: View, tip: Snapshot) -> int | None:
    """The depth of the last step that page and session share, unless that is out of the page's sight or long ago."""
    if tip.id == view.tip:
        return tip.depth
    if tip.parent_id == view.tip:
        return tip.depth - 1
    lowest = max(view.floor, tip.depth - transcript.WINDOW)
    shown = tree.branch(view.tip, lowest).filter(depth__gte=lowest)
    return shown.filter(id__in=tree.lineage(Snapshot, tip.id, lowest)).values_list("depth", flat=True).last()


def _from_shared_step(view: View, steps: list[Step], context: dict[str, Any]) -> Iterator[Part]:
    for step in steps:
        element, html = (
            f"step-{step.snapshot.id}",
            render_to_string("agentsite/session/step.html", context | {"step": step}),
        )
        if step is not steps[0]:
            yield Part(swap("#steps", "beforeend", html), element, hash(html))
            continue
        yield _morph(element, html)
        if step.snapshot.id != view.tip:
            yield Part(swap(f"#{element} ~ .step", "delete"))


def _morph(element: str, html: str) -> Part:
    return Part(swap(f"#{element}", "outerMorph", html), element, hash(html))
