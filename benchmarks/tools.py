"""The tools that a measured site loads."""

import threading

from django.contrib.auth.models import User

from runs_app.tools import tool


@tool(effect="repeatable")
async def add(a: int, b: int) -> int:
    """Return a + b."""
    return a + b


@tool(approval="always")
async def pay(a: int, b: int) -> int:
    """Return a + b, once a person has agreed."""
    return a + b


@tool(effect="repeatable")
def hang() -> None:
    """Make one query, and never return."""
    User.objects.count()
    threading.Event().wait()


@tool(effect="repeatable")
async def block() -> None:
    """Hold up the event loop that runs it."""
    threading.Event().wait(300)
