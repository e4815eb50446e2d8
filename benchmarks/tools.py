"""The tools that a measured site loads."""

from runs_app.tools import tool


@tool(effect="repeatable")
async def add(a: int, b: int) -> int:
    """Return a + b."""
    return a + b


@tool(approval="always")
async def pay(a: int, b: int) -> int:
    """Return a + b, once a person has agreed."""
    return a + b
