"""One tool of each effect. Each leaves its own trace, which the audit trusts over the site's records."""

import asyncio
import sys
import time

from django.contrib.auth.models import Group

from runs_app.tools import ToolContext, tool
from tests.support.probes import Probe, unique

HANG_SECONDS = 20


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


@tool(effect="repeatable", timeout=1)
def hang(label: str) -> str:
    """Keep a connection past the timeout."""
    Group.objects.count()
    time.sleep(HANG_SECONDS)
    return label


@tool(effect="transactional", timeout=1)
def hang_in_a_transaction(label: str) -> str:
    """Write a row that must never be committed."""
    Group.objects.create(name=unique(f"{label}:"))
    time.sleep(HANG_SECONDS)
    return label


@tool(effect="repeatable", timeout=1)
async def block_the_loop(label: str) -> str:
    """Sleep without awaiting."""
    time.sleep(HANG_SECONDS)  # noqa: ASYNC251
    return label


@tool(effect="repeatable")
async def exit_in_a_task(label: str) -> str:
    """Raise what stops an event loop."""

    async def leave():
        sys.exit(label)

    return await asyncio.create_task(leave())
