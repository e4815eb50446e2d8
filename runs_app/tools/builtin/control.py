"""Tools that steer the run itself."""

from runs_app.tools import ToolError, tool

ASK_USER = "ask_user"
DONE = "done"


@tool(effect="repeatable")
async def ask_user(question: str) -> str:
    """Ask the user a question and wait for the answer. Use it only when you cannot go on without one."""
    raise ToolError("A question is answered by a person; it cannot be run.")


@tool(effect="repeatable")
async def done(reason: str) -> str:
    """Finish the task. Call it once the goal is reached or cannot be reached, with your final report as `reason`."""
    return reason
