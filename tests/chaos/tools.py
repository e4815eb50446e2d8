"""One tool of each effect. Each leaves its own trace, which the audit trusts over the site's records."""

import time

from django.contrib.auth.models import Group

from runs_app.tools import ToolContext, tool
from tests.support.probes import Probe, unique


def act(ctx, label, seconds):
    """Pause on both sides of the effect, so that a fault can fall before it or after it."""
    time.sleep(seconds / 2)
    Probe(label).record(ctx.call_id)
    time.sleep(seconds / 2)
    return label


@tool()
def charge(ctx: ToolContext, label: str, seconds: float) -> str:
    """Act at most once."""
    return act(ctx, label, seconds)


@tool(approval="always")
def refund(ctx: ToolContext, label: str, seconds: float) -> str:
    """Act at most once, if approved."""
    return act(ctx, label, seconds)


@tool(effect="repeatable")
def look_up(ctx: ToolContext, label: str, seconds: float) -> str:
    """Act at least once."""
    return act(ctx, label, seconds)


@tool(effect="transactional")
def book(ctx: ToolContext, label: str, seconds: float) -> str:
    """Write a row, exactly once."""
    Group.objects.create(name=unique(f"{label}:"))
    return act(ctx, label, seconds / 4)
