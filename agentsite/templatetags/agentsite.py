"""The dashboard's template tags and filters."""

import json
from datetime import datetime
from typing import Any

from django import template
from django.conf import settings
from django.utils.html import format_html, format_html_join
from django.utils.http import urlencode
from django.utils.safestring import SafeString

from agentsite.auth import sign_in_links
from agentsite.conf import app_settings
from agentsite.dashboard import diffs, listing, structured
from agentsite.dashboard.decorators import AuthenticatedRequest
from agentsite.dashboard.steps import Step
from agentsite.dashboard.teams import switcher
from agentsite.dashboard.workspace.browsing import PICTURES
from runs_app import access
from runs_app.actions.decisions import CHOICES
from runs_app.models import Run, ToolCall
from sessions_app import text

register = template.Library()
register.filter("name", listing.name)
for rule in (access.may_administer, access.may_manage, access.may_operate, access.may_see_tracebacks, access.role):
    register.filter(rule)
register.filter("readable", structured.readable)
register.filter("run_options", structured.options)
register.filter("visible", diffs.visible)
register.filter("plain", text.plain)
register.filter("dollars", text.dollars)
register.filter("link_command", sign_in_links.command)
register.filter("may_have_password", sign_in_links.may_have_password)
register.filter("may_reset_password", sign_in_links.may_reset_password)

LIMITS = {
    "max_turns": "It reached its limit on turns.",
    "max_seconds": "It reached its limit on working time.",
    "max_tokens": "It reached its limit on tokens.",
    "max_cost": "It reached its limit on cost.",
    "daily_cost": "Its owner has reached their daily limit on cost, which starts anew at midnight UTC.",
    "soft_turns": "When it asked whether to go on, it was told to sum up and stop.",
    "inference_latency": "The model stayed silent for too long, five times in a row.",
}
BUTTONS: dict[str, dict[str, str]] = {
    ToolCall.Wait.APPROVAL: {"approve": "Approve", "deny": "Deny", "answer": "Use as result"},
    ToolCall.Wait.UNKNOWN_OUTCOME: {"approve": "Run it again", "deny": "Do not run it", "answer": "Use as result"},
    ToolCall.Wait.ANSWER: {"answer": "Answer", "deny": "Decline"},
    ToolCall.Wait.CLIENT: {"answer": "Use as result", "deny": "Decline"},
    ToolCall.Wait.BUDGET: {"approve": "Go on", "deny": "Sum up and stop"},
}


@register.filter
def markdown(source: str) -> SafeString:
    from agentsite.dashboard.markdown import render  # noqa: PLC0415 - a worker or an API server never draws a page

    return render(source)


@register.filter
def highlighted(code: str, language: str) -> SafeString:
    from agentsite.dashboard.markdown import highlight  # noqa: PLC0415 - likewise

    return highlight(code, language)


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#icon-{}"></use></svg>', name)


@register.simple_tag
def project_choice(request: AuthenticatedRequest, of_session: int | str | None) -> dict[str, Any]:
    """The user's projects, the current one, and the query that keeps a link of the navigation in it."""
    if not (names := switcher.offered(request).values()):
        return {}
    current = switcher.shown(request, int(of_session or 0))
    return {"names": names, "current": current, "query": f"?{urlencode({'project': current})}"}


@register.simple_tag
def project_buttons(choice: dict[str, Any]) -> SafeString:
    """Every page has these, and a template's loop would take a few milliseconds for a hundred projects."""
    html = '<button class="nav-item" name="project" value="{0}" aria-current="{1}"><span>{0}</span></button>'
    return format_html_join("", html, ((name, str(name == choice["current"]).lower()) for name in choice["names"]))


@register.simple_tag
def csrf_cookie_name() -> str:
    return str(settings.CSRF_COOKIE_NAME)


@register.simple_tag
def attachment_bytes() -> str:
    return str(app_settings.AGENTSITE_MAX_ATTACHMENT_BYTES)


@register.filter
def moment(when: datetime) -> SafeString:
    """The browser rewrites it in its own time zone."""
    html = '<local-time datetime="{}" hx-morph-skip-children>{}</local-time>'
    return format_html(html, when.isoformat(timespec="seconds"), f"{when:%Y-%m-%d %H:%M} UTC")


@register.filter
def duration(milliseconds: int) -> str:
    if milliseconds < 1000:
        return f"{milliseconds} ms"
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    return f"{minutes} min {seconds} s" if minutes else f"{milliseconds / 1000:.1f} s"


@register.filter
def is_picture(media_type: str) -> bool:
    return media_type in PICTURES


@register.filter
def part_query(part: dict[str, Any], step: Step) -> str:
    """The query by which the workspace's views find a file of one of the step's messages."""
    return urlencode({"snapshot": step.snapshot.id, "path": part["path"], "attached": part["digest"]})


@register.filter
def cause(run: Run) -> str:
    return LIMITS.get(run.detail, run.detail) if run.end_reason == Run.Reason.BUDGET_EXHAUSTED else run.detail


@register.filter
def choices(call: ToolCall) -> list[tuple[str, str]]:
    return [(kind, BUTTONS[call.waiting_for][kind]) for kind in CHOICES.get(call.waiting_for, ())]


@register.filter
def fields(arguments: dict[str, Any] | str) -> list[tuple[str, str]]:
    """Each argument by name. A string is shown as it is, so that a script or a file can be read before approval."""
    if isinstance(arguments, str):
        return [("not valid JSON", diffs.visible(arguments))]
    return [
        (name, diffs.visible(value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)))
        for name, value in arguments.items()
    ]


@register.filter
def gist(arguments: dict[str, Any] | str) -> str:
    return ", ".join(f"{name[:40]}: {' '.join(value[:80].split())}" for name, value in fields(arguments)[:4])
