"""Tools that bring about the events which those of tests.support do not."""

from runs_app.tools import ToolContext, tool
from runs_app.tools.registry import Terms
from tests.support.probes import Probe


@tool(effect="repeatable")
async def narrate(ctx: ToolContext, probe: str) -> str:
    """Show a line, and stay until the probe opens."""
    ctx.show("Working.")
    await Probe(probe).apass_gate()
    return "Worked."


@tool(terms=lambda options: Terms("unsafe", unavailable="it never is"))
def absent() -> str:
    """Cause a warning."""
    return ""
